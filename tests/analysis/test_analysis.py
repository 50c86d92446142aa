"""Communities, god nodes and import cycles, and the report that shows them."""

import shlex

import dagster as dg
import networkx as nx
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from assets.analysis import analysis_asset
from assets.names import Names
from pipeline.analysis.layer import analyse, due_analyses
from pipeline.lake.lake import Lake
from pipeline.lake.schema import tables_of
from tests.workspace import Workspace


def feature(name, hub):
    """A class, three functions that use it and each other, and a helper that everything uses."""
    users = "".join(
        f"def {name}_{n}():\n    log(len([]))\n    {hub}().run()\n    {name}_{(n + 1) % 3}()\n" for n in range(3)
    )
    return {
        f"src/{name}/model.py": f"class {hub}:\n    def __init__(self): ...\n    def run(self): ...\n",
        f"src/{name}/steps.py": f"from src.{name}.model import {hub}\nfrom src.log import log\n{users}",
    }


FILES = {
    **feature("orders", "Cart"),
    **feature("billing", "Invoice"),
    "src/log.py": "def log(text):\n    def inner(): ...\n    inner()\n",
    "src/settings.py": "A = 1\nB = 2\n",
    "src/orders/pay.py": "from src.orders.model import Cart\nfrom src.billing.model import Invoice\n"
    "from src.orders.steps import orders_0\ndef pay():\n    Cart().run()\n    orders_0()\n    Invoice()\n",
    "ring/a.py": "import ring.b\n",
    "ring/b.py": "\nimport ring.c\n",
    "ring/c.py": "import ring.a\nimport ring.late\n",
    "ring/late.py": "def late():\n    import ring.a\n",
    "tests/test_all.py": "from src.billing.model import Invoice\n"
    + "".join(f"def test_{n}():\n    Invoice()\n" for n in range(9)),
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("analysis"))
    space.index(FILES, "--skip-blame")
    space.run("report")
    return space


def test_communities_are_the_features_and_are_named_for_them(shop):
    members = "communities JOIN community_members USING (community) JOIN nodes USING (node_hash)"
    placed = dict(shop.sql(f"SELECT symbol, communities.name FROM {members}"))
    assert placed["Cart"] == placed["Cart.run"] == placed["orders_2"] == placed["pay"]
    assert placed["Invoice"] == placed["Invoice.__init__"] == placed["billing_1"] != placed["Cart"]
    assert "Cart" in placed["Cart"] and "orders" in placed["Cart"].partition(":")[0]
    assert placed.keys().isdisjoint({"A", "src/settings.py", "test_0", "builtins.len"})
    assert ("pay", "Invoice.__init__") in shop.sql("SELECT source, target FROM community_links")


def test_god_nodes_are_neither_built_in_nor_members_nor_made_by_tests(shop):
    gods = shop.sql("SELECT symbol, dependents, dependencies FROM god_nodes ORDER BY rank")
    assert gods[0] == ("log", 6, 0)
    assert ("Invoice", 4, 0) in gods
    assert [symbol for symbol, *_ in gods if "." in symbol] == []


def test_an_import_in_a_function_closes_no_cycle(shop):
    assert shop.sql("SELECT paths, example FROM import_cycles") == [
        (["ring/a.py", "ring/b.py", "ring/c.py"], ["ring/a.py:1", "ring/b.py:2", "ring/c.py:1"])
    ]


def test_an_import_for_the_type_checker_closes_no_cycle(space):
    checked = "import typing\nif typing.TYPE_CHECKING:\n    from pkg import {}\nelse:\n    import {}\n"
    files = {"pkg/__init__.py": "", "pkg/hen.py": checked.format("egg", "os"), "pkg/egg.py": "import pkg.hen\n"}
    files |= {"left.py": checked.format("hen", "right"), "right.py": "import left\n"}
    files |= {
        "a.ts": 'import type { B } from "./b"\nimport { type C } from "./c"\nexport type { B } from "./b"\n',
        "b.ts": 'import "./a"\nimport { type C, c } from "./c"\n',
        "c.ts": 'import "./a"\nimport "./b"\n',
    }
    space.index(files, "--skip-blame")
    space.run("report")
    assert space.sql("SELECT paths FROM import_cycles ORDER BY 1") == [(["b.ts", "c.ts"],), (["left.py", "right.py"],)]
    assert ("pkg/hen.py::", "pkg/egg.py::") in space.edges("imports")


