"""`codelake entities list`, `show` and `pages`, and `codelake ask`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from pipeline.cli.options import DEFAULT_LAKE, Format, FormatOption, LakeOption, LimitOption, connect
from pipeline.cli.output import note, show
from pipeline.display import printable
from pipeline.entities import INSTALL, is_installed
from pipeline.entities.words import Kind

if TYPE_CHECKING:
    from pipeline.lake.lake import Lake

Depth = Annotated[int, Option("--depth", min=1, max=100, help="The most relations to follow in a row.")]

_FEW = 5


def update_entities(lake: "Lake") -> None:
    """Bring the entities up to date after a command has changed the documents."""
    if is_installed():
        from pipeline.cli.reporting import ProgressLine
        from pipeline.entities.layer import index_entities

        rows = index_entities(lake, ProgressLine("finding names in", "sentences"))
        note(f"entities: {rows['entities']:,}, with {rows['entity_relations']:,} relations")


def list_all(
    kind: Annotated[Kind | None, Option("--kind", case_sensitive=False, help="Only entities of this kind.")] = None,
    limit: Annotated[int | None, Option("--limit", min=1, help="The most rows to print.")] = None,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """List the entities, the best connected first."""
    from pipeline.query.entities.lookup import list_entities

    show(list_entities(connect(lake), kind and kind.value, limit), style)


def show_one(
    name: Annotated[str, Argument(help="Any of the entity's names, or its id.")],
    depth: Depth = 1,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Show an entity's relations. Each comes with the sentence and the place that state it."""
    from pipeline.query.entities.lookup import find_entity, in_code, mentions, neighbourhood

    connection = connect(lake)
    entity = find_entity(connection, name)
    related = neighbourhood(connection, [entity.entity_id], depth)
    if style != Format.TABLE:
        show(related, style)
        return
    also = f"; also {', '.join(entity.aliases)}" if entity.aliases else ""
    print(printable(f"{entity.name} ({entity.kind}{also})"))
    _draw("Relations", ({**row, "evidence": row["sentence"]} for row in related.records()))
    facts = in_code(connection, [entity.entity_id], _FEW).records()
    _draw(f"Code, up to {_FEW} of a kind", ({**row, "place": f"line {row['line']}"} for row in facts))
    if not related.rows:
        quotes = mentions(connection, [entity.entity_id], _FEW).records()
        _draw(f"Mentions, up to {_FEW}", ({**row, "evidence": row["sentence"]} for row in quotes))


def pages(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to write the pages to.")],
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Write a Markdown page for each entity. A page that a person wrote or edited stays as it is."""
    from pipeline.query.entities.pages import write_pages

    written = write_pages(connect(lake), folder)
    for file in written.kept:
        note(f"kept: {file}, which a person wrote or edited")
    note(f"pages in {folder}: {written.pages:,}; removed, as their entities are gone: {written.removed:,}")


def ask(
    question: Annotated[str, Argument(help="Such as: what depends on the session token system?")],
    depth: Depth = 2,
    limit: LimitOption = 10,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Quote what the documents say about a question.

    It lists the relations of the entities that the question names, and then matching passages.
    """
    from pipeline.documents import require_extra
    from pipeline.query.entities.ask import ask
    from pipeline.query.entities.lookup import has_entities

    require_extra()
    connection = connect(lake)
    evidence = ask(connection, question, depth, limit)
    if style == Format.TABLE:
        rows = evidence.result.records()
        about = ", ".join(entity.name for entity in evidence.entities)
        for title, origin in ((f"Relations around {about}", "graph"), ("Code", "code"), ("Passages", "text")):
            _draw(title, (row for row in rows if row["found_by"].startswith(origin)))
    else:
        show(evidence.result, style)
    if not has_entities(connection):
        first = "" if is_installed() else f"{INSTALL}, and "
        note(f"these are passages only; for relations, {first}run `codelake docs index`")
    elif not evidence.entities:
        note("the question names no known entity, so these are passages only")
    if evidence.left_out:
        note(f"relations left out: {evidence.left_out:,}; raise --limit")


def _draw(title: str, rows: Iterable[dict[str, Any]]) -> None:
    for index, row in enumerate(rows):
        if index == 0:
            print(f"\n{printable(title)}")
        where = f"{row['path']}, {row['place']}"
        if row.get("relation"):
            further = f" (depth {row['depth']})" if row.get("depth", 1) > 1 else ""
            where = f"{row['source']} -{row['relation']}-> {row['target']}{further}  [{where}]"
        print(printable(f"  {where}"))
        if row.get("evidence"):
            print(printable(f"      {row['evidence']}"))
