"""The layers that finalization adds to a build: authorship, edge events, and edges between repositories."""
