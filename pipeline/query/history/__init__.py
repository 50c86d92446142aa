"""Queries about past builds: which there are, how they differ, and whether their hashes are right."""
