"""Lists who is exposed to the loaded advisories, with notes on what could not be compared."""

from extractors import registry
from pipeline.errors import InputError, UsageError
from pipeline.lake.config import StoredConfig
from pipeline.lake.connection import Connection, Result
from pipeline.lake.schema.advisories import ADVISORIES
from pipeline.lake.statements import statement
from pipeline.query.symbols import abridged


def has_advisories(connection: Connection) -> bool:
    return any(layer.scope == ADVISORIES for layer in connection.catalog.layers)


def exposures(connection: Connection, advisory: str | None = None, repo: str | None = None) -> Result:
    """`advisory` is an id or an alias. The surest rows come first."""
    if not has_advisories(connection):
        raise InputError("the lake has no advisories: download OSV records, and run `codelake advisories load PATH`")
    if not connection.catalog.refs:
        raise UsageError("no build is current: run `codelake index PATH`")
    if repo and repo not in {ref.repo for ref in connection.catalog.refs}:
        raise UsageError(f"the lake has no repository {repo}: `codelake status` shows those that it has")
    if advisory:
        named = connection.query(statement("advisories/named"), {"advisory": advisory}).records()
        if not named:
            raise UsageError(f"no loaded advisory has the id or alias {advisory}: load a record of it first")
        if not any(row["has_packages"] for row in named):
            cause = "was withdrawn" if named[0]["is_withdrawn"] else "names no package of an ecosystem that is read"
            raise UsageError(f"{named[0]['advisory']} {cause}, so it cannot be compared")
    return connection.query(statement("advisories/exposures"), {"advisory": advisory, "repo": repo})


def blind_spots(connection: Connection, repo: str | None = None) -> list[str]:
    """Notes on where an exposure would not show."""
    found: dict[str, list[str]] = {}
    for kind, place in connection.query(statement("advisories/blind_spots"), {"repo": repo}).rows:
        if kind != "unread" or registry.names_packages(place.partition("/")[2]):
            found.setdefault(kind, []).append(place)
    if not repo and (config := StoredConfig.of(connection.lake).config):
        found["unbuilt"] = sorted(config.sources.keys() - {ref.repo for ref in connection.catalog.refs})
    notes = {
        "unbuilt": "these sources have no build to compare: {}; see `codelake source list`",
        "no_advisories": "no advisories are loaded for {}",
        "no_lock": "no lock file tells what the packages of these manifests need in turn: {}",
        "other_kind": "these kinds of manifest are not read: {}",
        "unread": "these files were not read in full: {}; see the view `files`",
        "no_packages": "no packages are known of {}; a build by an earlier release has none until it is indexed again",
    }
    return [text.format(abridged(found[kind], 4)) for kind, text in notes.items() if found.get(kind)]
