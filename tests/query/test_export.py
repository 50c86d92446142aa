"""Each export, read back."""

import csv
import json

import networkx as nx
import pytest

from pipeline.query import export
from tests.workspace import Workspace

ODD = '=1+1 "<b>&amp;`é\\,]\x01.py'
FILES = {
    "shop/cart.py": "import json\nfrom shop.tax import rate\n\ndef total():\n    return json.dumps(rate())\n",
    "shop/tax.py": "def rate(): ...\n",
    "shopping/list.py": "def note(): ...\n",
    "tests/test_cart.py": "from shop.cart import total\n\ndef test_total():\n    total()\n",
    ODD: "def odd(): ...\n",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("export"))
    space.index(FILES, "--skip-blame")
    space.run("report")
    return space


def node_link(shop, *flags):
    return nx.node_link_graph(json.loads(shop.run("export", *flags).out))


def named_edges(graph):
    symbols = graph.nodes(data="symbol")
    return {(symbols[source], kind, symbols[target]) for source, target, kind in graph.edges(data="edge_type")}


def test_node_link_is_the_whole_graph(shop):
    graph = node_link(shop)
    assert sorted(graph.nodes(data="symbol")) == sorted(shop.sql("SELECT node_hash, symbol FROM nodes"))
    edges = shop.sql("SELECT source_hash, target_hash, edge_type FROM edges")
    assert sorted(graph.edges(data="edge_type")) == sorted(edges)
    assert {node: number for node, number in graph.nodes(data="community") if number} == dict(
        shop.sql("SELECT node_hash, community FROM community_members")
    )


def test_graphml_says_the_same_with_the_same_types(shop):
    def in_xml(data):
        return {k: v.replace("\x01", "\ufffd") if isinstance(v, str) else v for k, v in data.items() if v is not None}

    shop.run("export", "--format", "graphml", "-o", shop.folder / "shop.graphml")
    graph, expected = nx.read_graphml(shop.folder / "shop.graphml"), node_link(shop)
    assert dict(graph.nodes(data=True)) == {node: in_xml(data) for node, data in expected.nodes(data=True)}
    assert list(graph.edges(data=True)) == [(a, b, in_xml(data)) for a, b, data in expected.edges(data=True)]


def test_neo4j_files_join_and_hold_no_formula(shop):
    shop.run("export", "--format", "neo4j", "-o", shop.folder / "neo")
    nodes, edges = (
        list(csv.DictReader((shop.folder / f"neo/{name}.csv").read_text().splitlines()))
        for name in ("nodes", "relationships")
    )
    graph = node_link(shop)
    assert {row["node_hash:ID"]: row[":LABEL"] for row in nodes} == dict(graph.nodes(data="kind"))
    assert sorted((r[":START_ID"], r[":END_ID"], r[":TYPE"]) for r in edges) == sorted(graph.edges(data="edge_type"))
    cells = {cell for row in nodes + edges for cell in row.values()}
    assert f"'{ODD}" in cells
    assert [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))] == []


def test_a_name_stays_text_in_a_drawing(shop):
    dot, mermaid = (shop.run("export", "--format", style, "--under", ODD).out for style in ("dot", "mermaid"))
    assert r'n0 [label="=1+1 \"<b>&amp;amp;`é\\,] .py"];' in dot
    assert 'n0 -> n1 [label="contains"];' in dot
    assert mermaid.splitlines()[1:] == [
        '  n0["#61;1#43;1 #34;#60;b#62;#38;amp#59;#96;é#92;#44;#93; .py"]',
        '  n1["odd"]',
        "  n0 -->|contains| n1",
    ]


@pytest.mark.parametrize(
    ("flags", "callers_and_callees"),
    [
        ([], {("total", "rate"), ("total", "json.dumps"), ("test_total", "total")}),
        (["--no-tests"], {("total", "rate"), ("total", "json.dumps")}),
        (["--under", "./shop/", "--no-external"], {("total", "rate")}),
        (["--min-confidence", "0.9"], set()),
        (["--under", "shop/tax.py"], set()),
    ],
)
def test_a_selection(shop, flags, callers_and_callees):
    graph = node_link(shop, "--edge-type", "CALLS", *flags)
    assert named_edges(graph) == {(caller, "calls", callee) for caller, callee in callers_and_callees}
    assert list(nx.isolates(graph)) == []


def test_a_folder_is_not_a_prefix(shop):
    assert {path for _, path in node_link(shop, "--under", "shop").nodes(data="path")} == {
        "shop/cart.py",
        "shop/tax.py",
        None,
    }


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--edge-type", "cals"], "unknown edge type 'cals'"),
        (["--under", "nowhere"], "nothing is selected"),
        (["--repo", "other"], "choose from shop"),
        (["--format", "neo4j"], "--output"),
    ],
)
def test_a_mistake_is_named(shop, flags, cause):
    outcome = shop.attempt("export", *flags)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err


def test_more_than_mermaid_draws_is_refused(shop, monkeypatch):
    monkeypatch.setattr(export, "MAX_MERMAID_EDGES", 2)
    outcome = shop.attempt("export", "--format", "mermaid")
    assert (outcome.code, outcome.out) == (4, "")
