"""`codelake cypher`: openCypher's meaning, what is rejected, where input comes from, and the limits."""

import io
import json
import re
import sys
from pathlib import Path

import pytest

from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.query.cypher.compiler import compile_query
from pipeline.query.cypher.running import run
from pipeline.query.guard.limits import Limits
from tests.workspace import Workspace

MANUAL = (Path(__file__).parents[2] / "docs/cypher.md").read_text()
SHOP = """
class Cart:
    def add(self):
        price()

def price():
    tax()

def tax():
    price()

def café(): ...
"""
CHAIN = "".join(f"def step{number}():\n    step{number + 1}()\n" for number in range(33)) + "def step33(): ...\n"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("cypher"))
    space.index({"shop.py": SHOP, "chain.py": CHAIN})
    return space


@pytest.fixture(scope="module")
def ask(shop):
    connection = Connection(Lake.open(shop.lake))
    return lambda text, **parameters: run(compile_query(text, parameters), connection, Limits(seconds=60)).rows


@pytest.mark.parametrize(
    ("expressions", "values"),
    [
        ("7 / 2, -7 / 2, -7 % 3, 7.0 / 2, 2 ^ 3, 1.0 / 0", [3, -3, -1, 3.5, 8.0, float("inf")]),
        ("null = null, null AND false, null OR true, NOT null, 1 + null", [None, False, True, None, None]),
        ("null IN [], 1 IN [null, 1], 2 IN [null, 1], 1 IN null", [False, True, None, None]),
        ("1 = '1', 1 < 'a', 1 = 1.0, 1 < 2 < 2", [False, None, True, False]),
        ("[1, null] = [1, null], [1, null] = [2, null], [] = []", [None, False, True]),
        ("[1, 2, 3][-1], [1, 2, 3][5], [1, 2, 3][1..], [1, 2, 3][..-1], [1] + 2", [3, None, [2, 3], [1, 2], [1, 2]]),
        ("[x IN range(1, 5, 2) WHERE x > 1 | x * 2], any(x IN [1, null] WHERE x > 1)", [[6, 10], None]),
        (r"'a.py:' + 7, 'it\'s $x' + '\u00e9', 'abc' =~ 'b', 'abc' =~ '(?i)A.*'", ["a.py:7", "it's $xé", False, True]),
        ("toInteger('1.9'), toInteger('x'), round(-2.5), substring('hello', 1, 2)", [1, None, -2.0, "el"]),
        ("CASE null WHEN null THEN 1 ELSE 2 END, {a: 1, b: ['x']}.b, {a: 1}.A", [2, ["x"], None]),
    ],
)
def test_expressions(ask, expressions, values):
    assert repr(ask(f"RETURN {expressions}")) == repr([tuple(values)])


@pytest.mark.parametrize(
    ("expressions", "values"),
    [
        ("nan = nan, nan = 1, nan = 'a', [nan] = [nan], 1.0 / 0 = 1.0 / 0", [False, False, False, False, True]),
        ("nan <> nan, nan <> 1, [1, nan] <> [1, nan], NOT nan > 1", [True, True, True, True]),
        ("nan > 1, nan >= nan, 1 < nan, 1.0 <= nan, nan < 1, sqrt(-1) > 1", [False] * 6),
        ("nan = absent, absent < nan, nan <> absent, nan > 'a'", [None] * 4),
        ("nan IN [nan], nan IN [1] + nan, nan IN $listed, 1 IN [nan], 1.0 IN $listed", [False] * 4 + [True]),
        ("nan IN [nan, null], nan IN [nan] + absent, absent IN [nan], nan IN []", [None, None, None, False]),
        ("CASE nan WHEN nan THEN 1 ELSE 2 END, any(x IN [nan] WHERE x > 0)", [2, False]),
    ],
)
def test_nan_equals_nothing_and_has_no_order(ask, expressions, values):
    given = {"listed": [1.0, 2.0]} if "$listed" in expressions else {}
    assert ask(f"WITH 0.0 / 0.0 AS nan, toFloat('x') AS absent RETURN {expressions}", **given) == [tuple(values)]


