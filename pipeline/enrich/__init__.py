"""The optional step between resolution and the passes, in which compilers and language servers correct the graph.

A path is a module with two functions:

- `profile(draft) -> dict[str, str]` runs in discovery, once the files are listed. It returns whatever else changes the
  path's answers, such as a program's version, and raises if the path cannot run.
- `gather(workspace) -> Evidence` runs only if the build does not exist yet.
"""

from importlib import import_module
from types import ModuleType

from pipeline.lake.config import Source

# The setting of `Source` that turns a path on, and its module. The weakest evidence is first, so better overrules it.
PATHS = {
    "enrich": "pipeline.enrich.language_servers",
    "scip": "pipeline.enrich.scip",
    "full": "pipeline.enrich.go",
}


def chosen_enrichers(source: Source) -> dict[str, ModuleType]:
    return {setting: import_module(module) for setting, module in PATHS.items() if getattr(source, setting)}
