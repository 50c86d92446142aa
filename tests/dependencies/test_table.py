"""The view `dependencies`, its history and the SBOM, through the command line."""

import json

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator

from tests.compatibility.make_lake import LAKES
from tests.compatibility.surface import open_copy
from tests.dependencies.trees import FIXTURES, read, tree
from tests.workspace import Workspace

FILES = {f"{name}/{path}": text for name in FIXTURES for path, text in tree(name).items()} | {
    "app.py": "import flask\n",
    "broken/yarn.lock": "<<<<<<< HEAD\n",
    "computed/build.gradle": "dependencies { api Libs.json }",
    "large/package-lock.json": '{"packages": {"node_modules/big": {"version": "1.0.0"}}}' + " " * 5 * 2**20,
}
HISTORY = "SELECT name, version, valid_from, valid_to FROM dependencies_history WHERE path = 'requirements.txt'"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("dependencies"))
    space.commit({"app.py": "x = 1\n", "requirements.txt": "flask==2.0\nsix==1.16\n"}, "2024-03-01T12:00:00+00:00")
    space.commit({"app.py": "x = 2\n"}, "2024-03-02T12:00:00+00:00")
    space.commit({"requirements.txt": "flask==3.0\n"}, "2024-03-03T12:00:00+00:00")
    space.run("source", "add", space.repo, "--skip-blame")
    space.run("backfill", "--from", "2024-03-01", "--to", "2024-03-03")
    space.index(FILES, "--skip-blame")
    return space


def components(space, *flags):
    sbom = json.loads(space.run("export", "--format", "cyclonedx", *flags).out)
    return {component["purl"]: component for component in sbom["components"]}


def test_the_view_has_each_row_once(shop):
    expected = read({path: text for path, text in FILES.items() if path != "app.py"})[0]
    stored = shop.sql(f"SELECT {', '.join(expected[0]._fields)} FROM dependencies WHERE path <> 'requirements.txt'")
    assert sorted(stored, key=str) == sorted(map(tuple, expected), key=str)
    assert shop.sql("SELECT version FROM dependencies WHERE name = 'big'") == [("1.0.0",)]


def test_files_give_the_reasons(shop):
    assert shop.sql("SELECT path, status, language FROM files WHERE status <> 'indexed' ORDER BY path") == [
        ("broken/yarn.lock", "failed", "lockfile"),
        ("computed/build.gradle", "partial", "java"),
    ]


def test_lock_files_are_neither_nodes_nor_unread_source(shop):
    assert shop.sql("SELECT path FROM nodes SEMI JOIN (FROM files WHERE language = 'lockfile') USING (path)") == []
    assert shop.sql("SELECT unread_source FROM coverage") == [(0,)]


def test_history(shop):
    assert sorted(shop.sql(HISTORY)) == [
        ("flask", "2.0", "2024-03-01", "2024-03-03"),
        ("flask", "3.0", "2024-03-03", None),
        ("six", "1.16", "2024-03-01", "2024-03-03"),
    ]


def test_the_sbom_is_valid_and_repeatable(shop):
    outcome = shop.run("export", "--format", "cyclonedx")
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(outcome.out) is None
    assert outcome.out == shop.run("export", "--format", "cyclonedx").out
    assert "not read in full: broken/yarn.lock, computed/build.gradle" in outcome.err
    assert json.loads(outcome.out)["compositions"][0]["aggregate"] == "incomplete"


def test_the_sbom_lists_each_installed_package_once(shop):
    sbom = json.loads(shop.run("export", "--format", "cyclonedx", "--under", "composer").out)
    assert [(one["group"], one["name"], one["version"], one["scope"]) for one in sbom["components"]] == [
        ("kit", "core", "dev-main", "required"),
        ("kit", "log", "v3.5.0", "required"),
        ("kit", "test", "10.5.0", "excluded"),
    ]
    assert sbom["dependencies"][0]["dependsOn"] == ["pkg:composer/kit/log@v3.5.0", "pkg:composer/kit/test@10.5.0"]
    assert sbom["components"][1]["evidence"]["occurrences"] == [
        {"location": "composer/composer.json"},
        {"location": "composer/composer.lock"},
    ]


def test_the_sbom_leaves_out_constraints_folders_and_on_request_dev_packages(shop):
    names = {one["name"] for one in components(shop, "--under", "cargo", "--no-tests").values()}
    assert names == {"cc", "libc", "rand", "serde"}


def test_the_sbom_of_a_past_day(shop):
    assert list(components(shop, "--at", "2024-03-02")) == ["pkg:pypi/flask@2.0", "pkg:pypi/six@1.16"]


def test_an_old_lake_has_no_rows_and_gives_no_empty_sbom(tmp_path):
    old = open_copy(LAKES / "0.1.0", tmp_path)
    assert old.sql("FROM dependencies") == []
    assert "describes one repository" in old.attempt("export", "--format", "cyclonedx").err
    assert "index it again" in old.attempt("export", "--format", "cyclonedx", "--repo", "api").err


def test_included_requirements_are_read_whatever_their_names(space):
    space.index(
        {
            "a.py": "",
            "requirements.txt": "-r deps/web.txt\n-c constraints.txt\njinja2\n",
            "deps/web.txt": "--requirement=../pins.txt\nflask==1.0\n",
            "pins.txt": "-r deps/web.txt\npyyaml==5.3\n",
            "notes.txt": "idea==1.0\n",
            "constraints.txt": "Jinja2==2.9\n",
        }
    )
    declared = "SELECT path, name, resolved_version FROM dependencies WHERE role = 'declared' ORDER BY ALL"
    expected = [("deps/web.txt", "flask", "1.0"), ("pins.txt", "pyyaml", "5.3"), ("requirements.txt", "jinja2", "2.9")]
    assert space.sql(declared) == expected
