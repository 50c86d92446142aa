"""Reads `codelake.toml` into frozen settings, and edits it without losing the user's comments."""

import math
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from pipeline.errors import InputError, StoreError, UsageError
from pipeline.lake import layout
from pipeline.lake.lake import Lake, valid_name

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

_BARE_COMMA = re.compile(r"(?<!\\),")

Age = Annotated[float, Meta(ge=0)]  # `inf` is for ever
MAX_LABEL = 100
Label = Annotated[str, Meta(max_length=MAX_LABEL)]


class Section(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Source(Section, frozen=True):
    """A repository and how to index it."""

    location: str  # a folder or a git URL
    branch: str | None = None
    subfolder: str | None = None
    url: str | None = None  # the identity in node hashes
    exclude: tuple[str, ...] = ()
    gitignore: bool = True
    edge_types: tuple[str, ...] = ()  # all, if empty
    blame: bool = True
    enrich: bool = False  # ask language servers
    enrich_concurrency: Annotated[int, Meta(ge=1, le=256)] = 8
    scip: str | None = None  # the file of a SCIP index
    full: bool = False  # ask the Go toolchain
    team: Label | None = None
    tags: tuple[Label, ...] = ()
    sync: str | None = None  # the sync that added it, like `github:acme`
    host_id: int | None = None  # the host's number for it, which a rename keeps
    host_path: str | None = None  # its path on the host at the last sync
    retired: str | None = None  # why it is no longer built

    @property
    def is_enriched(self) -> bool:
        return bool(self.enrich or self.scip or self.full)


class Sync(Section, frozen=True):
    """Which repositories of an organisation or group are sources, and what a new one starts with."""

    host: str | None = None  # compared with the environment's, and never used as an address
    needs_token: bool = False
    include: tuple[str, ...] = ()  # all, if empty
    exclude: tuple[str, ...] = ()
    ssh: bool = False
    team: Label | None = None
    tags: tuple[Label, ...] = ()


def join_patterns(patterns: Iterable[str]) -> str:
    """A source's `exclude` as a build's profile holds it. An escaped comma means the same in a pattern."""
    return ",".join(_BARE_COMMA.sub(r"\\,", pattern) for pattern in patterns)


def split_patterns(joined: str) -> tuple[str, ...]:
    return tuple(filter(None, _BARE_COMMA.split(joined)))


class LanguageServer(Section, frozen=True):
    """A server's settings. If it has the name of a built-in server, only the fields that it sets are replaced."""

    command: tuple[str, ...] | None = None
    extensions: dict[str, str] | None = None  # the protocol's language id by file suffix, such as `".rb" = "ruby"`
    initialization_options: dict[str, Any] | None = None
    settings: dict[str, Any] | None = None  # the answer to `workspace/configuration`
    startup_seconds: Annotated[float, Meta(gt=0)] | None = None
    request_seconds: Annotated[float, Meta(gt=0)] | None = None


class Schedule(Section, frozen=True):
    cron: str = "0 2 * * *"
    timezone: str = "UTC"
    first_day: str = ""  # of the partitions that Dagster offers


class Dagster(Section, frozen=True):
    key_prefix: str = ""  # of every asset key, with `/` between its parts


class Project(Section, frozen=True):
    repos: tuple[str, ...]


class Retention(Section, frozen=True):
    """A ref's age counts from when it was published, so a backfill of old days is kept as long as last night."""

    days: Age = math.inf  # day refs
    commit_days: Age = 90  # commit refs whose build no other ref keeps
    run_days: Age = 90
    cache_days: Age = 30  # since last use
    draft_hours: Age = 24  # since a draft's last stage
    grace_minutes: Age = 15  # since the last ref to a build went


class DocumentFolder(Section, frozen=True):
    glob: tuple[str, ...] = ()
    ext: tuple[str, ...] = ()


class Documents(Section, frozen=True):
    folders: dict[str, DocumentFolder] = {}  # by path
    model: str = "Xenova/all-MiniLM-L6-v2"  # a name on the Hugging Face hub, or a folder's absolute path
    chunk_size: int = 512
    chunk_overlap: int = 50

    def __post_init__(self) -> None:
        if not 16 <= self.chunk_size <= 8192:
            raise ValueError(f"the chunk size is {self.chunk_size}: choose from 16 to 8192 tokens")
        if not 0 <= self.chunk_overlap <= self.chunk_size // 2:
            raise ValueError(f"the chunk overlap is {self.chunk_overlap}: choose from 0 to half the chunk size")


class Entities(Section, frozen=True):
    model: str = "dslim/bert-base-NER"  # a name on the Hugging Face hub, or a folder's absolute path


class Config(Section, frozen=True):
    sources: dict[str, Source] = {}
    syncs: dict[str, Sync] = {}  # by a name like `github:acme`
    projects: dict[str, Project] = {}
    language_servers: dict[str, LanguageServer] = {}
    documents: Documents = Documents()
    entities: Entities = Entities()
    schedule: Schedule = Schedule()
    dagster: Dagster = Dagster()
    retention: Retention = Retention()
    rules: Any = {}  # `pipeline.rules` reads them, so that a mistake in a rule stops nothing else
    trends: Any = {}  # likewise read by `pipeline.trends`


def config_address(lake: Lake) -> str:
    return lake.store.address(layout.CONFIG)


def _content(lake: Lake) -> bytes:
    try:
        return lake.store.get(layout.CONFIG) or b""
    except StoreError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {config_address(lake)}: {error.strerror}") from error


def _text(lake: Lake, content: bytes) -> str:
    if not content:
        return ""
    from extractors.text import NotSourceError, decode

    try:
        return decode(content)
    except NotSourceError as error:
        raise InputError(f"{config_address(lake)} is {error}: save it as UTF-8") from error


def parse_config(text: str, address: str) -> Config:
    """`address` names the text in an error."""
    try:  # `to_builtins` turns a date without quotes into its text
        return msgspec.convert(msgspec.to_builtins(tomllib.loads(text)), Config, strict=False)
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"{address}: {error}{_hint(text, error)}") from error
    except RecursionError as error:
        raise InputError(f"{address} nests its tables or lists too deeply") from error


