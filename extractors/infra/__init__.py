"""One module for each format that is no programming language."""
