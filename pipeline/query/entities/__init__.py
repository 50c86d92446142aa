"""Questions about the people and things that the documents name."""
