"""One file's bytes in, language-neutral facts out. Nothing here knows the lake or other files."""
