"""The flows of a linked project, as rows and as drawings."""
