"""Garbage collection: compacts the past, and removes what the retention no longer keeps. Start at `collect`."""
