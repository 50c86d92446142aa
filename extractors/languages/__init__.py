"""The programming languages. Each folder has a walker, a layout, and stubs of the standard library.

docs/languages/adding.md describes the shape that they share.
"""
