"""Resolves the references in files that are not programs, such as Compose files, Terraform and CI workflows.

These refer to each other by keys. A definition *offers* a key, as a Compose service offers its name. A *link* asks for
a key, as `depends_on` does. Each link that matches an offer becomes an edge.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import polars as pl

from extractors.facts import Facts, Flag, Key, Link
from extractors.infra.layouts.settled import Settled
from extractors.paths import folders_above, nearest
from extractors.registry import OUTLINE_TIER
from extractors.traversal import reachable
from pipeline.graph import UNRESOLVED, Addition, as_definitions, as_edges, conform, node_id
from pipeline.identity import Identity, shared_identity

Offered = tuple[str, Identity]  # the path that offers it
_Lookup = tuple[str, str, str]  # space, place from the root, name

_IDENTITY = ("package", "symbol", "kind")
_TEST_FOLDERS = r"(^|/)(tests?|testdata|fixtures|__tests__)/"
_DEFINITION_COLUMNS = {
    **dict.fromkeys((*_IDENTITY, "name", "language", "path", "signature", "doc", "body_hash"), pl.String),
    **dict.fromkeys(("start_line", "end_line"), pl.Int32),
    **dict.fromkeys(("parent_symbol", "parent_kind", "visibility"), pl.String),
    "is_test": pl.Boolean,
}


def resolve_links(
    outlines: Mapping[str, Facts], languages: Mapping[str, str], code: pl.DataFrame, settled: Settled
) -> Addition:
    """`outlines` are the facts of those files. `code` has the programs' definitions, which links can point to as well.

    For a link in `settled`, the format's own rules have chosen the targets already, so its keys are not looked up.
    """
    if not outlines:
        return Addition()
    offers = _offers(outlines, code)
    offers |= _folder_offers(outlines, languages, code)
    known = {
        link: list(dict.fromkeys((path, _identity(path, outlines[path], index)) for path, index in targets))
        for link, targets in settled.items()
    }
    offers |= _merged_offers(outlines, offers, known)
    leads = _leads(outlines)
    edges, unresolved, accesses, shared = [], [], [], set()
    for path, found in outlines.items():
        for index, link in enumerate(found.links):
            if not (base := leads.get(_lookup(link.via, path)) if link.via else path):
                continue
            source = _source(link, path, found, offers)
            targets = known[path, index] if (path, index) in known else _targets(link, base, offers)
            if link.otherwise and (not targets or (link.access and len(targets) > 1)):
                shared.add(outside := shared_identity(*link.otherwise))
                targets = [("", outside)]
            if len(targets) == 1 or (targets and link.many):
                ends = ((target, source) if link.backwards else (source, target) for _, target in targets)
                edges += [(*start, *end, link.edge_type, path, link.line) for start, end in ends if start != end]
                if link.access and source != targets[0][1] and not re.search(_TEST_FOLDERS, path):
                    accesses.append((*source, *targets[0][1], path, link.line, link.name, link.access))
            elif targets or not link.optional:
                names = sorted(f"{offerer}::{target[1]}" for offerer, target in targets)[:20]
                reason = "ambiguous" if targets else link.reason
                unresolved.append((*source, path, link.line, link.name, link.edge_type, reason, names))
    synthetic = pl.DataFrame(sorted(shared), schema=dict.fromkeys(_IDENTITY, pl.String), orient="row")
    definitions = pl.concat([_definitions(outlines, languages), as_definitions(synthetic)])
    return Addition(_sites(edges), definitions, _unresolved(unresolved), tables=_table_access(accesses))


def _identity(path: str, facts: Facts, index: int) -> Identity:
    definition = facts.definitions[index]
    return path, definition.symbol if index else path, definition.kind


def _lookup(key: Key, path: str) -> _Lookup:
    """A key with its place made relative to the repository's root."""
    if key.place in (Key.ANYWHERE, Key.THIS_FILE):
        return key.space, key.place and path, key.name
    place = posixpath.normpath(posixpath.join("/", posixpath.dirname(path), key.place))
    return key.space, place[1:] or ".", key.name


