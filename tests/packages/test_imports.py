"""External names are joined to packages, and the cookbook's questions about them get the right rows."""

import json

import pytest

from tests.cookbook import QUESTIONS, plain_duckdb
from tests.workspace import Workspace

WEB = {"name": "web", "dependencies": {"lodash": "^4", "chalk": "^5", "admin": "*"}}
ADMIN = {"name": "admin", "dependencies": {"ms": "^2", "vue": "^3"}}


def lock(**versions):
    packages = {f"node_modules/{name}": {"version": version} for name, version in versions.items()}
    return json.dumps({"lockfileVersion": 3, "packages": {"": {}, "web": WEB, "admin": ADMIN, **packages}})


def requirements(yaml):
    return {"api/requirements/base.txt": f"PyYAML=={yaml}\nacme-money==1.4.0\nleftover==1.0\n"}


SHOP = {
    "api/main.py": "import json\nimport requests\nimport yaml\nimport acme_money\nyaml.safe_load(acme_money.cents())\n",
    "package.json": '{"workspaces": ["web", "admin"], "dependencies": {}}',
    "package-lock.json": lock(lodash="4.17.21", ms="2.1.3", chalk="5.0.0"),
    "web/package.json": json.dumps(WEB),
    "web/index.js": "import fs from 'fs'\nimport {map} from 'lodash/fp'\nimport ms from 'ms'\nimport 'admin'\nmap()",
    "admin/package.json": json.dumps(ADMIN),
    "admin/index.js": "import ms from 'ms'\nimport pad from 'left-pad'\nimport './logo.svg'\n",
    "admin/logo.svg": "",
    "admin/page.mdx": "import { h } from 'vue'\n",
}
MONEY = {
    "pyproject.toml": '[project]\nname = "acme-money"\nversion = "2.0.0"\ndependencies = ["pyyaml==5.4"]\n',
    "acme_money/__init__.py": "import yaml\n\ndef cents(): ...\n",
}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("imports"))
    space.commit(SHOP | requirements("5.4"), "2024-01-01T10:00:00Z")
    space.commit(requirements("6.0.1"), "2024-01-02T10:00:00Z")
    space.run("source", "add", space.repo, "--skip-blame")
    space.run("backfill", "--from", "2024-01-01", "--to", "2024-01-02")
    space.index()
    space.index(MONEY, repo="money")
    with plain_duckdb(space.lake) as db:
        yield db


def test_each_use_has_its_package_and_version(db):
    uses = "SELECT path, symbol, name, version, basis FROM package_uses WHERE edge_type = 'calls' ORDER BY ALL"
    assert db.sql(uses).fetchall() == [
        ("api/main.py", "acme_money.cents", "acme-money", "1.4.0", "exact"),
        ("api/main.py", "yaml.safe_load", "pyyaml", "6.0.1", "known"),
        ("web/index.js", "lodash/fp.map", "lodash", "4.17.21", "exact"),
    ]


def test_declared_but_never_imported(db):
    assert db.sql(QUESTIONS["unimported_packages"]).project("path, name, doubt").fetchall() == [
        ("api/requirements/base.txt", "leftover", None),
        ("web/package.json", "chalk", None),
        ("admin/package.json", "vue", "unread_source"),
    ]
    assert db.sql("SELECT is_imported FROM dependency_usage WHERE name = 'vue'").fetchall() == [(None,)]


def test_imported_but_not_declared(db):
    """Another member of the workspace declares `ms`, which does not declare it for `web`."""
    assert db.sql(QUESTIONS["undeclared_imports"]).project("package, status, path, line").fetchall() == [
        ("left-pad", "undeclared", "admin/index.js", 2),
        ("requests", "undeclared", "api/main.py", 2),
        ("ms", "indirect", "web/index.js", 3),
    ]


def test_version_drift(db):
    assert db.sql(QUESTIONS["version_drift"]).project("name, version, repos").fetchall() == [
        ("pyyaml", "5.4", ["money"]),
        ("pyyaml", "6.0.1", ["shop"]),
    ]


def test_upgrades(db):
    upgrades = db.sql(QUESTIONS["package_upgrades"]).filter("repo = 'shop' AND name = 'pyyaml'")
    assert upgrades.project("version, since::VARCHAR, until::VARCHAR").fetchall() == [
        ("5.4", "2024-01-01", "2024-01-02"),
        ("6.0.1", "2024-01-02", None),
    ]


def test_a_link_shows_the_version_that_its_user_pins(db):
    assert db.sql(QUESTIONS["pinned_providers"]).fetchall() == [("money", "acme-money", "1.4.0", "==1.4.0", "shop", 1)]


def test_python_requirements_that_lie_elsewhere_and_two_providers_of_one_module(space):
    requirements = "pyyaml==5.3\npsycopg2\npsycopg2-binary\n"
    space.index({"deploy/requirements.txt": requirements, "deploy/conf.py": "", "app/m.py": "import psycopg2, yaml\n"})
    usage = space.sql("SELECT name, is_imported FROM dependency_usage ORDER BY ALL")
    assert usage == [("psycopg2", True), ("psycopg2-binary", True), ("pyyaml", True)]
