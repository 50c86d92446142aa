"""Follows a value back to where it is written."""
