"""Bring each level into its band."""
