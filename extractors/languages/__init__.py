"""One folder a language: its walker, how its modules are named, and stubs of its standard library."""
