"""On random graphs, written as Python and indexed, Cypher agrees with NetworkX."""

import random
from collections import Counter
from typing import NamedTuple

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.query.cypher.compiler import compile_query
from pipeline.query.cypher.running import run
from pipeline.query.guard.limits import Limits
from tests.workspace import Workspace

STATEMENTS = {"calls": "{}()", "references": "_ = [{}]"}


def random_graph(seed, nodes, edges):
    """With loops, cycles, lone nodes and edges side by side. An edge's key is its type."""
    chance, graph = random.Random(seed), nx.MultiDiGraph(path=f"graph{seed}.py")
    names = [f"f{number}" for number in range(nodes)]
    graph.add_nodes_from(names)
    for _ in range(edges):
        source, target = chance.choices(names, k=2)
        graph.add_edge(source, target, "calls" if source == target else chance.choice([*STATEMENTS]))
    return graph


def as_python(graph):
    return "".join(
        f"def {name}():\n    pass\n"
        + "".join(f"    {STATEMENTS[key].format(target)}\n" for _, target, key in graph.out_edges(name, keys=True))
        for name in graph
    )


SMALL = [random_graph(seed, 3 + seed % 4, 4 + seed % 5) for seed in range(20)]
DENSE = [random_graph(seed, 25, 30 + 20 * (seed % 6)) for seed in range(20, 26)]


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("graphs"))
    space.index({graph.graph["path"]: as_python(graph) for graph in SMALL + DENSE})
    connection = Connection(Lake.open(space.lake))

    def ask(graph, text):
        compiled = compile_query(text, {"path": graph.graph["path"]})
        rows = run(compiled, connection, Limits(seconds=60, rows=10**6)).rows
        return Counter(tuple(tuple(cell) if isinstance(cell, list) else cell for cell in row) for row in rows)

    return ask


class Link(NamedTuple):
    types: tuple
    arrow: str
    hops: str

    def __str__(self):
        return self.arrow.format(f"[:{'|'.join(self.types).upper()}{self.hops}]")

    def steps(self, graph, node):
        edges = [edge for edge in graph.edges(keys=True) if edge[2] in self.types]
        forward = {(edge, edge[1]) for edge in edges if edge[0] == node and not self.arrow.startswith("<")}
        return forward | {(edge, edge[0]) for edge in edges if edge[1] == node and not self.arrow.endswith(">")}

    def trails(self, graph, nodes, used, depth=0):
        least, most = HOPS[self.hops]
        if depth >= least:
            yield nodes, used
        for edge, reached in self.steps(graph, nodes[-1]) if depth < most else ():
            if edge not in used:
                yield from self.trails(graph, (*nodes, reached), (*used, edge), depth + 1)


HOPS = {"": (1, 1), "*": (1, 99), "*0..": (0, 99), "*0": (0, 0), "*2": (2, 2), "*..2": (1, 2), "*0..1": (0, 1)}
HOPS |= {"*2..3": (2, 3), "*2..1": (2, 1)}
graphs = st.sampled_from(SMALL)
links = st.builds(
    Link,
    st.sampled_from([("calls", "references"), ("calls",), ("references",)]),
    st.sampled_from(["-{}->", "<-{}-", "-{}-"]),
    st.just("") | st.sampled_from([*HOPS]),
)
START = "(a:Function {path: $path})"


def matches(graph, start, *chain):
    """(the nodes at the pattern's joints, all the nodes, the edges) of each match that uses no edge twice."""
    found = [((start,), (start,), ())]
    for link in chain:
        found = [
            ((*joints, nodes[-1]), nodes, edges)
            for joints, before, used in found
            for nodes, edges in link.trails(graph, before, used)
        ]
    return found


