"""A repository's history: the refs of its days and commits, and which of their rows have been compacted.

The *head*, `refs/<repo>/history.json`, is the only part that changes, so one conditional put publishes any change. It
names the *pack*, which the last compaction wrote, and holds the refs that were published since. Both take one read,
however old the lake is.

A pack's rows hold over intervals of *positions*. A day's position is its number since 1970. A build that ends no day,
such as a commit of a side branch, has a position from `SIDE` on. A *chain* says which build starts at each position.
"""

import gzip
import hashlib
import logging
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from pipeline.errors import InputError
from pipeline.lake import layout
from pipeline.lake.lake import FORMAT_VERSION, Lake, decode_json, encode_json
from pipeline.lake.parts import DamagedFileError
from pipeline.lake.records import COMMITS, CURRENT, DAYS, Build, Ref
from pipeline.lake.schema.authorship import AUTHORSHIP
from pipeline.lake.schema.commit_log import COMMIT_LOG
from pipeline.lake.schema.history import EVENTS
from pipeline.lake.table import BUILD

log = logging.getLogger(__name__)

SIDE = 3_000_000  # after the year 9999
CHAINED = (BUILD, AUTHORSHIP, COMMIT_LOG)  # the scopes of which a ref has one part, and whose rows get intervals
_EPOCH = date(1970, 1, 1).toordinal()

Chain = dict[int, str]  # sorted; an empty id stands for no rows


def position_of(day: str) -> int:
    return date.fromisoformat(day).toordinal() - _EPOCH


class Pack(Struct, frozen=True):
    """The record of a compaction. Like the files that it lists, it is named by the hash of its bytes."""

    generation: int = 0
    files: dict[str, list[str]] = {}  # by table: these are the pack's tables, whatever the registry lists today
    settled: dict[str, tuple[int, int]] = {}  # the files that hold only ended rows, with the positions they span
    chains: dict[str, Chain] = {}  # by scope
    events: list[str] = []  # the parts of `edge_events` that it holds
    builds: dict[str, Build] = {}
    refs: dict[str, Ref] = {}


class Stretch(Struct, frozen=True):
    """Days that have a part which is stored whole, whatever the pack has for them."""

    first: str
    until: str | None  # exclusive
    part: str


class Head(Struct, frozen=True):
    pack: str | None = None
    files: dict[str, list[str]] = {}  # the pack's, so that a query need not open it
    recent: dict[str, Ref] = {}  # these replace the pack's refs of the same names
    whole: dict[str, list[Stretch]] = {}  # by scope
    whole_events: list[str] = []


@dataclass(frozen=True)
class History:
    lake: Lake
    repo: str
    head: Head
    stored: bytes | None  # the head as it was read

    @cached_property
    def pack(self) -> Pack:
        return _read_pack(self.lake, self.head.pack) if self.head.pack else Pack()

    @cached_property
    def refs(self) -> dict[str, Ref]:
        """By name, in the order of the names."""
        return dict(sorted((self.pack.refs | self.head.recent).items()))

    @cached_property
    def days(self) -> dict[str, Ref]:
        return days_among(self.refs)

    @cached_property
    def packed(self) -> dict[tuple[str, str], int]:
        """The scope and id of each part whose rows the pack holds, with a position that has them."""
        chained = {(scope, part): at for scope, chain in self.pack.chains.items() for at, part in chain.items() if part}
        return chained | {(EVENTS, part): 0 for part in self.pack.events}

    @cached_property
    def needed_whole(self) -> set[tuple[str, str]]:
        """The parts that readers of the history find only under `tables/`."""
        stretches = {(scope, each.part) for scope, own in self.head.whole.items() for each in own if each.part}
        return stretches | ({part for ref in self.refs.values() for part in ref.parts} - self.packed.keys())

    def publish(self, refs: Mapping[str, Ref]) -> None:
        """Add or replace refs. The caller holds the repository's lock."""
        claim_format(self.lake)
        self._put(head_for(self.head.pack, self.pack, self.head.recent | dict(refs)))
        for name, ref in refs.items():
            log.info("pointed %s/%s at the build %s", self.repo, name, ref.build)

    def publish_pack(self, pack: Pack) -> None:
        """Make a pack the whole history. The caller holds the repository's lock, and has stored the pack's files."""
        claim_format(self.lake)
        content = gzip.compress(encode_json(pack), compresslevel=6, mtime=0)
        self._put(head_for(put_hashed(self.lake, layout.PACKS, self.repo, content, ".json.gz"), pack, {}))

    def _put(self, head: Head) -> None:
        key = layout.history_key(self.repo)
        # Whoever changes the format gives this repository its first head too, and has no lock for that.
        if not any(self.lake.store.put_if(key, encode_json(head), old) for old in self._expected()):
            raise InputError(f"another writer changed {self.lake.store.address(key)} meanwhile: run this again")

    def _expected(self) -> list[bytes | None]:
        return [self.stored] if self.stored is not None else [None, encode_json(self.head)]