@pytest.mark.parametrize(
    ("rest", "rows"),
    [
        ("RETURN x ORDER BY x", [(1,), (1,), (2,), (3,), (None,)]),
        ("RETURN DISTINCT x ORDER BY x DESC SKIP 0 LIMIT 2", [(None,), (3,)]),
        ("RETURN -x AS x ORDER BY x LIMIT 1", [(-3,)]),
        ("RETURN x % 2 AS odd ORDER BY x SKIP 1 LIMIT 2", [(1,), (0,)]),
        ("RETURN x % 2 AS odd, count(*) ORDER BY sum(x) DESC", [(1, 3), (0, 1), (None, 1)]),
        ("RETURN count(*), count(x), count(DISTINCT x), collect(DISTINCT x)", [(5, 4, 3, [3, 1, 2])]),
        ("WITH x WHERE x > 9 RETURN count(*), sum(x), avg(x), collect(x)", [(0, 0, None, [])]),
        ("WITH x WHERE x > 9 RETURN x, count(*)", []),
        ("WITH x ORDER BY x LIMIT 3 WHERE x > 1 RETURN x", [(2,)]),
        ("WITH x ORDER BY x WITH DISTINCT x RETURN collect(x)", [([1, 2, 3],)]),
        ("WITH x WHERE x = 1 WITH x ORDER BY x UNWIND [9, 8] AS y RETURN collect(y)", [([9, 8, 9, 8],)]),
    ],
)
def test_projections(ask, rest, rows):
    assert ask(f"UNWIND [3, 1, null, 2, 1] AS x {rest}") == rows


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("match (a:METHOD)-[r:Calls]->(b) return a.symbol, type(r), labels(b)", [("Cart.add", "calls", ["function"])]),
        ("MATCH (a:Method)-[r]->(b) WHERE type(r) = 'CALLS' AND 'Function' IN labels(b) RETURN b.name", [("price",)]),
        ("MATCH (:Method)-[r:CALLS]-() RETURN startNode(r).name, endNode(r).name, r.line", [("add", "price", 4)]),
        ("MATCH (a:Class) OPTIONAL MATCH p = (a)-[r:CALLS*]->(b) RETURN p, r, b {.name}, b:Class", [(None,) * 4]),
        ("MATCH (a:Class) OPTIONAL MATCH (a)-[:CALLS]->(b) MATCH (b)-->() RETURN a", []),
        ("MATCH (a:Class) RETURN a {.name, members: size((a)-[:CONTAINS]->())}", [({"name": "Cart", "members": 1},)]),
        ("MATCH p = (:Class)-[r:NONE*0..1]->(b) RETURN b.name, r, length(p), size(nodes(p))", [("Cart", [], 0, 1)]),
        ("MATCH (:Method)-[:CALLS* {line: 4}]->(b) RETURN b.name", [("price",)]),
        ("MATCH (a:Method) WHERE (a)-->({name: toLower('PRICE')}) RETURN a.name", [("add",)]),
        ("MATCH (a:Class) WHERE EXISTS { (a)-->(m) WHERE (m)-[:CALLS*]->({name: 'tax'}) } RETURN a.name", [("Cart",)]),
        ("MATCH (a:Class) WHERE EXISTS { (a)-[:CONTAINS]->(m) WHERE NOT (m)-[:CALLS]->() } RETURN a.name", []),
        ("MATCH p = ({name: 'step0'})-[:CALLS*..9]->() WITH p SKIP 2 LIMIT 3 RETURN count(p)", [(3,)]),
        ("MATCH p = ({name: 'step0'})-[:CALLS*..9]->() WHERE length(p) = 8 RETURN length(p) LIMIT 1", [(8,)]),
    ],
)
def test_patterns(ask, query, rows):
    assert ask(query) == rows


