"""Where files come from: a folder, or a commit read out of git's objects."""
