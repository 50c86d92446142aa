"""Queries that nobody vouches for: checked, limited, and run in a process of their own."""
