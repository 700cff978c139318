"""Measure the table as it ships: for the `verify` command, and for the report."""
