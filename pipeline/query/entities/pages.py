"""Writes a folder with one Markdown page for each entity."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from extractors.text import NotSourceError, decode
from pipeline.entities.page_checksum import is_unedited, with_checksum
from pipeline.errors import UsageError
from pipeline.lake.connection import Connection
from pipeline.lake.folder import replace_file
from pipeline.query.entities.lookup import in_code, list_entities, mentions
from pipeline.query.markdown import code, table

_LISTED = 50
_Row = dict[str, Any]


class Written(NamedTuple):
    pages: int
    removed: int  # pages of entities that are gone
    kept: list[Path]  # files that a person wrote or edited, and that were therefore not replaced


def write_pages(connection: Connection, folder: Path) -> Written:
    """Only a page that is still as it was generated is ever replaced or removed."""
    pages = dict(_pages(connection))
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file: name a folder for the pages")
    folder.mkdir(parents=True, exist_ok=True)
    present = {file: _generated_text(file) for file in folder.iterdir() if file.suffix.lower() == ".md"}
    by_people = {file.name.lower(): file for file, text in present.items() if text is None}
    stale = [file for file, text in present.items() if text is not None and file.name not in pages]
    for file in stale:
        file.unlink()
    for name, text in pages.items():
        if name not in by_people and present.get(folder / name) != text:
            replace_file(folder / name, text.encode(), durable=False)
    kept = [by_people[name] for name in sorted(pages.keys() & by_people.keys())]
    return Written(len(pages) - len(kept), len(stale), kept)


def _generated_text(file: Path) -> str | None:
    try:
        text = decode(file.read_bytes()) if file.is_file() and not file.is_symlink() else ""
    except NotSourceError:
        return None
    return text if is_unedited(text) else None


def _pages(connection: Connection) -> Iterator[tuple[str, str]]:
    entities = {row["entity_id"]: row for row in list_entities(connection).records()}
    slugs = {key: "-".join(re.findall(r"[^\W_]+", row["name"].lower()))[:60] for key, row in entities.items()}
    uses = Counter(slugs.values())
    files = {key: f"{slug}.md" if uses[slug] == 1 and slug else f"{slug}_{key[:8]}.md" for key, slug in slugs.items()}
    links = {key: f"[{code(row['name'])}]({files[key]})" for key, row in entities.items()}
    sections = defaultdict[str, dict[str, list[list[str]]]](lambda: defaultdict(list))
    for row in connection.query("FROM entity_relations").records():
        cells = [links[row["source_id"]], row["relation"], links[row["target_id"]], code(row["sentence"]), _place(row)]
        for end in ("source_id", "target_id"):
            sections[row[end]]["Relations"].append(cells)
    for row in in_code(connection, None, _LISTED).records():
        where = code(f"{row['repo']}: {row['path']}:{row['line']}")
        sections[row["entity_id"]]["Code"].append([code(row["source"]), row["relation"], code(row["target"]), where])
    for row in mentions(connection, None, _LISTED).records():
        sections[row["entity_id"]]["Mentions"].append([code(row["sentence"]), _place(row)])
    for key, entity in entities.items():
        yield files[key], with_checksum("\n".join(_page(entity, sections[key])))


def _page(entity: _Row, sections: Mapping[str, list[list[str]]]) -> Iterator[str]:
    also = f" Also called {', '.join(map(code, entity['aliases']))}." if entity["aliases"] else ""
    yield from (
        f"# {code(entity['name'])}",
        "",
        f"Kind: {entity['kind']}. Mentions: {entity['mention_count']}.{also}",
        "",
    )
    columns = {
        "Relations": ("source", "relation", "target", "sentence", "place"),
        "Code": ("source", "relation", "target", "place"),
        "Mentions": ("sentence", "place"),
    }
    for title, rows in sections.items():
        yield from (f"## {title}", "", *table(columns[title], rows))


def _place(row: _Row) -> str:
    return code(f"{row['path']}, {row['place']}")