def _offers(outlines: Mapping[str, Facts], code: pl.DataFrame) -> dict[_Lookup, list[Offered]]:
    offers: dict[_Lookup, list[Offered]] = defaultdict(list)
    for path, found in outlines.items():
        offers["file", path, ""].append((path, _identity(path, found, 0)))
        for offer in found.offers:
            offers[_lookup(offer.key, path)].append((path, _identity(path, found, offer.definition)))
    wanted = [key for found in outlines.values() for link in found.links for key in link.keys + link.origin]
    names = [key.name for key in wanted if key.space == "code"]
    named = pl.col("symbol").is_in(names) | pl.col("qualified_name").is_in(names) | (pl.col("kind") == "file")
    rows = code.filter(named, pl.col("path").is_not_null()).select("path", "qualified_name", *_IDENTITY)
    for path, qualified_name, package, symbol, kind in rows.iter_rows():
        offered = path, (package, symbol, kind)
        if kind == "file":
            offers["file", path, ""].append(offered)
        else:
            offers["code", posixpath.splitext(path)[0], symbol].append(offered)
            offers["code", Key.ANYWHERE, qualified_name].append(offered)
    return offers | _ending_offers(offers, {key.name for key in wanted if key.space == "file.ending"})


def _ending_offers(offers: Mapping[_Lookup, list[Offered]], endings: set[str]) -> dict[_Lookup, list[Offered]]:
    found: dict[_Lookup, list[Offered]] = defaultdict(list)
    for (space, path, _), offered in offers.items() if endings else ():
        parts = path.split("/") if space == "file" else []
        for ending in endings.intersection("/".join(parts[start:]) for start in range(len(parts))):
            found["file.ending", Key.ANYWHERE, ending] += offered
    return found


def _folder_offers(
    outlines: Mapping[str, Facts], languages: Mapping[str, str], code: pl.DataFrame
) -> dict[_Lookup, list[Offered]]:
    """The offers in the key spaces `folder`, `tests` and `tests.here`, which `Key` describes."""
    offers: dict[_Lookup, list[Offered]] = defaultdict(list)
    for path, found in outlines.items():
        for language in ("", languages[path]):
            offers["folder", posixpath.dirname(path) or ".", language].append((path, _identity(path, found, 0)))
    tests = code.filter("is_test", pl.col("path").is_not_null(), kind="file").select("path", *_IDENTITY)
    for path, package, symbol, kind in tests.iter_rows():
        offered = path, (package, symbol, kind)
        offers["tests.here", posixpath.dirname(path) or ".", languages[path]].append(offered)
        for folder in folders_above(path):
            offers["tests", folder or ".", languages[path]].append(offered)
    return offers


def _merged_offers(
    outlines: Mapping[str, Facts],
    offers: Mapping[_Lookup, list[Offered]],
    known: Mapping[tuple[str, int], list[Offered]],
) -> dict[_Lookup, list[Offered]]:
    """Offers through includes: a key that a file lacks is sought in what it includes, then in what its includers
    include.
    """
    includes: dict[str, list[str]] = defaultdict(list)
    includers: dict[str, list[str]] = defaultdict(list)
    links = [(path, index, link) for path, found in outlines.items() for index, link in enumerate(found.links)]
    for path, index, link in links:
        for included, _ in known.get((path, index)) or _targets(link, path, offers) if link.merges else ():
            includes[path].append(included)
            includers[included].append(path)

    @cache
    def scopes(path: str) -> list[list[str]]:
        users = reachable([path], lambda file: includers.get(file, ()))
        return [reachable(starts, lambda file: includes.get(file, ())) for starts in ([path], users)]

    merged = {}
    for space, place, name in {_lookup(key, path) for path, _, link in links for key in link.keys} if includes else ():
        if (place in includes or place in includers) and (space, place, name) not in offers:
            found = ([one for file in scope for one in offers.get((space, file, name), ())] for scope in scopes(place))
            merged[space, place, name] = next(filter(None, found), [])
    return merged


def _leads(outlines: Mapping[str, Facts]) -> dict[_Lookup, str]:
    """For each key that leads to a folder, that folder with a trailing slash."""
    return {
        _lookup(offer.key, path): _lookup(Key("", "", offer.leads_to), path)[1] + "/"
        for path in sorted(outlines)
        for offer in outlines[path].offers
        if offer.leads_to
    }