@lru_cache(1)  # a run reads the settings many times, and they may hold thousands of sources
def _parse(lake: Lake, text: str) -> Config:
    config = parse_config(text, config_address(lake))
    for name in config.sources:
        valid_name(name)
    for name in config.projects:
        valid_name(name, "project")
    return config


def _hint(text: str, error: Exception) -> str:
    if not isinstance(error, tomllib.TOMLDecodeError):
        return ""
    if any(words in str(error) for words in ("Invalid hex value", "Unescaped '\\'")):
        return "; a string with backslashes, such as a Windows path, needs 'single quotes'"
    from extractors.text import stray_character

    return stray_character(text)


def read_config(lake: Lake, *, with_retired: bool = False) -> Config:
    """A retired source stays in the file, with its settings and comments, but it is not a source."""
    config = _parse(lake, _text(lake, _content(lake)))
    return config if with_retired else _without_retired(config)


def _without_retired(config: Config) -> Config:
    return replace(config, sources={name: source for name, source in config.sources.items() if not source.retired})


class StoredConfig(NamedTuple):
    """The file and its settings from one read, for the catalog, which must be written even if they are invalid."""

    content: bytes
    config: Config | None  # None if the file is invalid

    @classmethod
    def of(cls, lake: Lake) -> "StoredConfig":
        content = b""
        try:
            content = _content(lake)
            return cls(content, _without_retired(_parse(lake, _text(lake, content))))
        except (InputError, UsageError):
            return cls(content, None)


@contextmanager
def edit_config(lake: Lake) -> Iterator["TOMLDocument"]:
    """Yield the TOML document to change in place. It is saved afterwards, if it is still valid."""
    import tomlkit

    with lake.shared_lock():
        text = _text(lake, _content(lake))
        _parse(lake, text)
        document = tomlkit.parse(text)
        yield document
        if (edited := tomlkit.dumps(document)) != text:
            _parse(lake, edited)
            lake.store.put(layout.CONFIG, edited.encode())
