"""Builds a lake of many repositories, each with a past.

Every repository is a real build of one small tree, with one more file that calls a library in another repository. Its
past is a copy, byte for byte, of the rows of a history that was really backfilled.
"""

import shutil
from pathlib import Path

from msgspec.structs import replace

from pipeline.indexing import index, plan_now
from pipeline.lake.config import Source
from pipeline.lake.gc.collect import collect_all
from pipeline.lake.history import History, read_history
from pipeline.lake.lake import Lake

LIBRARY = "library"


def name_of(number: int) -> str:
    return f"service{number}"


def url_of(repo: str) -> str:
    return f"https://example.test/{repo}"


def folder_of(scratch: Path, repo: str) -> Path:
    return scratch / ("library" if repo == LIBRARY else "service")


def edit(scratch: Path, repo: str, turn: str) -> None:
    """Give the repository a state that it has not had."""
    text = (
        f"def shared():\n    pass\n\n\ndef shared_{turn}():\n    shared()\n"
        if repo == LIBRARY
        else f"from common_code import shared\n\n\ndef {repo}_entry():\n    shared()\n\n\n"
        f"def turn_{turn}():\n    {repo}_entry()\n"
    )
    (folder_of(scratch, repo) / ("common_code/__init__.py" if repo == LIBRARY else "entry.py")).write_text(text)


def build_today(lake: Lake, tree: Path, scratch: Path, count: int) -> None:
    shutil.copytree(tree, folder_of(scratch, name_of(1)), symlinks=True, ignore=shutil.ignore_patterns(".git"))
    (folder_of(scratch, LIBRARY) / "common_code").mkdir(parents=True)
    (folder_of(scratch, LIBRARY) / "pyproject.toml").write_text('[project]\nname = "common-code"\n')
    for repo in (LIBRARY, *map(name_of, range(1, count))):
        _publish(lake, scratch, repo, "first")


def add_past(lake: Lake, scratch: Path, repos: list[str], past: History) -> None:
    """Give each repository the past, and then build today again, so that it follows that past."""
    for repo in repos:
        keys = {
            key: key.replace(f"repo={past.repo}/", f"repo={repo}/") for own in past.pack.files.values() for key in own
        }
        for key, copy in keys.items():
            lake.store.put(copy, past.lake.store.get(key) or b"", durable=False)
        pack = replace(
            past.pack,
            files={table: [keys[key] for key in own] for table, own in past.pack.files.items()},
            settled={keys[key]: span for key, span in past.pack.settled.items()},
            refs={name: replace(ref, repo=repo) for name, ref in past.pack.refs.items()},
        )
        read_history(lake, repo).publish_pack(pack)
        _publish(lake, scratch, repo, "aged")
    collect_all(lake)


def _publish(lake: Lake, scratch: Path, repo: str, turn: str) -> None:
    edit(scratch, repo, turn)
    source = Source(location=str(folder_of(scratch, repo)), url=url_of(repo), blame=False)
    index(lake, replace(plan_now(lake, repo, source), workers=1))