def _source(link: Link, path: str, facts: Facts, offers: Mapping[_Lookup, list[Offered]]) -> Identity:
    origins = _targets(Link(link.source, "", link.line, "", link.origin), path, offers) if link.origin else []
    return origins[0][1] if len(origins) == 1 else _identity(path, facts, link.source)


def _targets(link: Link, path: str, offers: Mapping[_Lookup, list[Offered]]) -> list[Offered]:
    each = [offers.get(_lookup(key, path), []) for key in link.keys]
    if link.all_keys and each:
        rarest, *others = sorted(each, key=len)
        return _selected(set(rarest).intersection(*others), path)
    found = next(filter(None, each), [])
    return nearest(sorted({target[1]: target for target in found}.values()), path, lambda target: target[0])


def _selected(found: set[Offered], path: str) -> list[Offered]:
    """The targets of a label selector: every match in the nearest folders, and of copies of one symbol the nearest."""
    copies: dict[str, list[Offered]] = defaultdict(list)
    for target in nearest(sorted(found), posixpath.dirname(path), lambda target: target[0]):
        copies[target[1][1]].append(target)
    return [target for same in copies.values() for target in nearest(same, path, lambda target: target[0])]


def _definition_rows(outlines: Mapping[str, Facts], languages: Mapping[str, str]) -> Iterator[tuple[Any, ...]]:
    for path, found in outlines.items():
        for index, one in enumerate(found.definitions):
            name = one.name if index else posixpath.basename(path)
            described = name, languages[path], path, one.signature or None, one.doc or None, one.body_hash
            parent = _identity(path, found, one.parent)[1:] if index else (None, None)
            marks = one.visibility if index and languages[path] in OUTLINE_TIER else None, bool(one.flags & Flag.TEST)
            yield *_identity(path, found, index), *described, one.start_line, one.end_line, *parent, *marks


def _definitions(outlines: Mapping[str, Facts], languages: Mapping[str, str]) -> pl.DataFrame:
    frame = pl.DataFrame(list(_definition_rows(outlines, languages)), schema=_DEFINITION_COLUMNS, orient="row")
    parent = node_id(symbol=pl.col("parent_symbol"), kind=pl.col("parent_kind"))
    return as_definitions(
        frame.with_columns(
            parent=pl.when(pl.col("parent_kind").is_not_null()).then(parent),
            is_test=pl.col("is_test") | pl.col("path").str.contains(_TEST_FOLDERS),
        )
    )


def _sites(edges: list[Any]) -> pl.DataFrame:
    ends = [f"{end}_{part}" for end in ("source", "target") for part in _IDENTITY]
    schema = dict.fromkeys((*ends, "edge_type", "path"), pl.String) | {"line": pl.Int32}
    frame = pl.DataFrame(edges, schema=schema, orient="row").unique(maintain_order=True)
    ids = {end: node_id(*(pl.col(f"{end}_{part}") for part in _IDENTITY)) for end in ("source", "target")}
    return as_edges(frame.with_columns(col=1, **ids), None, "ast_resolved")


def _table_access(rows: list[Any]) -> dict[str, pl.DataFrame]:
    ends = [f"{end}_{part}" for end in ("node", "target") for part in _IDENTITY]
    schema = {name: pl.Int32 if name == "line" else pl.String for name in (*ends, "path", "line", "name", "access")}
    ids = {end: node_id(*(pl.col(f"{end}_{part}") for part in _IDENTITY)) for end in ("node", "target")}
    framework = pl.when(pl.col("path").str.contains(r"(?i)\.xml$")).then(pl.lit("mybatis")).otherwise(pl.lit("raw_sql"))
    frame = pl.DataFrame(rows, schema=schema, orient="row").unique(maintain_order=True)
    described = {"symbol": pl.col("node_symbol"), "table_name": pl.col("name"), "access": pl.col("access")}
    return {"table_access": frame.select("path", "line", **described, framework=framework, **ids)} if rows else {}


def _unresolved(rows: list[Any]) -> pl.DataFrame:
    columns = ("path", "line", "name", "edge_type", "reason", "candidates")
    schema = dict.fromkeys(_IDENTITY, pl.String()) | {name: UNRESOLVED[name] for name in columns}
    return conform(pl.DataFrame(rows, schema=schema, orient="row").with_columns(source=node_id()), UNRESOLVED)
