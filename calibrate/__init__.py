"""Tune procedurally generated game levels into a difficulty band."""

__version__ = "0.1.0"
