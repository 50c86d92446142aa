"""Enrichment: the optional step after resolution in which compilers and language servers correct the graph.

An enricher is a module with two functions:

- `profile(draft) -> dict[str, str]` runs in discovery, once the files are listed. It returns whatever else changes the
  enricher's results, such as a program's version, and raises if the enricher cannot run.
- `gather(workspace) -> Evidence` runs only if the build does not exist yet.
"""

from importlib import import_module
from types import ModuleType

from pipeline.lake.config import Source

# The setting of `Source` that turns each enricher on. The weakest comes first, so that better evidence overrides it.
ENRICHERS = {
    "enrich": "pipeline.enrich.language_servers",
    "scip": "pipeline.enrich.scip",
    "full": "pipeline.enrich.go",
}


def chosen_enrichers(source: Source) -> dict[str, ModuleType]:
    return {setting: import_module(module) for setting, module in ENRICHERS.items() if getattr(source, setting)}
