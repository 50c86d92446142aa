"""The recipes and views stay within the console's limits on a linked lake, even if DuckDB misjudges its tables.

DuckDB orders joins by estimates, which it takes from the files' sizes or from the first file's rows. The first file of
`nodes` may hold two authors. So no query may leave it a join order that pairs all the rows of two tables.
"""

import json
import re

import pytest

from pipeline.errors import LimitError
from pipeline.lake.catalog import SQL_FOLDER, Catalog
from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.lake.parquet_sql import ParquetSql
from pipeline.query.cypher.compiler import compile_query
from pipeline.query.cypher.statement import PathLimits
from pipeline.query.guard.limits import Limits, run_limited
from tests.advisories.records import record
from tests.cookbook import QUESTIONS
from tests.workspace import Workspace

LIMITS = Limits(seconds=300)
MODULES = 150  # in each repository: enough for their pairs to outnumber the edges several times
FOLDERS = 5

# DuckDB is told that these tables have two rows, and that the others are huge.
UNDERRATED = ("nodes", "files", "commits", "communities", "exports", "dependencies")

VIEWS = {file.stem for file in (SQL_FOLDER / "views").glob("*.sql")}
MACROS = {file.stem for file in (SQL_FOLDER / "macros").glob("*.sql")}
MACRO_CALLS = [
    "callers('step_1', max_depth := 3)",
    "context_graph('step')",
    "impact('step_149')",
    "search('step')",
]

EXTRAS = {
    "api": {
        "requirements.txt": "flask==1.0\nrequests==2.0\n",
        "server.py": """\
            import flask, requests
            app = flask.Flask(__name__)
            @app.get("/orders")
            def orders():
                return requests.get(flask.home())
            """,
    },
    "flask": {
        "pyproject.toml": '[project]\nname = "flask"\nversion = "1.0"\n',
        "flask/__init__.py": "def home(): ...\n",
    },
    "shop": {"tests/test_shop.py": "from shop.part_0.module_0 import step_0\n\ndef test_step():\n    step_0()\n"},
    "web": {"orders.js": "export function load() { return fetch('/orders'); }\n"},
}


def modules(repo):
    """Each module has a function that calls the next module's, which is in another folder and has another owner."""
    files = {"CODEOWNERS": "".join(f"/{repo}/part_{part}/ @acme/team-{part}\n" for part in range(FOLDERS))}
    for own in range(MODULES):
        after = (own + 1) % MODULES
        files[f"{repo}/part_{own % FOLDERS}/module_{own}.py"] = (
            f"from {repo}.part_{after % FOLDERS}.module_{after} import step_{after}\n\n"
            f"def step_{own}():\n    return step_{after}()\n"
        )
    return files


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("plans"))
    for repo, extras in EXTRAS.items():
        space.commit(modules(repo) | extras, "2024-01-01T10:00:00Z", repo)
    for day in ("2024-01-02", "2024-01-03"):
        changed = dict.fromkeys(("flask/__init__.py", "flask/app.py"), f"def home():\n    return str('{day}')\n")
        space.commit(changed, f"{day}T10:00:00Z", "flask")
    space.run("source", "add", space.folder / "flask")
    space.run("backfill", "--from", "2024-01-01", "--to", "2024-01-03")
    for repo in EXTRAS:
        space.index(repo=repo)
    space.run("link", "store", "api", "web")
    space.run("report")
    advisory = record("X-1", "PyPI", "requests", "3.0", {"affected_functions": ["requests.get"]})
    space.run("advisories", "load", space.write({"X-1.json": advisory}, "osv"))
    with (space.lake / "codelake.toml").open("a") as settings:
        settings.write('\n[rules.offline]\nforbid = "library:requests"\n')
    assert space.attempt("check").code == 1
    return Lake.open(space.lake)


def connect(lake, threads):
    connection = Connection(lake)
    connection.db.execute(f"SET threads = {threads}")
    return connection


def recipes():
    """The SQL and the parameters of each, by name."""
    found = {name: (sql, None) for name, sql in QUESTIONS.items()}
    for file in sorted((SQL_FOLDER / "web").glob("*.cypher")):
        compiled = compile_query(file.read_text(), {}, PathLimits())
        found[file.name] = (compiled.sql, compiled.parameters)
    return found


def run_all(connection, queries, prefix=""):
    """Gives the rows of each query, and fails with the names of all that pass a limit."""
    rows, failures = {}, {}
    for name, (sql, parameters) in queries.items():
        try:
            rows[name] = run_limited(connection, prefix + sql, parameters, LIMITS).rows
        except LimitError as error:
            failures[name] = str(error)
    assert failures == {}
    return rows


def joined_rows(operators):
    """The number of rows that each join of a profile gave."""
    for operator in operators:
        if re.search("JOIN|CROSS_PRODUCT", operator["type"]):
            yield operator["intermediate_rows"]
        yield from joined_rows(operator.get("children", []))


def test_every_recipe_and_view_runs_within_the_limits(lake):
    """With many threads, since each join takes memory for each of them."""
    counts = {view: (f"SELECT count(*) FROM {view}", None) for view in Catalog.names() if view not in MACROS}
    rows = run_all(connect(lake, threads=8), recipes() | counts)
    filled = ("co_changes", "edge_events", "exposure_sites", "package_dependencies", "repository_links", "violations")
    assert [view for view in (*filled, "crossings", "communities") if rows[view] == [(0,)]] == []


def test_no_join_outgrows_the_graph_when_the_estimates_are_wrong(lake, monkeypatch):
    of_files = ParquetSql.of_files

    def misjudged(self, files, columns):
        is_underrated = any(f"/{table}/repo=" in file for table in UNDERRATED for file in files)
        claim = f"explicit_cardinality = {2 if is_underrated else 10**9}"
        source, changes = re.subn(r"\], ", f"], {claim}, ", of_files(self, files, columns), count=1)
        assert changes == 1
        return source

    monkeypatch.setattr(ParquetSql, "of_files", misjudged)
    connection = connect(lake, threads=1)
    [(edge_count,)] = connection.query("SELECT count(*) FROM edges").rows
    queries = recipes() | {source: (f"FROM {source}", None) for source in [*sorted(VIEWS), *MACRO_CALLS]}
    plans = run_all(connection, queries, "EXPLAIN (ANALYZE, FORMAT json) ")
    largest = {
        name: max(joined_rows(json.loads(plan).get("operator", [])), default=0) for name, [(_, plan)] in plans.items()
    }
    assert largest["calls"] > MODULES
    assert {name: rows for name, rows in largest.items() if rows > 10 * edge_count} == {}
