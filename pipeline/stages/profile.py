"""Every setting and version that changes what a build means, and their fingerprint."""

import hashlib
import os
import sys
from functools import cache
from pathlib import Path

from pipeline.identity import key
from pipeline.sources.trust import refuse_untrusted_settings
from pipeline.stages.draft import Draft, Job

# The distributions whose upgrade may change a row.
EXTRACTOR_LIBRARIES = (
    *("tree_sitter", "tree_sitter_language_pack", "tree_sitter_c_sharp", "tree_sitter_yaml"),
    *("charset_normalizer", "graphql_core", "inflection", "pyjson5", "pyyaml", "sqlglot", "tinycss2"),
)
GRAPH_LIBRARIES = ("codeowners", "inflection", "pystemmer", "sqlglot")

_ROOT = Path(__file__).parents[2]
_GRAPH_CODE = (
    "pipeline/resolve",
    "pipeline/dataflow",
    "pipeline/frameworks",
    "pipeline/derive",
    "pipeline/stages",
    "pipeline/lake/schema",
)
_GRAPH_FILES = tuple(
    f"pipeline/{name}.py" for name in ("bm25", "graph", "identity", "vocabulary", "words", "sources/imported_folders")
)


def _code_hash(folders: tuple[str, ...], files: tuple[str, ...] = ()) -> str:
    """The code itself is the version, so that no change can forget to invalidate what it outdates."""
    found = [file for folder in folders for file in (_ROOT / folder).rglob("*") if file.suffix in (".py", ".stub")]
    digest = hashlib.sha256()
    for file in sorted([*found, *(_ROOT / name for name in files)]):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


@cache
def _installed() -> list[str]:
    """Such as `pyyaml-6.0.2`. The names of the metadata folders give them far sooner than `importlib.metadata`."""
    names = (name for folder in sys.path if os.path.isdir(folder) for name in sorted(os.listdir(folder)))
    return [name.lower().removesuffix(".dist-info") for name in names if name.endswith(".dist-info")]


def _versions(libraries: tuple[str, ...]) -> list[str]:
    return [next((found for found in _installed() if found.startswith(f"{name}-")), name) for name in libraries]


@cache
def extractor_version() -> str:
    python = "{}.{}".format(*sys.version_info)  # its `ast`, `tomllib` and Unicode tables read files too
    return key(_code_hash(("extractors",)), python, *_versions(EXTRACTOR_LIBRARIES))[:12]


@cache
def pipeline_version() -> str:
    return key(_code_hash(_GRAPH_CODE, _GRAPH_FILES), *_versions(GRAPH_LIBRARIES))[:12]


def profile(job: Job) -> dict[str, str]:
    source = job.source
    return {
        "url": job.url,
        "subfolder": job.subfolder,  # the repository's CODEOWNERS names paths from its top
        "exclude": ",".join(source.exclude),
        "gitignore": str(source.gitignore).lower(),
        "edge_types": ",".join(sorted(source.edge_types)),
        "extractors": extractor_version(),
        "pipeline": pipeline_version(),
    }


def enrichment_profile(draft: Draft) -> dict[str, str]:
    """What the chosen paths of enrichment add, given the draft's files."""
    if not draft.job.source.is_enriched:
        return {}
    from pipeline.enrich import chosen_paths

    if draft.job.source.enrich or draft.job.source.full:
        refuse_untrusted_settings(draft.lake, (draft.job.folder, draft.job.git))
    settings = {"enrichment": _code_hash(("pipeline/enrich",))}
    for setting, path in chosen_paths(draft.job.source).items():
        settings |= {f"{setting}.{name}": value for name, value in path.profile(draft).items()}
    return settings


def fingerprint(settings: dict[str, str]) -> str:
    return key(*(f"{name}={value}" for name, value in sorted(settings.items())))
