"""Reads one file at a time into language-neutral facts. Nothing here knows about the lake.

- `facts.py` and `expressions.py` define the facts, and `writer.py` follows one call into them.
- `registry.py` picks the extractors for a path, and `extract.py` runs them.
- `languages/` reads programs, and `infra/` reads other formats such as Dockerfiles and SQL.
- `dependencies/` reads the packages that manifests and lock files name.
- `masking/` removes secrets from any text that will be stored.

Only the layouts (`language.Layout` and `infra/layouts`), which the resolver calls, and `dependencies/linking.py` see
several files at once.
"""
