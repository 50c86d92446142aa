"""Extracts the text of a document, by its format, and masks the secrets in it."""

import re
import signal
from collections.abc import Iterator
from pathlib import PurePosixPath

import msgspec

from extractors import registry
from extractors.machine_output import refuse_machine_output, refuse_pointer
from extractors.masking import MASK, Style, secret_spans
from extractors.text import MalformedError, NotSourceError, decode
from pipeline.documents.binary_formats import read_packed
from pipeline.documents.html import html_text
from pipeline.documents.text import Text, limited
from pipeline.processes import Child, ChildDiedError

MAX_CHARACTERS = 20_000_000
BINARY_FORMATS = frozenset({"pdf", "docx", "pptx"})

_HTML = frozenset({"html", "htm", "xhtml"})
_LOGS = frozenset({"jsonl", "ndjson"})
_PROSE = frozenset({"md", "markdown", "mdx", "txt", "text", "rst", "adoc", "org", "tex"})
_BARE_NAMES = frozenset({"readme", "changelog", "contributing", "notes", "todo"})
_OTHER_SOURCE = re.compile(r"c|cc|cpp|h|hpp|kts?|scala|swift|php|pl|lua|r|exs?|dart|vue|svelte|sh|bash|ps1|toml")
_PROGRAM = re.compile(r"py[iw]?|[cm]?[jt]sx?|go|rs|java|cs|rb|c|cc|cpp|h|hpp|kts?|scala|swift|php|dart|tf|tofu")
_CONFIGURATION = frozenset({"yaml", "yml", "toml", "template"})
_VALUES = re.compile(r"\.tfvars(?:\.json)?$", re.IGNORECASE)
_OLD_FORMATS = {"doc": "docx", "odt": "docx", "rtf": "docx", "ppt": "pptx", "odp": "pptx"}
_JSON_SCALAR = re.compile(r'"\s*+((?>\\.|[^"\\])*+)"?|(\d[\d.]*+)')
_LOCK_FILE = re.compile(r".*[-.]lock\.(?:json|ya?ml)")


def extension(path: str) -> str:
    return PurePosixPath(path).suffix[1:].lower()


def _is_prose(path: str) -> bool:
    return extension(path) in _PROSE or PurePosixPath(path).name.lower() in _BARE_NAMES


def is_source(path: str) -> bool:
    """Whether the file is code or configuration rather than prose."""
    languages = {extractor.language for extractor in registry.matching(path)} - {registry.LOCK_FILE, registry.MANIFEST}
    is_known = languages or _OTHER_SOURCE.fullmatch(extension(path)) or _LOCK_FILE.fullmatch(PurePosixPath(path).name)
    return not _is_prose(path) and bool(is_known)


def name_reason(path: str, *, requested: bool = False) -> str | None:
    """The reason to skip a file of this name, or None to read it."""
    name, kind = PurePosixPath(path).name, extension(path)
    if name.startswith((".", "~$")) and not requested:
        return "hidden or temporary file"
    if kind in _OLD_FORMATS:
        return f"no reader for .{kind}: save it as .{_OLD_FORMATS[kind]}"
    if _LOCK_FILE.fullmatch(name) and not requested:
        return "generated: a lock file"
    known = kind in BINARY_FORMATS | _HTML | _LOGS or _is_prose(path) or is_source(path)
    return None if known else "no reader for this kind of file"


def byte_limit(path: str) -> int:
    return (256 if extension(path) in BINARY_FORMATS else 4 if is_source(path) else 20) * 2**20


def read_text(path: str, data: bytes, *, requested: bool = False) -> Text:
    """Raises `NotSourceError` for a file to skip and `MalformedError` for one that failed."""
    if not data:
        raise NotSourceError("empty")
    refuse_pointer(data)
    kind = extension(path)
    text = _read_apart(kind, data) if kind in BINARY_FORMATS else _read_plain(path, decode(data), requested)
    if not text.starts:
        raise NotSourceError("empty: it holds no text")
    return text.masked(_style(path))


def _style(path: str) -> Style:
    if _VALUES.search(path):
        return Style.VALUES
    if extension(path) in _CONFIGURATION:
        return Style.CONFIG
    return Style.CODE if _PROGRAM.fullmatch(extension(path)) else Style.PROSE


def _read_plain(path: str, content: str, requested: bool) -> Text:
    if extension(path) in _HTML:
        return html_text(content)
    lines = content.split("\n")
    if extension(path) in _LOGS:
        pieces = (f"{_record(line)}\n\n" if line.strip() else "" for line in lines)
    else:
        if is_source(path) and not requested:
            refuse_machine_output(path, content)
        pieces = (f"{line}\n" for line in lines)
    return Text.joined("line", enumerate(limited(pieces, MAX_CHARACTERS), 1))


def _record(line: str) -> str:
    """A JSON record as lines of `key: value`. A line that is not JSON, such as a truncated last one, is
    kept as it is.
    """
    try:
        return "\n".join(limited(_fields(msgspec.json.decode(_masked_record(line)), ""), MAX_CHARACTERS))
    except (msgspec.DecodeError, RecursionError):
        return line


def _masked_record(line: str) -> str:
    """Masks the values that are secrets by their place in the record, which its lines of text no longer show."""
    ends = dict(secret_spans(line, Style.PROSE))

    def masked(scalar: re.Match[str]) -> str:
        group = 2 if scalar[2] else 1
        is_secret = ends.get(scalar.start(group), -1) >= scalar.start(group) + len(scalar[group].rstrip())
        return f'"{MASK}"' if is_secret else scalar[0]

    return _JSON_SCALAR.sub(masked, line) if ends else line


def _fields(value: object, label: str) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _fields(item, f"{name}: ")
    elif isinstance(value, list):
        for item in value:
            yield from _fields(item, label)
    elif value is not None:
        yield f"{label}{value}"


def _read_apart(kind: str, data: bytes) -> Text:
    """In a process of its own, with limits: a compressed format can crash its parser, or unpack without end."""
    try:
        with Child() as child:
            return child.call(read_packed, kind, data, MAX_CHARACTERS)
    except ChildDiedError as death:
        if death.exit_code == -signal.SIGXCPU:
            raise MalformedError("too complex: reading it reached the limit on CPU time") from death
        if death.exit_code in (-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGTRAP, -signal.SIGILL):
            raise MalformedError("corrupt, or a bomb: its reader crashed or reached the limit on memory") from death
        # An OSError is not blamed on the file, so the next run reads it again.
        raise OSError(0, f"its reader ended with status {death.exit_code} {death.last_line}".strip()) from death
    except ImportError as error:
        raise OSError(0, f"its reader cannot be loaded: {error}") from error
