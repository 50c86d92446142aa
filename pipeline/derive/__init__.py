"""The passes that derive further edges from the resolved graph, in the order in which they run.

Each is a pure function that takes the graph so far and returns what it adds.
"""

from collections.abc import Callable

from pipeline.derive.alias_hints import alias_hints
from pipeline.derive.co_tested import co_tested
from pipeline.derive.contains import contains
from pipeline.derive.holders import holders
from pipeline.derive.implementor_hints import implementor_hints
from pipeline.derive.inherits import inherits
from pipeline.derive.method_sets import method_sets
from pipeline.derive.overrides import overrides
from pipeline.derive.owners import owners
from pipeline.derive.requested_routes import requested_routes
from pipeline.derive.similar import similar
from pipeline.derive.tested import tested
from pipeline.graph import Addition, Graph

PASSES: tuple[Callable[[Graph], Addition], ...] = (
    method_sets,
    owners,
    overrides,
    inherits,
    alias_hints,
    implementor_hints,
    contains,
    requested_routes,
    holders,
    similar,
    tested,
    co_tested,
)
