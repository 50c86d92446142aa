"""Finds the routes of frameworks whose routers are objects, as in `router.get("/a", handler)`.

A framework declares a `RouterApi` (`declarations.py`). `objects.py` tells which routers an expression holds, and
`reader.py` reads each call on one of them, with `arguments.py` for its paths and `handlers.py` for its handler.
"""
