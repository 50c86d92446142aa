"""What the six stages share: the draft that they pass along, the caches, the child processes, and committing."""
