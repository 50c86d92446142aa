"""`codelake docs add`, `remove`, `dirs`, `index`, `prune` and `search`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from pipeline.cli.commands.entities import update_entities
from pipeline.cli.options import DEFAULT_LAKE, Format, FormatOption, LakeOption, LimitOption
from pipeline.cli.output import note, show
from pipeline.display import printable
from pipeline.documents import require_extra
from pipeline.errors import InputError, UsageError

if TYPE_CHECKING:
    from pipeline.documents.indexing import Account
    from pipeline.lake.lake import Lake

_LISTED = 20
_FIRST_STEP = "run `codelake docs add FOLDER`"

GlobOption = Annotated[
    list[str] | None, Option("--glob", metavar="PATTERN", help="Only paths that match, as in .gitignore; repeatable.")
]
ExtOption = Annotated[list[str] | None, Option("--ext", metavar="md,pdf", help="Only these extensions; repeatable.")]
SinceOption = Annotated[str | None, Option("--since", metavar="7d|12h|DATE", help="Only files changed since then.")]


def _open(lake: Path) -> "Lake":
    from pipeline.lake.bucket.url import bucket_url
    from pipeline.lake.lake import Lake

    require_extra()
    if not bucket_url(lake) and not lake.expanduser().exists():
        raise InputError(f"no lake at {lake.resolve()}: {_FIRST_STEP}, or name one with --lake")
    return Lake.open(lake)


def add(
    folders: Annotated[list[Path], Argument(metavar="FOLDER...", help="Folders of documents.")],
    glob: GlobOption = None,
    ext: ExtOption = None,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Add folders of documents to the lake. `docs index` and the nightly run read them."""
    from pipeline.documents.folders import add_folder, watchable
    from pipeline.lake.lake import Lake
    from pipeline.sources.trust import trust_if_harmless

    require_extra()
    paths = [watchable(folder) for folder in folders]
    opened = Lake.open(lake, create=True)
    trust_if_harmless(opened)
    for path in paths:
        add_folder(opened, path, glob or (), ext or ())
        note(f"watching {path}; `codelake docs index` reads it")


def remove(folder: Annotated[Path, Argument(help="A watched folder.")], lake: LakeOption = DEFAULT_LAKE) -> None:
    """Stop watching a folder, and drop its documents from the index. Its files stay."""
    opened = _open(lake)
    from pipeline.documents.indexing import remove_folder

    path, dropped = remove_folder(opened, folder)
    note(f"no longer watching {path}; documents dropped: {len(dropped):,}")
    update_entities(opened)


def dirs(style: FormatOption = Format.TABLE, lake: LakeOption = DEFAULT_LAKE) -> None:
    """Show the watched folders."""
    from pipeline.query.documents import watched_folders

    show(watched_folders(_open(lake)), style)


def index(
    glob: GlobOption = None,
    ext: ExtOption = None,
    since: SinceOption = None,
    chunk_size: Annotated[
        int | None, Option(help="The most tokens in a chunk; at first 512. Saved for later runs.")
    ] = None,
    chunk_overlap: Annotated[
        int | None, Option(help="The tokens that neighbouring chunks share; at first 50. Saved for later runs.")
    ] = None,
    model: Annotated[
        str | None,
        Option(
            metavar="NAME|FOLDER", help="An ONNX embedding model on Hugging Face or in a folder. Saved for later runs."
        ),
    ] = None,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Index what is new or changed in the watched folders. The filters apply only to new files."""
    opened = _open(lake)
    from pipeline.cli.reporting import ProgressLine
    from pipeline.documents.folders import change_settings, watched
    from pipeline.documents.indexing import index_documents
    from pipeline.documents.selection import Selection

    newcomers = Selection.of(glob or (), ext or (), since)
    if not watched(opened):
        raise UsageError(f"no folder is watched: {_FIRST_STEP}")
    change_settings(opened, model=model, chunk_size=chunk_size, chunk_overlap=chunk_overlap)
    _report(opened, index_documents(opened, newcomers, ProgressLine("embedding", "windows")))
    update_entities(opened)


def _report(lake: "Lake", account: "Account") -> None:
    from pipeline.lake.connection import Connection
    from pipeline.query.documents import duplicates

    for folder in account.missing_folders:
        note(f"missing: {folder}; its documents stay until `codelake docs prune`")
    problems = [f"{entry.status}: {entry.path}: {entry.reason}" for entry in account.entries if entry.is_problem]
    _list(problems, "documents")
    _list([f"duplicate text in: {', '.join(paths)}" for paths in duplicates(Connection(lake))], "document_duplicates")
    statuses = Counter(entry.status for entry in account.entries)
    files = ", ".join(f"{statuses[status]:,} {status}" for status in ("indexed", "skipped", "failed"))
    note(f"documents: {files} (the view `documents` gives each reason)")
    note(f"this run: {account.read:,} read, {account.removed:,} removed, {account.embedded:,} windows embedded")


def _list(lines: list[str], view: str) -> None:
    for line in lines[:_LISTED]:
        note(line)
    if len(lines) > _LISTED:
        note(f'and {len(lines) - _LISTED:,} more: codelake sql "FROM {view}"')


def prune(
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what would be dropped.")] = False,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Drop the documents whose files are gone. This includes those in folders that are missing."""
    opened = _open(lake)
    from pipeline.documents.indexing import prune_documents

    dropped = prune_documents(opened, dry_run=dry_run)
    for path in dropped:
        print(printable(path))
    note(f"documents {'that would be ' * dry_run}dropped: {len(dropped):,}")
    if dropped and not dry_run:
        update_entities(opened)


def search(
    text: Annotated[str, Argument(help="A question, or words.")],
    dense: Annotated[bool, Option("--dense", help="Rank by meaning (the default).")] = False,
    bm25: Annotated[bool, Option("--bm25", help="Rank by the words themselves; needs no model.")] = False,
    hybrid: Annotated[bool, Option("--hybrid", help="Combine both rankings.")] = False,
    glob: GlobOption = None,
    ext: ExtOption = None,
    since: SinceOption = None,
    limit: LimitOption = 10,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Find the passages that best match a question."""
    from pipeline.documents.selection import Selection
    from pipeline.lake.connection import Connection
    from pipeline.query.documents import search_documents

    if dense + bm25 + hybrid > 1:
        raise UsageError("choose one of --dense, --bm25 and --hybrid")
    among = Selection.of(glob or (), ext or (), since)
    found = search_documents(
        Connection(_open(lake)), text, limit, "bm25" if bm25 else "hybrid" if hybrid else "dense", among
    )
    if style != Format.TABLE:
        show(found, style)
        return
    for row in found.records():
        print(printable(f"{row['path']}, {row['place']}  ({row['score']:.3g})"), printable(row["snippet"]), sep="\n  ")
    if not found.rows:
        note("nothing matches")