def test_the_reports_questions_can_be_asked(shop):
    tokens = MarkdownIt().parse(shop.run("report").out)
    spans = [child.content for token in tokens for child in token.children or () if child.type == "code_inline"]
    commands = [shlex.split(span)[1:] for span in spans if span.startswith("codelake ")]
    assert {command[0] for command in commands} == {"affected", "explain", "sql"}
    for command in commands:
        assert shop.run(*command).out


def test_a_name_stays_text_in_the_report(space):
    space.index({"<b>`a|*b*`.py": "def a():\n    b()\n\ndef b(): ...\n"}, "--skip-blame")
    page = MarkdownIt().enable("table").render(space.run("report").out)
    assert "<td><code>&lt;b&gt;`a|*b*`.py:1</code></td>" in page
    assert "<b>" not in page and "<em>" not in page


def test_the_asset_follows_the_current_build(space):
    def cycles_before_and_after_the_asset():
        before = space.sql("SELECT size FROM import_cycles")
        assert dg.materialize([analysis_asset(Lake.open(space.lake), Names())]).success
        return before, space.sql("SELECT size FROM import_cycles")

    space.index({"a.py": "import b\n", "b.py": "import a\n"}, "--skip-blame")
    assert cycles_before_and_after_the_asset() == ([], [(2,)])
    space.index({"b.py": "import c\n", "c.py": "import a\n"}, "--skip-blame")
    assert [ref.repo for ref in due_analyses(Lake.open(space.lake))] == ["shop"]
    assert cycles_before_and_after_the_asset() == ([], [(3,)])
    assert due_analyses(Lake.open(space.lake)) == []
    space.run("verify")


def test_an_earlier_build_is_reported_and_leaves_the_views_alone(space):
    space.commit({"a.py": "import b\n", "b.py": "import a\n"})
    space.index()
    space.commit({"b.py": ""})
    space.index()
    assert "`a.py:1` → `b.py:1`" in space.run("report", "--at", "HEAD~1").out
    assert space.sql("FROM import_cycles") == []
    assert "→" not in space.run("report").out


@settings(max_examples=25)
@given(st.sets(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=25), st.integers(0, 99))
def test_row_order_changes_nothing_and_cycles_agree_with_networkx(imports, seed):
    names = [str(number) for number in range(10)]
    nodes = pl.DataFrame({"node_hash": names, "symbol": names, "path": names}).with_columns(
        kind=pl.lit("file"), is_test=False, start_line=1, end_line=9
    )
    pairs = [(str(a), str(b)) for a, b in sorted(imports)]
    edges = pl.DataFrame(pairs, {"source_hash": pl.String, "target_hash": pl.String}, orient="row").with_columns(
        edge_type=pl.lit("imports"), provenance=pl.lit("ast_resolved"), confidence=0.85, path="source_hash", line=1
    )
    found = analyse(nodes.lazy(), edges.lazy())
    shuffled = analyse(*(frame.sample(fraction=1, shuffle=True, seed=seed).lazy() for frame in (nodes, edges)))
    assert all(found[table.name].equals(shuffled[table.name]) for table in tables_of("analysis"))
    knots = [sorted(knot) for knot in nx.strongly_connected_components(nx.DiGraph(pairs)) if len(knot) > 1]
    assert sorted(found["import_cycles"]["paths"].to_list()) == sorted(knots)
    for example in found["import_cycles"]["example"].to_list():
        way = [step.partition(":")[0] for step in example]
        assert set(zip(way, way[1:] + way[:1], strict=True)) <= set(pairs)
    assert found["communities"]["size"].sum() == found["community_members"].height
