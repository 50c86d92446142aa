"""Finds which of some marked nodes a node of a directed graph reaches, without walking the graph for each query.

The nodes are numbered depth first. What a node reaches is then a few ranges of numbers in chains, trees, diamonds and
cycles alike, and a sorted list of marked numbers is searched by bisection.
"""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice

Graph = Sequence[Sequence[int]]  # each node's successors, in the order in which they are searched

_MANY_SUCCESSORS = 16


@dataclass(frozen=True, eq=False, slots=True)
class Marks:
    """A set of nodes to search for."""

    numbers: list[int]  # sorted


class Reachability:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        components = _components(graph)
        heights = [0] * len(graph)
        for component in components:
            height = 1 + max((heights[other] for node in component for other in graph[node]), default=0)
            for node in component:
                heights[node] = height
        # Starting from the top, and in a cycle from its hub, keeps the ranges few.
        roots = sorted(range(len(graph)), key=lambda node: (-heights[node], -len(graph[node])))
        self._nodes: list[int] = []  # by number
        self._numbers, self._ends = [0] * len(graph), [0] * len(graph)  # the range of each node's subtree
        for node, is_entered in _depth_first(graph, roots, set()):
            (self._numbers if is_entered else self._ends)[node] = len(self._nodes)
            if is_entered:
                self._nodes.append(node)
        self._bounds: list[list[int]] = [[] for _ in graph]  # the start and end of each range that a node reaches
        for component in components:
            ranges = [(self._numbers[node], self._numbers[node] + 1) for node in component]
            ranges += [one for node in component for other in graph[node] for one in _pairs(self._bounds[other])]
            bounds = _merged(ranges)
            for node in component:
                self._bounds[node] = bounds
        self._ranks = cache(self._find_ranks)
        self._ranked = cache(self._find_ranked)

    def marks(self, nodes: Iterable[int]) -> Marks:
        return Marks(sorted(self._numbers[node] for node in nodes))

    def search(self, start: int, marks: Sequence[Marks]) -> Iterator[int]:
        """The marked nodes that `start` reaches. Outside cycles, the order is depth first. A node may come twice."""
        pending, seen = [start], set()
        while pending:
            if (node := pending.pop()) in seen:
                continue
            seen.add(node)
            reached = heapq.merge(*(self._among(node, one.numbers) for one in marks))
            first = list(islice(reached, 2))
            if len(first) < 2 or self._bounds[node] == [self._numbers[node], self._ends[node]]:
                # There is no order to find, or the node reaches only its subtree, which is numbered in order.
                yield from (self._nodes[number] for number in chain(first, reached))
            elif len(self._graph[node]) > _MANY_SUCCESSORS:
                yield from heapq.merge(*(self._ranked(node, one) for one in marks), key=self._ranks(node).__getitem__)
            else:
                number = self._numbers[node]
                if any(bisect_left(one.numbers, number) != bisect_right(one.numbers, number) for one in marks):
                    yield node
                pending += reversed(self._graph[node])

    def _has_number(self, node: int, number: int) -> bool:
        return bisect_right(self._bounds[node], number) % 2 == 1

    def _among(self, node: int, numbers: list[int]) -> Iterator[int]:
        """Those of the sorted numbers that a node reaches."""
        if len(numbers) < len(self._bounds[node]):
            return (number for number in numbers if self._has_number(node, number))
        spans = (range(bisect_left(numbers, low), bisect_left(numbers, end)) for low, end in _pairs(self._bounds[node]))
        return (numbers[at] for span in spans for at in span)

    def _find_ranked(self, start: int, marks: Marks) -> list[int]:
        reached = (self._nodes[number] for number in self._among(start, marks.numbers))
        return sorted(reached, key=self._ranks(start).__getitem__)

    def _find_ranks(self, start: int) -> dict[int, int]:
        """The position of each node in a depth-first walk from `start`."""
        entered = (node for node, is_entered in _depth_first(self._graph, [start], set()) if is_entered)
        return {node: rank for rank, node in enumerate(entered)}


def _depth_first(graph: Graph, roots: Iterable[int], seen: set[int]) -> Iterator[tuple[int, bool]]:
    """Each node that is not yet `seen`, once as it is entered and once as it is left."""
    pending = [(root, True) for root in roots][::-1]
    while pending:
        node, is_entered = pending.pop()
        if not is_entered:
            yield node, False
        elif node not in seen:
            seen.add(node)
            yield node, True
            pending += [(node, False), *((other, True) for other in reversed(graph[node]))]


def _components(graph: Graph) -> list[list[int]]:
    """The strongly connected components, by Kosaraju's algorithm. Each comes after all that it reaches.

    Not by rustworkx, as the analysis does it: importing that would slow every resolution.
    """
    predecessors: list[list[int]] = [[] for _ in graph]
    for node, successors in enumerate(graph):
        for other in successors:
            predecessors[other].append(node)
    left = [node for node, is_entered in _depth_first(predecessors, range(len(graph)), set()) if not is_entered]
    seen: set[int] = set()
    found = ([node for node, is_entered in _depth_first(graph, [root], seen) if is_entered] for root in reversed(left))
    return list(filter(None, found))


def _pairs(bounds: list[int]) -> Iterator[tuple[int, int]]:
    return zip(bounds[::2], bounds[1::2], strict=True)


def _merged(ranges: list[tuple[int, int]]) -> list[int]:
    bounds: list[int] = []
    for low, end in sorted(ranges):
        if bounds and low <= bounds[-1]:
            bounds[-1] = max(bounds[-1], end)
        else:
            bounds += low, end
    return bounds
