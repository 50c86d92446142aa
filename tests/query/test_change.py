"""The views and cookbook queries about change, on the first run of one small repository."""

import pytest

from tests.cookbook import QUESTIONS, plain_duckdb
from tests.workspace import Workspace

PRICE = "def price(a):\n    if a and a.b:\n        return 1\n    return 2 if a else 3\n\ndef name(): ...\n"
PRICING, CART, REPORT = "shop/pricing.py", "shop/cart.py", "jobs/report.py"


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("change"))
    files = {PRICING: PRICE, CART: "from shop.pricing import price\nprice(1)\n", REPORT: "a = 1\n", "NEWS": "a\n"}
    quiet = {"tools/quiet.py": "def quiet(a):\n    return a or a or a or a or a\n", "App.groovy": "a\nb\n"}
    space.commit(files | quiet, "2020-01-01T12:00:00Z", author="ann")
    for day in (1, 2):
        files = {path: text + f"# {day}\n" for path, text in files.items()}
        space.commit(files, f"2024-01-0{day}T12:00:00Z", author="bob")
    sweeping = {f"data/{number}.txt": "" for number in range(30)}
    space.commit(
        sweeping | {path: files[path] + "# 3\n" for path in (PRICING, CART)}, "2024-01-03T12:00:00Z", author="cy"
    )
    space.index()
    with plain_duckdb(space.lake) as connection:
        yield connection


def answer(db, question, columns):
    return db.sql(question).project(columns).fetchall()


def test_hotspots_cross_churn_with_complexity(db):
    rows = answer(db, QUESTIONS["complex_and_changing"], "symbol, complexity, commit_count, risk")
    assert rows == [("price", 4, 4, 16), ("quiet", 5, 1, 5)]
    assert answer(db, "FROM hotspots WHERE symbol = 'price'", "changed_lines, changed_days") == [(9, 0)]


def test_files_that_change_together_and_whether_an_edge_explains_it(db):
    question = f"FROM co_changes WHERE path = '{PRICING}' ORDER BY other_path"
    assert answer(db, question, "other_path, shared_commits, share, has_edge, edge_types") == [
        ("NEWS", 3, 1, None, []),
        (REPORT, 3, 1, False, []),
        (CART, 3, 1, True, ["calls", "imports"]),
    ]
    assert answer(db, QUESTIONS["hidden_coupling"], "path, other_path") == [(REPORT, CART), (REPORT, PRICING)]


def test_recent_churn(db):
    rows = answer(db, QUESTIONS["recent_churn"], "path, commit_count, authors, changed_lines")
    assert rows[:4] == [(CART, 3, 2, 3), (PRICING, 3, 2, 3), ("NEWS", 2, 1, 2), (REPORT, 2, 1, 2)]


def test_lines_by_language(db):
    rows = answer(db, QUESTIONS["lines_by_language"], "language, file_count, total_lines, indexed_lines")
    assert rows == [("python", 4, 19, 19), ("groovy", 1, 2, 0)]


def test_a_files_lines_are_shared_among_its_authors(db):
    rows = answer(db, f"FROM file_authors WHERE path = '{PRICING}' ORDER BY author", "author, lines")
    assert rows == [("ann", 6), ("bob", 2), ("cy", 1)]
    assert answer(db, QUESTIONS["bus_factor"], "folder, author, share") == [("tools", "ann", 1)]
    assert answer(db, QUESTIONS["departed_authors"], "path, share") == [(PRICING, 0.67), ("tools/quiet.py", 1)]
