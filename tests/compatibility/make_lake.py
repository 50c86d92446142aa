"""`python -m tests.compatibility.make_lake` writes this release's lake as a fixture, under `lakes/<version>`.

A lake of a release that is out is never written again: it is what users have.
"""

import contextlib
import os
import shutil
import tempfile
from datetime import date
from importlib.metadata import version
from pathlib import Path
from unittest import mock

from tests.workspace import Workspace

LAKES = Path(__file__).with_name("lakes")
HOST = "git.example.test"
FIRST_DAY, LAST_DAY = "2024-01-01", "2024-01-02"

API = {
    "CODEOWNERS": "* @acme/orders\n",
    "pyproject.toml": '[project]\nname = "orders"\n',
    "app.py": """
        from fastapi import FastAPI

        from orders import total

        app = FastAPI()


        @app.get("/orders")
        def list_orders(cart):
            cart.clear()
            return total()
    """,
    "orders/__init__.py": "def total():\n    return 0\n",
}
API_EDIT = {
    "orders/__init__.py": 'def tax():\n    """The sales tax."""\n    return 1\n\n\ndef total():\n    return tax()\n'
}
WEB = {
    "package.json": '{"name": "web", "dependencies": {"next": "14"}}',
    "seed.py": "from orders import total\n\ntotal()\n",
    "app/orders/page.tsx": 'export default async function Orders() {\n  await fetch("/orders");\n  return <p />;\n}\n',
}
NOTES = {"billing.md": "# Billing\n\nThe billing service uses Redis.\nIt adds the sales tax in `orders.total`.\n"}
# Refs age from the day they were published, and these must outlive every release.
RETENTION = "\n[retention]\ndays = inf\ncommit_days = inf\nrun_days = inf\ngrace_minutes = 0\n"


def build(space):
    space.commit(API, f"{FIRST_DAY}T12:00:00+00:00", "api")
    space.commit(API_EDIT, f"{LAST_DAY}T12:00:00+00:00", "api")
    space.commit(WEB, f"{LAST_DAY}T12:00:00+00:00", "web")
    space.write(NOTES, "notes")
    for repo in ("api", "web"):
        space.run("source", "add", f"https://{HOST}/{repo}")
    space.run("backfill", "--from", FIRST_DAY, "--to", LAST_DAY)
    space.run("link", "shop", "api", "web")
    space.run("report")
    with (space.lake / "codelake.toml").open("a") as config:
        config.write(RETENTION + "\n[documents.folders.notes]\n")
    space.run("docs", "index")
    space.run("gc")  # so that the first day is only in the compacted past


def main():
    """No path of the machine gets into the lake: git reads the URLs from disk, and the notes' path stays relative."""
    with tempfile.TemporaryDirectory() as scratch:
        space = Workspace(Path(scratch))
        git = {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{scratch}/.insteadOf",
            "GIT_CONFIG_VALUE_0": f"https://{HOST}/",
        }
        with (
            contextlib.chdir(scratch),
            mock.patch.dict(os.environ, git),
            mock.patch("pipeline.documents.folders._absolute", lambda _, path: path),
            mock.patch("pipeline.indexing.today", lambda _: date.fromisoformat(LAST_DAY)),
        ):
            build(space)
        fixture = LAKES / version("codelake")
        shutil.rmtree(fixture, ignore_errors=True)
        local = shutil.ignore_patterns("cache", "work", "locks", "trusted", ".gitignore")
        shutil.copytree(space.lake, fixture, ignore=local)


if __name__ == "__main__":
    main()
