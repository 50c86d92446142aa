"""codelake's Python interface. `connect(lake)` opens a lake, whose queries return Polars frames."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

__all__ = ["CodeGraph", "CodelakeError", "connect"]

_HOME = Path(__file__).parents[1]
_ours: dict[str, ModuleType] = {}


@contextmanager
def _own_pipeline() -> Iterator[None]:
    """Import our `pipeline` package even if the user has a module of that name, and put theirs back afterwards."""
    found = find_spec("pipeline")
    if found and found.origin == str(_HOME / "pipeline" / "__init__.py"):
        yield
        return
    theirs = _unload_pipeline()
    sys.modules.update(_ours)
    sys.path.insert(0, str(_HOME))
    try:
        yield
    finally:
        sys.path.remove(str(_HOME))
        _ours.update(_unload_pipeline())
        sys.modules.update(theirs)


def _unload_pipeline() -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == "pipeline"}


with _own_pipeline():
    from pipeline.errors import NEEDS_WSL

    if sys.platform == "win32":
        raise ImportError(NEEDS_WSL)

    from pipeline.api import CodeGraph
    from pipeline.api import connect as _connect
    from pipeline.errors import CodelakeError

connect = _own_pipeline()(_connect)  # it loads more of the pipeline for a git revision
