"""Questions about snapshots: which there are, how they differ, and whether their hashes hold."""
