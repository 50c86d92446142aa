"""Repositories are linked with each other at an earlier day too."""

import pytest

import codelake
from pipeline.lake.catalog import SQL_FOLDER
from pipeline.lake.lake import Lake
from pipeline.query.guard.limits import Limits
from pipeline.query.guard.process import run_guarded
from pipeline.query.history.moments import refs_at
from tests.workspace import Workspace

CALLS = "SELECT caller, callee FROM calls WHERE repo <> callee_repo"
THEN = ("--at", "2024-03-01")


def library(*names):
    routes = "".join(f"@app.get('/{name}')\ndef {name}(): ...\n" for name in names)
    files = {"pyproject.toml": '[project]\nname = "corp"\n', "corp/__init__.py": ""}
    return files | {"corp/api.py": f"import flask\napp = flask.Flask(__name__)\n{routes}"}


def service(name):
    job = f"def job():\n    {name}()\n    requests.get('/{name}')\n"
    return {"main.py": f"import requests\nfrom corp.api import {name}\n{job}", "CODEOWNERS": "* @ann\n"}


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("links"))
    for day, name in (("2024-03-01", "old"), ("2024-03-04", "new")):
        space.commit(library(name), f"{day}T12:00:00+00:00", "lib")
        space.commit(service(name), f"{day}T12:00:00+00:00", "service")
    for repo in ("lib", "service"):
        space.run("source", "add", space.folder / repo, "--skip-blame")
    space.run("backfill", "--from", "2024-03-01", "--to", "2024-03-01")
    for repo in ("lib", "service"):
        space.index({}, "--skip-blame", repo=repo)
    space.run("link", "shop", "lib", "service")
    return space


def test_calls_lead_to_what_the_provider_had_then(space):
    assert space.sql(CALLS) == [("job", "new")]
    for _ in ("computed", "cached"):
        assert space.sql(CALLS, *THEN) == [("job", "old")]
    assert [(row["repo"], row["symbol"]) for row in space.rows("callers", "corp.api.old", *THEN)] == [
        ("service", "job")
    ]
    assert space.sql("FROM unresolved WHERE reason = 'not_in_provider'", *THEN) == []


def test_requests_reach_the_routes_of_that_day(space):
    assert space.sql("SELECT route_url FROM api_links") == [("/new",)]
    assert space.sql("SELECT route_url FROM api_links", *THEN) == [("/old",)]
    joined = "SELECT name FROM edges JOIN nodes ON node_hash = target_hash WHERE edge_type = 'consumes_endpoint'"
    assert ("GET /old",) in space.sql(joined, *THEN)


def test_python_and_guarded_queries_see_the_same_links(space):
    with codelake.connect(space.lake, at=THEN[1]) as graph:
        assert sorted(graph.scan("edges").collect().rows()) == sorted(graph.frame("edges").rows())
        assert graph.sql(CALLS).rows() == [("job", "old")]
    lake = Lake.open(space.lake)
    assert run_guarded(lake, CALLS, Limits(), refs_at(lake, THEN[1])).rows == [("job", "old")]


def test_the_trend_of_a_function_counts_its_call_sites_in_other_repositories(space):
    def trend(name):
        question = (SQL_FOLDER / "examples/deprecated_call_sites.sql").read_text().replace("payments.charge", name)
        return [(repo, team, sites) for repo, team, _, sites in space.sql(f"\n{question}")]

    assert trend("corp.api.old") == [("service", "@ann", 1), ("service", "@ann", 0)]
    assert trend("corp.api.new") == [("service", "@ann", 0), ("service", "@ann", 1)]


def test_the_trend_keeps_the_calls_of_a_reexported_name_when_the_last_is_gone(tmp_path):
    space = Workspace(tmp_path)
    core = "class Till:\n    def pay(self): ...\n"
    space.index(library() | {"corp/core.py": core, "corp/__init__.py": "from .core import Till\n"}, repo="lib")
    space.commit({"main.py": "from corp import Till\nTill().pay()\n"}, "2024-03-01T12:00:00+00:00")
    space.run("source", "add", space.repo, "--skip-blame")
    space.run("backfill", "--from", "2024-03-01", "--to", "2024-03-01")
    space.index({"main.py": "x = 1\n"})
    question = (SQL_FOLDER / "examples/deprecated_call_sites.sql").read_text()
    assert [row[-1] for row in space.sql("\n" + question.replace("payments.charge", "corp.core.Till.pay"))] == [1, 0]
