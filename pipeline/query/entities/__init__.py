"""Queries about the people and things that documents name."""
