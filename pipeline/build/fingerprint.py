"""Fingerprints everything but the files that decides a build's rows: settings, libraries and codelake's own code."""

import hashlib
import os
import sys
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.identity import code_key, key
from pipeline.lake.config import join_patterns

if TYPE_CHECKING:
    from pipeline.build.draft import Job
    from pipeline.lake.cache import Cache

# The distributions whose upgrade may change a row.
EXTRACTOR_LIBRARIES = (
    *("tree_sitter", "tree_sitter_language_pack", "tree_sitter_c_sharp", "tree_sitter_yaml"),
    *("charset_normalizer", "graphql_core", "inflection", "pyjson5", "pyyaml", "sqlglot", "tinycss2"),
    *("packageurl_python", "packaging"),
)
GRAPH_LIBRARIES = ("codeowners", "inflection", "pystemmer", "sqlglot")

_ROOT = Path(__file__).parents[2]
# The parts of `pipeline/` that cannot change a build's rows. All else is hashed, so a new package counts by default.
# `enrich` is hashed separately, and only for the builds that use it. `advisories` is hashed for its own layer.
NOT_IN_FINGERPRINT = frozenset(
    {"analysis", "cli", "documents", "enrich", "entities", "lake", "mcp", "projects", "query", "review", "web"}
    | {"api.py", "backfill.py", "backfill_progress.py", "purging.py", "source_list.py", "watching.py"}
    | {"addresses.py", "advisories", "alerts", "health.py", "nights.py", "rules", "source_sync", "toml_tables.py"}
)
# Of `lake`, only these say what a row holds. The rest decides where rows are stored.
LAKE_IN_FINGERPRINT = frozenset({"commit_log", "schema", "table.py", "frames.py"})

_code_keys: dict[str, str] = {}  # by the hash of the files' exact bytes


def code_files(package: str, skip: Collection[str] = ()) -> list[str]:
    """The source and data files of a package, without its entries that are named in `skip`."""
    files = []
    for entry in sorted(os.scandir(_ROOT / package), key=lambda entry: entry.name):
        if entry.name not in skip and not entry.name.startswith((".", "__pycache__")):
            files += code_files(f"{package}/{entry.name}") if entry.is_dir() else [entry.path]
    return files


def pipeline_files() -> list[str]:
    """The files of `pipeline/` that may change a build's rows."""
    storage = set(os.listdir(_ROOT / "pipeline/lake")) - LAKE_IN_FINGERPRINT
    return code_files("pipeline", NOT_IN_FINGERPRINT) + code_files("pipeline/lake", storage)


def code_hash(package: str) -> str:
    """Hash a package's code. It serves as the version, so nobody has to remember to raise a number."""
    return _hash_of(code_files(package))


def _hash_of(paths: list[str]) -> str:
    files, digest, start = [], hashlib.sha256(), len(str(_ROOT))
    for path in paths:
        with open(path, "rb", buffering=0) as file:
            name, data = path[start:], file.read()
        files.append((name, data))
        digest.update(f"{name}\0{len(data)}\0".encode() + data)
    if (exact := digest.hexdigest()) not in _code_keys:
        _code_keys[exact] = code_key(files)[:12]
    return _code_keys[exact]


def load_versions(stored: "Cache") -> None:
    """Compute both versions with the help of a lake's cache, which saves normalising code that has not changed."""
    known = stored.get("keys", dict[str, str]) or {}
    _code_keys.update(known)
    extractor_version()
    pipeline_version()
    if not _code_keys.keys() <= known.keys():
        stored.put("keys", _code_keys)


@cache
def _installed() -> list[str]:
    """The installed distributions, such as `pyyaml-6.0.2`. Listing folders is much faster than `importlib.metadata`."""
    names = (name for folder in sys.path if os.path.isdir(folder) for name in sorted(os.listdir(folder)))
    return [name.lower().removesuffix(".dist-info") for name in names if name.endswith(".dist-info")]


def _versions(libraries: tuple[str, ...]) -> list[str]:
    return [next((found for found in _installed() if found.startswith(f"{name}-")), name) for name in libraries]


@cache
def extractor_version() -> str:
    python = "{}.{}".format(*sys.version_info)  # its `ast`, `tomllib` and Unicode tables read files too
    return key(code_hash("extractors"), python, *_versions(EXTRACTOR_LIBRARIES))[:12]


@cache
def pipeline_version() -> str:
    return key(_hash_of(pipeline_files()), *_versions(GRAPH_LIBRARIES))[:12]


def profile(job: "Job") -> dict[str, str]:
    """The settings and versions that a build records, and that its fingerprint is a hash of."""
    source = job.source
    return {
        "url": job.url,
        "subfolder": job.subfolder,  # the repository's CODEOWNERS names paths from its top
        "exclude": join_patterns(source.exclude),
        "gitignore": str(source.gitignore).lower(),
        "edge_types": ",".join(sorted(source.edge_types)),
        "extractors": extractor_version(),
        "pipeline": pipeline_version(),
    }


def fingerprint(settings: dict[str, str]) -> str:
    return key(*(f"{name}={value}" for name, value in sorted(settings.items())))
