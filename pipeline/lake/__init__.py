"""Reads and writes a lake. Polars and DuckDB are slow to import, so the modules that every command needs avoid them.

From the bottom up:

- `store` is the interface through which every published byte goes. `folder` and `bucket` implement it, and `layout`
  names the keys.
- `records` has the JSON documents. `history` holds a repository's days and commits, and `refs` reads any ref by name.
- `parts` stores a build or a layer's part whole. `past` stores many of them as rows with intervals.
- `reading` finds a table wherever it is, and `catalog` turns that into DuckDB's views.
- `gc` compacts, and deletes what nothing refers to.
"""
