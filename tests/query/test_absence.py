"""What `affected` reaches without a written call, what it spares, and what answers say that they could not see."""

import pytest

from tests.workspace import Workspace

FILES = {
    "shop.py": """
        class Row:
            def __init__(self): prepare()
            def save(self): ...
            def __len__(self): return count()
            @property
            def size(self): return measure()
            @size.setter
            def size(self, value): store()
        class Order(Row):
            def save(self): super().save()
        class Refund(Row):
            def save(self): super().save()
        class Note(Row): ...
        def prepare(): ...
        def count(): ...
        def measure(): ...
        def store(): ...
        def star(): ...
        def lonely(): ...
        MARKS = {"star": star}
        def decorate(kind): return MARKS[kind]()
        def size_of(anything): return anything.size
        """,
    "web.js": """
        import express from "express";
        export function list() {}
        export function sum() {}
        export function fill() {}
        export function useRows() { return query({ queryFn: () => fill() }); }
        export const app = express();
        export function idle() {}
        app.get("/idle", idle);
        app.get("/list", list);
        app.get("/sum", () => {
            sum();
        });
        """,
    "list.test.js": 'import "./web";\nfetch("/list");\n',
    "sum.test.js": 'import "./web";\nfetch("/sum");\n',
    "tests/test_order.py": "from shop import Order\ndef test_order(): Order().save()\n",
    "tests/test_refund.py": "from shop import Refund\ndef test_refund(): Refund().save()\n",
    "tests/test_note.py": "from shop import Note\ndef test_note(): Note().save()\n",
    "tests/test_marks.py": "import shop\ndef test_marks(): shop.decorate('star')\ndef test_size(): shop.size_of(1)\n",
    "tests/test_app.py": """
        import pytest
        def boot(): ...
        @pytest.fixture(scope="session", autouse=True)
        def app(): boot()
        def test_app(app): ...
        """,
    "kit/__init__.py": "def load(): ...\nload()\n",
    "kit/tools/__init__.py": "",
    "kit/tools/saw.py": "def cut(): ...\n",
    "tests/test_saw.py": "from kit.tools.saw import cut\n",
    "Till.java": "public class Till { public void ring() {} private void idle() {} }",
    "Desk.groovy": "new Till().ring()",
}
ROWS = {"test_order": False, "test_refund": False, "test_note": False}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("absence"))
    space.index(FILES, "--skip-blame")
    return space


@pytest.mark.parametrize(
    ("changed", "tests"),
    [
        ("Order.save", {"test_order": False}),  # not through `super()`, nor through a sibling that inherits
        ("prepare", ROWS),
        ("count", dict.fromkeys(ROWS, True)),
        ("measure", {"test_size": True}),
        ("store", {"test_size": True}),
        ("star", {"test_marks": False}),  # not every test that imports the table's file
        ("list", {"list.test.js": False}),
        ("sum", {"sum.test.js": False}),
        ("web.js::idle", {}),
        ("lonely", {}),
    ],
)
def test_the_tests_to_run(shop, changed, tests):
    rows = shop.rows("affected", changed)
    assert {row["symbol"]: row["possible"] for row in rows if row["section"] == "test"} == tests


def test_a_function_runs_its_callbacks(shop):
    assert "useRows" in [row["symbol"] for row in shop.rows("affected", "fill")]


def test_no_tests_is_said_with_its_reason(shop):
    answer = shop.run("affected", "lonely")
    assert "Tests to run (0)" in answer.out
    assert "no tests to run: no chain of edges or unresolved names leads here from the 8 test files" in answer.err


def test_a_fixture_of_the_whole_session_is_named(shop):
    assert "automatic fixture of the whole session or package (app)" in shop.run("affected", "boot").err


@pytest.mark.parametrize("command", ["callers", "affected", "explain"])
def test_unread_source_is_counted(shop, command):
    assert "not read may hide more uses: 1 groovy (such as Desk.groovy)" in shop.run(command, "Till.ring").err


def test_an_answer_with_callers_leaves_out_languages_that_cannot_call_it(shop):
    assert "groovy" not in shop.run("callers", "prepare").err


def test_callers_names_the_framework(shop):
    assert "list (express: route)" in shop.run("callers", "list").err


def test_the_views_count_unread_source(shop):
    assert shop.sql("SELECT unread_source FROM coverage") == [(1,)]
    dead = (
        "SELECT symbol, doubt, unread_files FROM unreferenced_symbols WHERE symbol LIKE 'Till.%' OR symbol = 'lonely'"
    )
    assert sorted(shop.sql(dead)) == [("Till.idle", None, 1), ("Till.ring", "unread_files", 1), ("lonely", None, 0)]
    untested = (
        "SELECT symbol, may_be_reached FROM untested_symbols WHERE symbol IN ('Till.ring', 'lonely', 'store', 'load')"
    )
    assert dict(shop.sql(untested)) == {"Till.ring": True, "lonely": False, "store": True, "load": True}