def test_nodes_and_paths_carry_the_columns_of_their_views(shop):
    (row,) = shop.rows("cypher", "MATCH p = (a:Method)-[r:CALLS*1]->() RETURN *, a.name")
    assert list(row) == ["a", "p", "r", "a.name"]
    assert [row["a"]] == row["p"]["nodes"][:1] == shop.rows("sql", "FROM nodes WHERE kind = 'method'")
    edges = shop.rows("sql", "FROM edges WHERE edge_type = 'calls' AND path = 'shop.py' AND line = 4")
    assert row["r"] == row["p"]["relationships"] == edges


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("MATCH (n)\n  ▸SET n.name = 'x' RETURN n", "queries only read"),
        ("▸CREATE (n)", "queries only read"),
        ("▸CALL db.labels()", "CALL is not supported"),
        ("RETURN 1 ▸UNION RETURN 2", "UNION is not supported"),
        ("RETURN 1; ▸RETURN 2", "unexpected"),
        ("MATCH p = ▸shortestPath((a)-[*]->(b)) RETURN p", "codelake path"),
        ("MATCH (a)-->▸{1,3}(b) RETURN a", "unexpected"),
        ("MATCH (a) RETURN [(a)-->(b) ▸| b.name]", "pattern comprehensions"),
        ("MATCH (n)▸", "unfinished"),
        ("▸", "unfinished"),
        ("RETURN ▸'open", "quote left open"),
        ("RETURN 1 ▸!= 2", "write <>"),
        ("RETURN ▸rand()", "rand() is not supported"),
        ("RETURN 'ab' =~ ▸'a(?=b)'", "RE2"),
        ("RETURN ▸[1, 'a']", "mixing"),
        ("RETURN ▸$name", "--param"),
        ("MATCH (a) WITH a.name AS name RETURN ▸a", "not defined"),
        ("MATCH (a) RETURN DISTINCT a.name ORDER BY ▸a.path", "only the listed items"),
        ("MATCH (a) RETURN ▸a.start_line + count(*)", "only the listed items"),
        ("MATCH (a) WHERE ▸count(*) > 1 RETURN a", "is not allowed here"),
        ("MATCH (a)-[r]->()▸-[r]->() RETURN a", "matched twice"),
        ("MATCH (a) WHERE ▸(a)-->(b) RETURN a", "cannot introduce `b`"),
    ],
)
def test_a_rejection_has_its_position(shop, marked, message):
    lines = marked.partition("▸")[0].split("\n")
    code, out, err = shop.attempt("cypher", marked.replace("▸", ""))
    assert (code, out) == (2, "")
    assert err.startswith(f"codelake: line {len(lines)}, column {len(lines[-1]) + 1}: ")
    assert message in err
    assert err.count("\n") == 1


def test_names_that_the_lake_lacks_match_nothing_and_are_pointed_out(shop):
    _, out, err = shop.run("cypher", "MATCH (a:Funktion)-[:CALS]->(:Class) RETURN a.nmae", "--format", "json")
    assert json.loads(out) == []
    assert re.findall(r"`(\w+)`", err) == ["nmae", "funktion", "cals"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_and_stdin_as_windows_saves_them(shop, tmp_path, monkeypatch, encoding):
    query, parameters = tmp_path / "query.cypher", tmp_path / "parameters.json"
    query.write_text("// café\nMATCH (n)\nWHERE n.name IN $names\nRETURN n.name AS `café`;\n", encoding, newline="\r\n")
    parameters.write_text('{\n  // who\n  "names": ["café"],\n}\n', encoding, newline="\r\n")
    for piped, words in (
        (query, ["--file", query, "--params", parameters]),
        (query, ["-", "--params", parameters]),
        (parameters, ["--file", query, "--params", "-"]),
    ):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped.read_bytes())))
        assert shop.rows("cypher", *words) == [{"café": "café"}]


def test_lists_as_parameters(ask):
    lists = {"texts": ['it\'s "é"', "null", None], "ones": [1], "none": [], "nested": [[2**62 + 1], []]}
    assert ask("RETURN $texts, $ones, $none, $nested", **lists) == [tuple(lists.values())]
    tests = "'null' IN $texts, 'x' IN $texts, 2 IN $ones, 1.0 IN $ones, '1' IN $ones, null IN $none"
    assert ask(f"RETURN {tests}", **lists) == [(True, None, False, True, False, False)]
    assert ask("RETURN [x IN [1, 2] | x IN $ones]", **lists) == [([True, False],)]
    names = [f"step{number}" for number in range(30, 100_000)]
    assert ask("MATCH (n) WHERE n.name IN $names RETURN count(*)", names=names) == [(4,)]


