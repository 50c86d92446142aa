"""Compares the hosts' listings with the sources, and works out which to add, change, retire and restore."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import count
from typing import Literal, NamedTuple

from msgspec.structs import replace

from pipeline.errors import UsageError
from pipeline.lake.config import Config, Source, Sync
from pipeline.lake.records import Ref
from pipeline.source_list import partition_name
from pipeline.source_sync.hosts import EMPTY, UNFIT, Repository, Target
from pipeline.sources.origin import plain_url

EXCLUDED, UNLISTED, BY_HAND, UNSAFE = "excluded", "no longer listed", "added by hand", "without a safe clone URL"

Action = Literal["added", "changed", "retired", "restored", "skipped"]


class Change(NamedTuple):
    repo: str | None
    action: Action
    sync: str
    path: str | None  # on the host
    note: str | None = None


class Listing(NamedTuple):
    target: Target
    sync: Sync  # with this run's flags
    repositories: list[Repository]


class Known(NamedTuple):
    """What the lake holds beside its settings."""

    refs: Sequence[Ref]  # the current ones
    names: Collection[str]  # of everything that has builds
    remotes: Mapping[str, str]  # of the sources that are local clones, by name


def is_chosen(target: Target, sync: Sync, path: str) -> bool:
    """Patterns match the path below the owner, in any case. `*` also matches `/`."""
    below = path.lower().split("/", target.owner.count("/") + 1)[-1]

    def matches(patterns: Sequence[str]) -> bool:
        return any(fnmatchcase(below, pattern.lower()) for pattern in patterns)

    return (not sync.include or matches(sync.include)) and not matches(sync.exclude)


def _place(url: str) -> str:
    """Equal for all URLs of one repository, even where SSH has a port of its own."""
    return re.sub(r"^([^/]*):\d+/", r"\1/", plain_url(url).lower())


def _places(repository: Repository) -> list[str]:
    return [_place(url) for url in (repository.https, repository.ssh) if url]


class Plan:
    """`sources` are the sources as they should be, retired ones included. `config` must include those too."""

    def __init__(self, config: Config, known: Known, listings: Sequence[Listing], *, force: bool) -> None:
        self.sources = dict(config.sources)
        self.changes: list[Change] = []
        self.left_out = Counter[str]()
        self.held: dict[str, str] = {}  # why a sync did not retire what is no longer listed
        self._before = config.syncs
        self._hosts = {name: sync.host for name, sync in config.syncs.items()}
        self._hosts |= {str(listing.target): listing.sync.host for listing in listings}
        self._listed = {(each.sync.host, own.id) for each in listings for own in each.repositories}
        self._refs = {ref.repo: ref for ref in known.refs}
        self._names = {name.lower() for name in (*self.sources, *known.names)}
        self._urls = {ref.url for ref in known.refs} | {plain_url(own.url) for own in self.sources.values() if own.url}
        synced = {name: source for name, source in self.sources.items() if source.sync}
        self._by_id = {self._identity(source): name for name, source in synced.items()}
        self._by_place = {_place(source.location): name for name, source in synced.items()}
        self._by_hand = {
            _place(url)
            for name, source in self.sources.items()
            for url in (source.location, source.url, known.remotes.get(name))
            if url and not source.sync
        }
        self._unconfigured = {  # builds that `codelake index` made, or that a removed source left
            _place(ref.place.remote if ref.place and ref.place.remote else ref.url): ref
            for ref in known.refs
            if ref.repo not in self.sources and not (ref.place and (ref.place.subfolder or ref.place.side_branch))
        }
        for listing in listings:
            for repository in listing.repositories:
                self._take(listing, repository)
        for listing in listings:  # last, since a repository may have moved to a later listing
            self._retire_unlisted(listing, force=force)

    def _identity(self, source: Source) -> tuple[str | None, int | None]:
        return self._hosts.get(source.sync or ""), source.host_id

    def _take(self, listing: Listing, repository: Repository) -> None:
        target, sync, _ = listing
        unfit = repository.unfit if is_chosen(target, sync, repository.path) else EXCLUDED
        location = repository.ssh if sync.ssh else repository.https
        if name := self._source_of(listing, repository):
            self._update(listing, repository, name, None if unfit == EMPTY else unfit)
        elif unfit or self._by_hand.intersection(_places(repository)):
            self.left_out[unfit or BY_HAND] += 1
        elif location is None:
            self.changes.append(Change(None, "skipped", str(target), repository.path, UNSAFE))
        else:
            self._add(listing, repository, location)

    def _source_of(self, listing: Listing, repository: Repository) -> str | None:
        """By the host's number; or by its URL, if the repository that was there is gone and this one replaces it."""
        if name := self._by_id.get((listing.sync.host, repository.id)):
            return name
        names = filter(None, map(self._by_place.get, _places(repository)))
        return next((name for name in names if self._identity(self.sources[name]) not in self._listed), None)

    def _add(self, listing: Listing, repository: Repository, location: str) -> None:
        target, sync, _ = listing
        url: str | None = plain_url(location)
        if ref := self._unconfigured.pop(_place(location), None):
            name, url = ref.repo, None if ref.url == url else ref.url
        if not ref or "..." in ref.repo:
            name = next(name for name in _names_for(repository) if name.lower() not in self._names)
            # A renamed repository keeps its URL in node hashes, so another one at its old path needs a different one.
            url = f"{plain_url(location)}~{repository.id}" if plain_url(location) in self._urls else None
        self._names.add(name.lower())
        self._by_id[sync.host, repository.id] = name
        source = Source(location, url=url, team=sync.team, tags=sync.tags)
        self.sources[name] = replace(source, sync=str(target), host_id=repository.id, host_path=repository.path)
        self.changes.append(Change(name, "added", str(target), repository.path))

    def _update(self, listing: Listing, repository: Repository, name: str, unfit: str | None) -> None:
        target, old = str(listing.target), self.sources[name]
        is_anothers = old.sync != target and old.sync in self._hosts and old.host_path == repository.path
        if is_anothers and (unfit or not old.retired):  # a group and its subgroup both list it
            return
        if old.retired and old.retired not in (*UNFIT, EXCLUDED, UNLISTED):
            self.left_out["retired by hand"] += 1
            return
        if old.retired and not unfit and self._by_hand.intersection(_places(repository)):
            self.left_out[BY_HAND] += 1
            return
        new = replace(old, sync=target, host_id=repository.id, host_path=repository.path, retired=unfit)
        new = self._with_settings(listing, repository, replace(new, location=_moved(old, repository)))
        if plain_url(new.location) != plain_url(old.location) and not old.url and (ref := self._refs.get(name)):
            new = replace(new, url=ref.url)  # so that its node hashes, and with them its history, go on
        self.sources[name] = new
        self._by_id[listing.sync.host, repository.id] = name
        if bool(old.retired) != bool(unfit):
            self.changes.append(Change(name, "retired" if unfit else "restored", target, repository.path, unfit))
        elif unfit:
            self.left_out[unfit] += 1
        elif new != old:
            note = f"it was {old.host_path}" if old.host_path not in (None, repository.path) else None
            self.changes.append(Change(name, "changed", target, repository.path, note))

    def _with_settings(self, listing: Listing, repository: Repository, source: Source) -> Source:
        """Where a flag changes a setting of the sync, a source follows unless it was given a value of its own."""
        sync = listing.sync
        before = self._before.get(str(listing.target), sync)
        was, wanted = (repository.ssh if each.ssh else repository.https for each in (before, sync))
        return replace(
            source,
            location=wanted if wanted and source.location == was else source.location,
            team=sync.team if source.team == before.team else source.team,
            tags=sync.tags if source.tags == before.tags else source.tags,
        )

    def _retire_unlisted(self, listing: Listing, *, force: bool) -> None:
        """A host does not say why it lists a repository no more, and a token that lost its rights looks the same."""
        target, ids = str(listing.target), {repository.id for repository in listing.repositories}
        own = {name: source for name, source in self.sources.items() if source.sync == target and not source.retired}
        gone = [name for name, source in own.items() if source.host_id not in ids]
        if len(gone) > (max(1, len(own) // 10) if ids else 0) and not force:
            self.held[target] = (
                f"{len(gone):,} of its {len(own):,} sources are no longer listed, such as {gone[0]}, and none of them"
                " was retired: check what the token may read, or pass --force"
            )
            return
        for name in gone:
            self.sources[name] = replace(own[name], retired=UNLISTED)
            self.changes.append(Change(name, "retired", target, own[name].host_path, UNLISTED))


def _moved(source: Source, repository: Repository) -> str:
    """The location after a rename or transfer. One that a user has pointed elsewhere, such as at a mirror, stays."""
    if source.host_path and source.host_path != repository.path:
        is_http = source.location.startswith("http")
        for url in filter(None, (repository.https, repository.ssh)):
            before, found, after = url.rpartition(repository.path)
            if found and url.startswith("http") == is_http:
                return url if _place(before + source.host_path + after) == _place(source.location) else source.location
    return source.location


def _names_for(repository: Repository) -> Iterator[str]:
    """Valid names, best first: its own, then with more and more of its path, then with its number."""
    parts = [re.sub(r"[^A-Za-z0-9._-]+|\.{3,}", "-", part).strip("._-") for part in repository.path.split("/")]
    for start in reversed(range(len(parts))):
        with suppress(UsageError):
            yield partition_name("-".join(filter(None, parts[start:])))
    yield from (f"{parts[-1][:70] or 'repo'}-{number}" for number in count(abs(repository.id) % 10**20))
