"""From an advisory to the repositories, call sites and routes that it concerns."""

import contextlib

import pytest

from tests.advisories.records import record
from tests.cookbook import QUESTIONS, plain_duckdb
from tests.workspace import Workspace

GO_MOD = (
    "module example.com/shop\ngo 1.22\nrequire (\n\texample.com/markup v{}\n\texample.com/deep v1.0.0 // indirect\n)\n"
)
SHOP = {
    "go.mod": GO_MOD.format("0.9.0"),
    "main.go": """\
        package main

        import (
            "net/http"
            "example.com/markup/html"
        )

        type Cleaner interface{ Clean(text string) }
        type strict struct{}

        func (strict) Clean(text string) { html.Parse(text) }
        func scan()                      { html.NewScanner().Next() }
        func guess()                     { html.Open().Next() }
        func harmless()                  { html.Escape("") }

        var cleaner Cleaner

        func save(w http.ResponseWriter, r *http.Request) { cleaner.Clean(r.FormValue("text")) }
        func show(w http.ResponseWriter, r *http.Request) { harmless() }

        func main() {
            http.HandleFunc("POST /notes", save)
            http.HandleFunc("GET /notes", show)
            http.HandleFunc("GET /preview", func(w http.ResponseWriter, r *http.Request) {
                html.Parse("")
            })
        }
        """,
    "tools/go.mod": GO_MOD.format("0.10.0").replace("shop", "tools").replace("deep", "other"),
    "tools/main.go": 'package main\nimport "example.com/markup/html"\nfunc main() { html.Parse("") }\n',
    "requirements.txt": "Py_YAML==5.3\nflask>=1.0\nclick>=8\njinja2==3.1\n",
    "job.py": "import py_yaml\n\npy_yaml.load('')\npy_yaml.safe_load('')\n",
    "package.json": '{"dependencies": {"ms": "^2"}}',
    "package-lock.json": "{",
}


def in_go(path, *symbols):
    return {"imports": [{"path": path, "symbols": symbols}]}


MARKUP = "example.com/markup"
RECORDS = {
    "parse.json": record("GO-1", "Go", MARKUP, "0.10.0", in_go(f"{MARKUP}/html", "Parse", "Scanner.Next"),
                         aliases=["CVE-1"]),
    "css.json": record("GO-2", "Go", MARKUP, "0.10.0", in_go(f"{MARKUP}/css", "Parse")),
    "render.json": record("GO-3", "Go", MARKUP, "0.10.0", in_go(f"{MARKUP}/html", "Render")),
    "deep.json": record("GO-4", "Go", "example.com/deep", "1.0.1"),
    "form.json": record("GO-5", "Go", "stdlib", "1.22.5", in_go("net/http", "Request.FormValue")),
    "old.json": record("GO-6", "Go", "stdlib", "1.21.9", in_go("net/http", "Request.FormValue")),
    "yaml.json": record("PY-1", "PyPI", "py.yaml", "5.4", {"imports": [{"modules": ["py_yaml"], "attribute": "load"}]}),
    "flask.json": record("PY-2", "PyPI", "Flask", "2.2.5"),
    "click.json": record("PY-3", "PyPI", "click", "7.0"),
    "jinja.json": record("PY-4", "PyPI", "jinja2", "3.2", withdrawn="2024-02-01T00:00:00Z"),
}  # fmt: skip


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("exposures"))
    space.index(SHOP)
    assert "advisories load" in space.attempt("advisories", "exposures").err
    space.run("advisories", "load", space.write(RECORDS, "osv"))
    return space


def test_each_exposure_says_what_the_code_shows(shop):
    columns = "advisory, version, fixed_version, doubt, evidence, is_imported, call_sites, routes"
    sites, routes = [f"main.go:{line}" for line in (11, 12, 13, 25)], ["GET /preview", "POST /notes"]
    assert shop.sql(f"SELECT {columns} FROM exposures ORDER BY advisory") == [
        ("GO-1", "v0.9.0", "0.10.0", None, "called", True, sites, routes),
        ("GO-2", "v0.9.0", "0.10.0", None, "not_seen", False, [], []),
        ("GO-3", "v0.9.0", "0.10.0", None, "imported", True, [], []),
        ("GO-4", "v1.0.0", "1.0.1", None, "not_seen", False, None, None),
        ("GO-5", None, "1.22.5", "unpinned", "called", True, ["main.go:18"], ["POST /notes"]),
        ("PY-1", "5.3", "5.4", None, "called", True, ["job.py:3"], []),
        ("PY-2", None, "2.2.5", "unpinned", "not_seen", False, None, None),
    ]


def test_a_call_on_an_unknown_type_is_not_certain(shop):
    sites = "SELECT caller, is_certain FROM exposure_sites WHERE function LIKE '%Next' ORDER BY line"
    assert shop.sql(sites) == [("scan", True), ("guess", False)]


