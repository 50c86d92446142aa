"""Every setting and version that changes what a build means, and their fingerprint."""

import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from pipeline.identity import key
from pipeline.lake.config import Source
from pipeline.stages.draft import Draft

_ROOT = Path(__file__).parents[2]
_GRAPH_CODE = ("pipeline/resolve", "pipeline/overlays", "pipeline/derive", "pipeline/stages", "pipeline/lake/schema")
_GRAPH_FILES = tuple(f"pipeline/{name}.py" for name in ("bm25", "graph", "identity", "vocabulary", "words"))


def _code_hash(folders: tuple[str, ...], files: tuple[str, ...] = ()) -> str:
    """The code itself is the version, so that no change can forget to invalidate what it outdates."""
    found = [file for folder in folders for file in (_ROOT / folder).rglob("*") if file.suffix in (".py", ".stub")]
    digest = hashlib.sha256()
    for file in sorted([*found, *(_ROOT / name for name in files)]):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


@cache
def extractor_version() -> str:
    grammars = find_spec("tree_sitter_language_pack")
    assert grammars and grammars.origin
    # The names of their metadata folders give the parsers' versions far sooner than `importlib.metadata`.
    parsers = sorted(folder.name for folder in Path(grammars.origin).parents[1].glob("tree_sitter*.dist-info"))
    return key(_code_hash(("extractors",)), *parsers)[:12]


def profile(source: Source, url: str) -> dict[str, str]:
    return {
        "url": url,
        "exclude": ",".join(source.exclude),
        "gitignore": str(source.gitignore).lower(),
        "edge_types": ",".join(sorted(source.edge_types)),
        "extractors": extractor_version(),
        "pipeline": _pipeline_version(),
    }


def enrichment_profile(draft: Draft) -> dict[str, str]:
    """What the chosen paths of enrichment add, given the draft's files."""
    if not draft.job.source.is_enriched:
        return {}
    from pipeline.enrich import chosen_paths

    settings = {"enrichment": _code_hash(("pipeline/enrich",))}
    for setting, path in chosen_paths(draft.job.source).items():
        settings |= {f"{setting}.{name}": value for name, value in path.profile(draft).items()}
    return settings


@cache
def _pipeline_version() -> str:
    return _code_hash(_GRAPH_CODE, _GRAPH_FILES)


def fingerprint(settings: dict[str, str]) -> str:
    return key(*(f"{name}={value}" for name, value in sorted(settings.items())))
