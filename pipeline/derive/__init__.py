"""The derivation passes, in order. Each is a pure function from the graph so far to what it adds."""

from collections.abc import Callable

from pipeline.derive.contains import contains
from pipeline.graph import Addition, Graph

PASSES: tuple[Callable[[Graph], Addition], ...] = (contains,)
