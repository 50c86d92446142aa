"""Finds the steps that lie on a cycle, among those of all repositories."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import rustworkx
from msgspec.structs import replace

from pipeline.rules.dependencies import Member, Step
from pipeline.rules.outcomes import Violation

_MEMBERS_SHOWN = 8
_MAX_SEARCHES = 500  # each may visit the whole graph


def on_cycles(steps: Sequence[Step]) -> list[Violation]:
    """The first name a shortest cycle through their step. The steps that most of those cycles share come first."""
    graph: rustworkx.PyDiGraph[Member, None] = rustworkx.PyDiGraph()
    members = sorted({end for step in steps for end in (step.source, step.target)})
    numbers = dict(zip(members, graph.add_nodes_from(members), strict=True))
    graph.add_edges_from_no_data(sorted({(numbers[step.source], numbers[step.target]) for step in steps}))
    components = rustworkx.strongly_connected_components(graph)
    component_of = {at: number for number, component in enumerate(components) for at in component}
    found: list[tuple[tuple[int, int], Violation]] = []
    shared = Counter[tuple[int, int]]()
    for step in steps:
        start, end = numbers[step.source], numbers[step.target]
        if component_of[start] != component_of[end]:
            continue
        source, target = step.source[1], step.target[1]
        shown = [source, target, "...", source]
        if len(found) < _MAX_SEARCHES:
            back = rustworkx.digraph_dijkstra_shortest_paths(graph, end, start)[start]
            shared.update(pairwise((start, *back)))
            names = [members[at][1] for at in (start, *back)]
            shown = names if len(names) <= _MEMBERS_SHOWN else [*names[: _MEMBERS_SHOWN - 2], "...", names[-1]]
        message = f"{step.site.message}; a step of the cycle {' -> '.join(shown)}"
        found.append(((start, end), replace(step.site, source=source, target=target, message=message)))
    return [violation for _, violation in sorted(found, key=lambda pair: -shared[pair[0]])]
