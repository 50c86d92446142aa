import json
import shutil
import subprocess
from pathlib import Path

import pytest

from pipeline.build.layers import cross_repo
from tests.workspace import COMMAND

LIBRARY = {
    "src/money/__init__.py": "from .core import *\nfrom .core import Purse as Wallet\n",
    "src/money/core.py": """
        class Base:
            def empty(self): ...
        class Purse(Base):
            def add(self): ...
        def open_purse() -> Purse: ...
        def audited(function): ...
    """,
    "tests/__init__.py": "def prepare(): ...\n",
}
SHOP = {
    "app.py": """
        import money.core
        import tests
        from money import Wallet, audited, open_purse
        @audited
        def pay():
            Wallet().add()
            open_purse().empty()
            money.core.missing()
            tests.prepare()
    """
}
LINKS = """
SELECT edge_type, s.qualified_name AS source, t.qualified_name AS target FROM edges
JOIN nodes s ON s.node_hash = source_hash JOIN nodes t ON t.node_hash = target_hash WHERE s.repo <> t.repo
"""
EXPECTED = {
    ("imports", "app", "money"),
    ("imports", "app", "money.core"),
    ("decorates", "money.core.audited", "app.pay"),
    *(("calls", "app.pay", f"money.core.{name}") for name in ("Purse", "Purse.add", "open_purse", "Base.empty")),
}


def links(space):
    return set(space.sql(LINKS))


@pytest.mark.parametrize("order", [1, -1])
def test_links_do_not_depend_on_the_order_of_indexing(space, order):
    for repo, files in [("money", LIBRARY), ("shop", SHOP)][::order]:
        space.index(files, repo=repo)
    assert links(space) == EXPECTED
    assert space.sql("SELECT count(*) FROM edges ANTI JOIN sites USING (edge_hash) WHERE edge_type = 'calls'") == [(0,)]


def test_a_linked_call_counts_once_and_leads_to_the_provider(space):
    space.index({"app.py": "import json, money\ndef pay(): json.dumps(money.open_purse()); money.gone()\n"})
    before = space.sql("SELECT count(*) FROM sites")[0][0]
    space.index(LIBRARY, repo="money")
    once = [("money", "open_purse"), ("shop", "json.dumps"), ("shop", "money.gone")]
    assert space.sql("SELECT callee_repo, callee FROM calls ORDER BY ALL") == once
    assert space.sql("SELECT repo, symbol FROM callees('pay') ORDER BY ALL") == once
    matched = space.rows("cypher", "MATCH ()-[:CALLS]->(f) RETURN f.repo AS repo, f.symbol AS symbol")
    assert sorted(tuple(row.values()) for row in matched) == once
    explained = space.rows("explain", "pay")
    assert sorted((row["repo"], row["symbol"]) for row in explained if row["edge_type"] == "calls") == once
    for flags in ((), ("--repo", "shop")):
        exported = json.loads(space.run("export", "--format", "json", "--edge-type", "calls", *flags).out)
        assert len(exported["edges"]) == 3
    assert space.sql("SELECT resolved_share FROM coverage WHERE repo = 'shop'") == [(round(1 - 1 / before, 3),)]
    assert ("app.py::pay", "money.open_purse") in space.edges("calls")


def test_a_linked_call_counts_once_in_a_lake_of_the_first_release(space):
    shutil.copytree(Path(__file__).parents[1] / "compatibility/lakes/0.1.0", space.lake)
    edges, linked, calls = space.sql(
        "SELECT (SELECT count(*) FROM edges WHERE edge_type = 'calls') AS edges,"
        " count(*) FILTER (repo <> callee_repo) AS linked, count(*) AS calls FROM calls"
    )[0]
    assert linked and calls == edges - linked


def test_links_are_computed_again_when_their_code_changes(space, monkeypatch):
    space.index(SHOP)
    space.index(LIBRARY, repo="money")
    pointer = space.lake / "layers/cross_repo/shop.json"
    before = pointer.read_text()
    monkeypatch.setattr(cross_repo, "link_version", lambda: "another")
    space.index()
    assert pointer.read_text() != before


def test_links_follow_the_provider_and_are_mended(space):
    space.index(SHOP)
    space.index(LIBRARY, repo="money")
    for lost in ("layers", "tables/cross_repo_edges", "cache"):
        shutil.rmtree(space.lake / lost)
        space.index()
        assert links(space) == EXPECTED
    space.index({"src/money/__init__.py": ""}, repo="money")
    assert links(space) == {("imports", "app", "money"), ("imports", "app", "money.core")}


def test_names_are_followed_through_wildcards_that_exports_does_not_spell_out(space):
    count = 150
    chain = {f"lib/m{at}.py": f"from .m{at - 1} import *\ndef f{at}(): ...\n" for at in range(1, count)}
    ends = {
        "lib/__init__.py": "",
        "lib/m0.py": "class Purse:\n    def add(self): ...\ndef make() -> Purse: ...\ndef f50(): ...\n",
        "lib/other.py": "def f60(): ...\n",
        "lib/z.py": "from .m99 import *\nfrom .other import *\n",
    }
    space.index(chain | ends, repo="lib")
    space.index({"app.py": "from lib.z import make, f50, f60, gone\nmake().add(); f50(); f60(); gone()\n"})
    assert space.sql("SELECT count(*) FROM exports WHERE module = 'lib/z.py' AND name = '*'") == [(2,)]
    called = {target for edge_type, _, target in links(space) if edge_type == "calls"}
    assert called == {"lib.m0.make", "lib.m0.Purse.add", "lib.m50.f50"}
    assert space.sql("SELECT DISTINCT name, reason FROM unresolved ORDER BY ALL") == [
        ("lib.z.f60", "ambiguous"),
        ("lib.z.gone", "not_in_provider"),
    ]


def test_two_providers_get_no_link(space):
    space.index(SHOP)
    space.index(LIBRARY, repo="money")
    space.index(LIBRARY, repo="fork")
    assert links(space) == set()
    assert space.sql("SELECT reason, candidates FROM unresolved WHERE name = 'money'") == [
        ("several_providers", ["fork::money", "money::money"])
    ]
    space.index({"src/money/__init__.py": None, "src/money/core.py": None}, repo="fork")
    assert links(space) == EXPECTED


def test_writers_at_once_end_linked(space):
    folders = [space.write(LIBRARY, "money"), space.write(SHOP)]
    writers = [subprocess.Popen([*COMMAND, "index", folder, "--lake", space.lake]) for folder in folders]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert links(space) == EXPECTED


def test_go_modules_are_linked(space):
    library = "package purse\ntype Purse struct{}\nfunc New() *Purse { return nil }\nfunc (p *Purse) Add() {}\n"
    app = 'package main\nimport "example.test/money/purse"\nfunc main() { purse.New().Add() }\n'
    space.index({"go.mod": "module example.test/money\n", "purse/purse.go": library}, repo="money")
    space.index({"go.mod": "module example.test/shop\n", "main.go": app})
    assert {(kind, target.removeprefix("example.test/money/")) for kind, _, target in links(space)} == {
        ("imports", "purse"),
        ("calls", "purse.New"),
        ("calls", "purse.Purse.Add"),
    }


def test_names_are_followed_through_inline_modules(space):
    space.index({"Cargo.toml": '[package]\nname = "money"', "src/lib.rs": "pub mod a { pub fn go() {} }"}, repo="money")
    space.index({"Cargo.toml": '[package]\nname = "shop"', "src/main.rs": "fn main() { money::a::go(); }"})
    assert ("src/main.rs::main", "src/lib.rs::a.go") in space.edges("calls")