def days_among(refs: Mapping[str, Ref]) -> dict[str, Ref]:
    """The refs of days, by day, from the earliest."""
    return {name[len(DAYS) + 1 :]: refs[name] for name in sorted(refs) if name.startswith(f"{DAYS}/")}


def part_at(chain: Chain, positions: list[int], position: int) -> str:
    index = bisect_right(positions, position)
    return chain[positions[index - 1]] if index else ""


def head_for(key: str | None, pack: Pack, recent: dict[str, Ref]) -> Head:
    days = days_among(pack.refs | recent)
    whole = {scope: found for scope in CHAINED if (found := _stretches(days, scope, pack.chains.get(scope, {})))}
    events = {part for ref in days.values() for part in ref.layers.get(EVENTS, ())}
    return Head(key, pack.files, recent, whole, sorted(events.difference(pack.events)))


def _stretches(days: dict[str, Ref], scope: str, chain: Chain) -> list[Stretch]:
    found: list[Stretch] = []
    positions = list(chain)
    for day, following in zip_longest(days, list(days)[1:]):
        part = days[day].part(scope)
        if part == part_at(chain, positions, position_of(day)):
            continue
        if found and (found[-1].until, found[-1].part) == (day, part):
            found[-1] = replace(found[-1], until=following)
        else:
            found.append(Stretch(day, following, part))
    return found


def read_history(lake: Lake, repo: str) -> History:
    key = layout.history_key(repo)
    if (stored := lake.store.get(key)) is not None:
        return History(lake, repo, decode_json(stored, Head, lake.store.address(key)), stored)
    # The head may have been lost. Without this, gc would take the whole past for unused.
    if packs := {entry.key: _read_pack(lake, entry.key) for entry in lake.store.entries(_packs(repo))}:
        latest = max(packs, key=lambda name: packs[name].generation)
        return History(lake, repo, head_for(latest, packs[latest], {}), None)
    return History(lake, repo, head_for(None, Pack(), _refs_of_format_1(lake, repo)), None)


def read_heads(lake: Lake, repos: Sequence[str]) -> dict[str, Head | InputError]:
    """Each repository's head, or why it cannot be read. Many are fetched together."""
    stored = lake.store.get_matching(layout.history_key("*")) if len(repos) > 1 else {}

    def head(repo: str) -> Head | InputError:
        try:
            if (key := layout.history_key(repo)) in stored:
                return decode_json(stored[key], Head, lake.store.address(key))
            return read_history(lake, repo).head
        except InputError as error:
            return error

    return {repo: head(repo) for repo in repos}


def _packs(repo: str) -> str:
    return layout.past_folder(layout.PACKS, repo)


def format_1_keys(lake: Lake, repo: str) -> dict[str, str]:
    """Format 1 has a file for each day and commit. These are their keys, by the ref's name."""
    files = (f"{kind}/{file}" for kind in (DAYS, COMMITS) for file in lake.store.names(f"{layout.REFS}/{repo}/{kind}"))
    names = (file.removesuffix(".json") for file in files if file.endswith(".json"))
    return {name: layout.ref_key(repo, name) for name in names}


def _refs_of_format_1(lake: Lake, repo: str) -> dict[str, Ref]:
    refs = {name: ref for name, key in format_1_keys(lake, repo).items() if (ref := lake.read_json(key, Ref))}
    if current := lake.read_json(layout.ref_key(repo, CURRENT), Ref):  # its day's own ref may have expired
        refs.setdefault(f"{DAYS}/{current.day}", current)
    return refs


def claim_format(lake: Lake) -> None:
    """Mark a lake of format 1 as format 2, so that older releases leave it alone, and give each repository a head.

    Its builds stay whole until they are compacted. A repository that this does not reach keeps its ref files, and gets
    its head with its next write.
    """
    if lake.format() == FORMAT_VERSION:
        return
    lake.store.put(layout.FORMAT, f"{FORMAT_VERSION}\n".encode())
    for repo in lake.store.names(layout.REFS):
        try:
            history = read_history(lake, repo)
        except InputError as error:
            log.warning("the refs of %s stay in format 1: %s", repo, error)
        else:
            lake.store.put_if(layout.history_key(repo), encode_json(history.head), None)


def put_hashed(lake: Lake, table: str, repo: str, content: bytes, suffix: str) -> str:
    """Store a file of the past under its SHA-256, and return its key."""
    key = f"{layout.past_folder(table, repo)}/{hashlib.sha256(content).hexdigest()}{suffix}"
    lake.store.put(key, content)
    return key


def get_hashed(lake: Lake, key: str) -> bytes:
    content = lake.store.get(key)
    if content is None or not key.rpartition("/")[2].startswith(f"{hashlib.sha256(content).hexdigest()}."):
        raise DamagedFileError(lake, key, is_missing=content is None)
    return content


@lru_cache(8)
def _read_pack(lake: Lake, key: str) -> Pack:
    return decode_json(gzip.decompress(get_hashed(lake, key)), Pack, lake.store.address(key))
