"""The standard library of each language: string functions, environment variables, processes and HTTP."""