@settings(max_examples=40)
@given(graphs, links, links, st.sampled_from("abc"))
def test_paths_from_whichever_end_is_named(ask, graph, first, second, named):
    query = (
        f"MATCH p = (a){first}(b){second}(c) WHERE {named}.path = $path AND {named}.name IN ['f0', 'f1', 'f2']"
        " RETURN [n IN nodes(p) | n.name], [r IN relationships(p) | type(r)], b.name, length(p)"
    )
    assert ask(graph, query) == Counter(
        (nodes, tuple(edge[2] for edge in edges), joints[1], len(edges))
        for start in graph
        for joints, nodes, edges in matches(graph, start, first, second)
        if joints["abc".index(named)] in ("f0", "f1", "f2")
    )


@settings(max_examples=30)
@given(graphs, links, links, st.booleans())
def test_an_edge_is_used_once_in_a_match_and_again_in_the_next(ask, graph, first, second, distinct):
    ends = f"RETURN {'DISTINCT' * distinct} a.name, b.name"
    together = Counter(
        joints[:2] for start in graph for joints, _, _ in matches(graph, start, first, second) if joints[2] == start
    )
    apart = Counter(
        there
        for start in graph
        for there, _, _ in matches(graph, start, first)
        for back, _, _ in matches(graph, there[1], second)
        if back[1] == start
    )
    for joint, expected in ((",", together), (" MATCH", apart)):
        found = ask(graph, f"MATCH {START}{first}(b){joint} (b){second}(a) {ends}")
        assert found == (Counter(set(expected)) if distinct else expected)


@settings(max_examples=25)
@given(graphs, links)
def test_optional_matches_and_pattern_tests(ask, graph, link):
    ends = {a: [joints[1] for joints, _, _ in matches(graph, a, link) if joints[1] > a] for a in graph}
    optional = f"MATCH {START} OPTIONAL MATCH (a){link}(b) WHERE b.name > a.name"
    assert ask(graph, f"{optional} RETURN a.name, b.name") == Counter((a, b) for a in graph for b in ends[a] or [None])
    assert ask(graph, f"{optional} RETURN a.name, count(DISTINCT b), max(b.name)") == Counter(
        (a, len(set(found)), max(found, default=None)) for a, found in ends.items()
    )
    inner = f"{{ MATCH (a){link}(b) WHERE b.name > a.name }}"
    assert ask(graph, f"MATCH {START} RETURN a.name, EXISTS {inner}, COUNT {inner}") == Counter(
        (a, bool(found), len(found)) for a, found in ends.items()
    )


@pytest.mark.parametrize("graph", DENSE, ids=lambda graph: graph.graph["path"])
def test_reachability_where_paths_are_too_many_to_list(ask, graph):
    closure = nx.transitive_closure(nx.DiGraph(graph), reflexive=False)
    assert ask(graph, f"MATCH {START}-[:calls|references*]->(b) RETURN DISTINCT a.name, b.name") == Counter(
        list(closure.edges)
    )
    near = dict(nx.all_pairs_shortest_path_length(graph.reverse(), cutoff=3))
    assert ask(graph, f"MATCH {START}<-[:calls|references*0..3]-(b) RETURN a.name, count(DISTINCT b)") == Counter(
        (a, len(near[a])) for a in graph
    )
    assert ask(graph, f"MATCH {START} WHERE NOT (a)-[:calls|references*]->(a) RETURN a.name") == Counter(
        (a,) for a in graph if not closure.has_edge(a, a)
    )


@pytest.mark.parametrize("graph", SMALL[:8], ids=lambda graph: graph.graph["path"])
def test_distances_and_degrees(ask, graph):
    assert ask(
        graph, f"MATCH p = {START}-[:calls|references*0..]-(b) RETURN a.name, b.name, min(length(p))"
    ) == Counter(
        (a, b, distance)
        for a, distances in nx.all_pairs_shortest_path_length(graph.to_undirected())
        for b, distance in distances.items()
    )
    top = sorted(graph.in_degree, key=lambda pair: (-pair[1], pair[0]))[1:3]
    query = (
        f"MATCH {START} OPTIONAL MATCH (a)<-[r:calls|references]-() WITH a, count(r) AS degree"
        " ORDER BY degree DESC, a.name SKIP 1 LIMIT 2 RETURN collect(a.name), collect(degree)"
    )
    assert list(ask(graph, query)) == [tuple(zip(*top, strict=True))]