def test_parameters_stay_values(shop):
    words = ["--params", '{"a": 1, "b": [1.5]}', "--param", "a=2", "--param", "c=x' OR $a=1 --", "--param", 'd="3"']
    (row,) = shop.rows("cypher", "RETURN $a, $b, $c, $d LIMIT $a", *words)
    assert row == {"$a": 2, "$b": [1.5], "$c": "x' OR $a=1 --", "$d": "3"}


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ([], 2, "either a query or --file"),
        (["-", "--params", "-"], 2, "not both"),
        (["--file", "absent.cypher"], 3, "cannot read absent.cypher"),
        (["RETURN 1", "--params", "{"], 2, "not JSON"),
        (["RETURN 1", "--params", "[1]"], 2, "JSON object"),
        (["RETURN 1", "--param", "a"], 2, "NAME=VALUE"),
        (["RETURN 1 / 0"], 2, "division by zero"),
    ],
)
def test_mistakes(shop, words, code, message):
    outcome = shop.attempt("cypher", *words)
    assert (outcome.code, outcome.out) == (code, "")
    assert message in outcome.err


def test_explain_prints_sql_that_gives_the_same_rows(shop):
    query = "MATCH (:Method)-[:CALLS*]->(b) RETURN b.name AS name ORDER BY name"
    expected = [{"name": "price"}, {"name": "price"}, {"name": "tax"}]
    assert shop.rows("sql", shop.run("cypher", query, "--explain").out) == shop.rows("cypher", query) == expected


FROM_STEP = "MATCH ({{name: 'step{}'}})-[:CALLS*]->(b) RETURN {} b.name"
ENDLESS = "MATCH (a), (b), (c), (d), (e), (f), (g) RETURN max(a.name + b.name + c.name + d.name + e.name + f.name)"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["UNWIND range(0, 10000) AS x RETURN x"], "row limit of 10,000"),
        (["UNWIND [1, 2, 3] AS x RETURN x", "--max-rows", "2"], "row limit of 2"),
        ([ENDLESS, "--timeout", "0.1"], "time limit of 0.1 s"),
        (
            ["RETURN size(" + "replace(" * 10 + "'a'" + ", 'a', 'aaaaaaaaaa')" * 10 + ")", "--timeout", "60"],
            "memory limit",
        ),
        (
            ["UNWIND range(1, 3000) AS x UNWIND range(1, 3000) AS y RETURN size(collect(y))", "--max-memory", "16"],
            "16 MiB",
        ),
        (["RETURN size(range(1, 1000000000))"], "a range has more than 1,000,000"),
        (["MATCH ()-[*..33]->(b) RETURN b"], "depth limit of 32"),
        ([FROM_STEP.format(0, "")], "depth limit of 32"),
        ([FROM_STEP.format(0, "DISTINCT")], "depth limit of 32"),
        ([FROM_STEP.format(1, ""), "--max-depth", "31"], "depth limit of 31"),
        ([FROM_STEP.format(1, ""), "--max-paths", "31"], "paths expanded passed the limit of 31"),
        ([FROM_STEP.format(1, "DISTINCT"), "--max-paths", "31"], "paths expanded passed the limit of 31"),
        (["RETURN " + "(" * 5000 + "1" + ")" * 5000], "nests deeper"),
        (["RETURN 1" + " " * 100_000], "100,000 characters"),
        (["RETURN " + "1 / (" * 25 + "1" + ")" * 25], "SQL"),
    ],
)
def test_past_a_limit_the_exit_code_is_4_and_there_are_no_rows(shop, words, message):
    code, out, err = shop.attempt("cypher", "--timeout", "60", *words)
    assert (code, out) == (4, "")
    assert message in err


def test_an_oversized_file_is_refused(shop, tmp_path):
    (tmp_path / "huge.json").write_text("{}" + " " * 8 * 2**20)
    assert shop.attempt("cypher", "RETURN 1", "--params", tmp_path / "huge.json")[:2] == (4, "")


@pytest.mark.parametrize("manner", ["", "DISTINCT"])
def test_at_every_limit_the_result_is_whole(shop, manner):
    assert len(shop.rows("cypher", FROM_STEP.format(1, manner), "--max-paths", "32", "--max-rows", "32")) == 32


@pytest.mark.parametrize("query", re.findall(r"```cypher\n(.*?)```", MANUAL, re.DOTALL))
def test_the_manuals_queries_run(shop, query):
    assert "so it is null" not in shop.run("cypher", query, "--param", "name=price").err
