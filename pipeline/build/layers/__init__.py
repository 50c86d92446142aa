"""The layers beside a build: authorship, the commit log, edge events, and edges between repositories."""