def test_the_cookbook_lists_the_routes(shop):
    with plain_duckdb(shop.lake) as db:
        assert db.sql(QUESTIONS["exposed_routes"]).project("route, advisory, line").fetchall() == [
            ("GET /preview", "GO-1", 25),
            ("POST /notes", "GO-1", 11),
            ("POST /notes", "GO-5", 18),
        ]


def test_the_command_finds_an_alias_and_says_what_it_could_not_see(shop):
    outcome = shop.run("advisories", "exposures", "cve-1")
    assert [line.split()[3] for line in outcome.out.splitlines()[2:]] == ["GO-1"]
    assert "no advisories are loaded for npm" in outcome.err
    assert "need in turn: shop/requirements.txt\n" in outcome.err
    assert "not read in full: shop/package-lock.json" in outcome.err


@pytest.mark.parametrize(("advisory", "cause"), [("CVE-9", "no loaded advisory"), ("PY-4", "was withdrawn")])
def test_an_advisory_that_cannot_match_is_an_error_and_not_an_empty_answer(shop, advisory, cause):
    outcome = shop.attempt("advisories", "exposures", advisory)
    assert (outcome.code, cause in outcome.err) == (2, True)


def pinned(version):
    return {"requirements.txt": f"flask=={version}\n", "a.py": "import flask\n"}


def test_what_is_not_built_is_not_shown_as_unexposed(space):
    space.commit(pinned("3.0"))
    space.commit(pinned("2.0"), repo="desk")
    space.run("source", "add", space.folder / "desk")
    space.run("advisories", "load", space.write({"flask.json": RECORDS["flask.json"]}, "osv"))
    outcome = space.attempt("advisories", "exposures")
    assert (outcome.code, "no build is current" in outcome.err) == (2, True)
    space.index()
    assert "no build to compare: desk;" in space.run("advisories", "exposures").err
    assert "no build to compare" not in space.run("advisories", "exposures", "--repo", "shop").err


def test_later_and_past_builds_are_compared_too(space):
    listed = "SELECT version, doubt FROM exposures"
    space.commit(pinned("3.0"), "2024-01-01T10:00:00Z")
    space.commit(pinned("2.0"), "2024-01-02T10:00:00Z")
    space.run("source", "add", space.repo, "--skip-blame")
    space.run("advisories", "load", space.write({"flask.json": RECORDS["flask.json"]}, "osv"))
    space.index()
    assert space.sql(listed) == [("2.0", None)]
    space.run("backfill", "--from", "2024-01-01", "--to", "2024-01-01")
    assert space.sql(listed, "--at", "2024-01-01") == []
    space.index(pinned("2.3"))
    assert space.sql(listed) == []
    assert space.sql(listed, "--at", "HEAD") == [("2.0", None)]
    space.run("gc")
    space.run("verify")
    (space.lake / "layers/comparisons/shop.json").unlink()  # as if the run had been killed before it compared
    assert space.sql(listed) == [("2.3", "not_compared")]


def test_a_rule_on_exposures_follows_a_load_and_fails_the_review_of_a_downgrade(space):
    space.commit(pinned("3.0"))
    space.commit(pinned("2.0"))
    space.index()
    rule = "SELECT advisory AS message FROM exposures WHERE doubt IS NULL"
    (space.lake / "codelake.toml").write_text(f'[rules.patched]\nsql = "{rule}"\n')
    space.run("advisories", "load", space.write({"flask.json": RECORDS["flask.json"]}, "osv"))
    assert space.sql("SELECT status, message FROM violations") == [("violated", "PY-2")]
    space.commit(pinned("3.1"))
    space.commit(pinned("2.1"))
    with contextlib.chdir(space.repo):
        assert space.attempt("review", "HEAD~1...HEAD", "--fail-on", "rules").code == 1


def test_an_old_go_module_a_fork_and_a_toolchain(space):
    module = GO_MOD.format("0.9.0").replace("go 1.22", "go 1.15\ntoolchain go1.22.1")
    fork = f"replace {MARKUP} => example.com/fork v9.0.0\n"
    space.index({"go.mod": module + fork, "main.go": SHOP["main.go"], "build.sbt": ""})
    space.run("advisories", "load", space.write(RECORDS, "osv"))
    listed = "SELECT advisory, name, doubt, evidence FROM exposures WHERE advisory IN ('GO-1', 'GO-5') ORDER BY ALL"
    assert space.sql(listed) == [("GO-1", "example.com/fork", "fork", "called"), ("GO-5", "stdlib", None, "called")]
    notes = space.run("advisories", "exposures").err
    assert "need in turn: shop/go.mod" in notes
    assert "not read: shop/build.sbt" in notes
