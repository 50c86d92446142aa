"""Tells an operator what went wrong in a night.

`problems` lists it, `message` words it, and `delivery` hands it to Apprise. `nightly` keeps that to once a night.
"""
