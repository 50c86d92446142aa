"""Parses a Dockerfile into stages and ports, and links each stage to the images, stages, variables and files it uses.

The tree-sitter grammar fails on here-documents and on comments inside an instruction, so lines are joined here.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from extractors.facts import Facts, Key, Link
from extractors.infra.containers import set_variable, use_image
from extractors.infra.outline import Outline
from extractors.infra.scripts import Scripts
from extractors.infra.shell import Command
from extractors.registry import Extractor
from extractors.source import Source
from extractors.text import MalformedError

MAX_VALUE = 1000
MAX_EXPANDED = 20_000

_KEYWORD = re.compile(
    "ADD|ARG|CMD|COPY|ENTRYPOINT|ENV|EXPOSE|FROM|HEALTHCHECK|LABEL|MAINTAINER|ONBUILD|RUN|SHELL|STOPSIGNAL|USER"
    "|VOLUME|WORKDIR"
)
_BACKTICK_ESCAPE = re.compile(r"(?:#[^\n]*\n){0,2}# *escape *= *`", re.IGNORECASE)
_HERE_DOCUMENT = re.compile(r"""(?:^|\s)<<-?["']?([A-Za-z_]\w*)""")
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?-([^{}]*))?\})")
_JSON_STRING = re.compile(r'"((?>\\.|[^"\\])*+)"?')
_WORD = re.compile(r"""(?>"(?>\\.|[^"\\])*+"?|'[^']*+'?|\\.|[^\s"'])++""")  # shlex is quadratic in a word's length
_FLAGS = re.compile(r"(?:--\S+\s+)*")
_FROM_FLAG = re.compile(r"(?:--|[=,])from=([^\s,]+)")
_PORT = re.compile(r"\d+(?:-\d+)?(?:/\w+)?")


class _Instruction(NamedTuple):
    keyword: str
    flags: str
    text: str
    line: int
    end_line: int

    def words(self) -> list[str]:
        """The instruction's words, in its shell form or its JSON form."""
        if self.text.startswith("["):
            return _JSON_STRING.findall(self.text)
        return [word.replace('"', "").replace("'", "") for word in _WORD.findall(self.text)]


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    instructions = list(_instructions(source.text))
    starts = [index for index, found in enumerate(instructions) if found.keyword == "FROM" and found.words()]
    if not starts:
        raise MalformedError("not a valid Dockerfile: it has no FROM instruction")
    build = _Build(source, Outline(source, facts))
    for instruction in instructions:
        if not _KEYWORD.fullmatch(instruction.keyword):
            build.outline.partial(f"unknown instruction at line {instruction.line}")
    for instruction in instructions[: starts[0]]:
        _assign(instruction, build.arguments, {})
    stages = [instructions[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    build.read(stages)


def _instructions(text: str) -> Iterator[_Instruction]:
    escape = "`" if _BACKTICK_ESCAPE.match(text) else "\\"
    written = text.rstrip().removesuffix(escape).split("\n")
    lines, last_seen = enumerate(written, 1), {line.strip(): number for number, line in enumerate(written, 1)}
    parts, start = list[str](), 0
    for number, line in lines:
        if not (line := line.rstrip()) or line.lstrip().startswith("#"):
            continue
        start = start if parts else number
        parts.append(line.removesuffix(escape))
        if line.endswith(escape):
            continue
        keyword, rest, *_ = *"".join(parts).split(None, 1), ""
        keyword, parts, end = keyword.upper(), [], number
        for marker in _HERE_DOCUMENT.findall(rest) if keyword in ("RUN", "COPY", "ADD") else ():
            if last_seen.get(marker, 0) > end:  # otherwise the `<<` is a shift, or is quoted
                end = next(at for at, body in lines if body.strip() == marker)
        flags = flagged[0] if (flagged := _FLAGS.match(rest)) else ""
        yield _Instruction(keyword, flags, rest[len(flags) :], start, end)


def _expand(text: str, values: dict[str, str]) -> str:
    """Replace variables with their values, unless the text would grow too long."""
    if sum(len(values.get(bare or braced, "")) for bare, braced, _ in _VARIABLE.findall(text)) > MAX_EXPANDED:
        return text
    return _VARIABLE.sub(lambda found: values.get(found[1] or found[2]) or found[3] or found[0], text)


def _assign(instruction: _Instruction, values: dict[str, str], arguments: dict[str, str]) -> list[str]:
    """Note an `ARG` or `ENV`, and return the names that it sets."""
    words = instruction.words()
    if instruction.keyword == "ENV" and words and "=" not in words[0]:
        words = [f"{words[0]}={' '.join(words[1:])}"]
    pairs = [word.partition("=") for word in words if "=" in word or instruction.keyword == "ARG"]
    for name, _, value in pairs:
        values[name] = _expand(value or arguments.get(name, ""), values)[:MAX_VALUE]
    return [name for name, _, _ in pairs]


class _Build:
    def __init__(self, source: Source, outline: Outline) -> None:
        self.source, self.outline = source, outline
        self.arguments: dict[str, str] = {}
        self.numbers: dict[str, int] = {}  # of the stages, by name and by number

    def read(self, stages: list[list[_Instruction]]) -> None:
        owners = []
        for number, stage in enumerate(stages):
            words = stage[0].words()
            name = words[2] if len(words) > 2 and words[2].lower() not in self.numbers else f"stage {number}"
            self.numbers[name.lower()] = self.numbers[str(number)] = number
            keys = [Key("dockerfile.stage", known, Key.THIS_FILE) for known in (name.lower(), str(number))]
            owners.append(self.outline.define("stage", name, stage[0].line, stage[-1].end_line, keys=keys))
        for number, (owner, stage) in enumerate(zip(owners, stages, strict=True)):
            scripts = Scripts(self.outline, owner, self.source.deadline)
            self._link_stage_or_image(scripts, _expand(stage[0].words()[0], self.arguments), stage[0].line, number)
            self._stage(scripts, stage[1:])

    def _link_stage_or_image(self, scripts: Scripts, written: str, line: int, visible: int) -> None:
        """Link to the stage that `written` names, if it is among the first `visible`, or else to an image."""
        if self.numbers.get(written.lower(), visible) < visible:
            key = Key("dockerfile.stage", written.lower(), Key.THIS_FILE)
            self.outline.link(Link(scripts.owner, "depends_on", line, written, (key,)))
        elif "$" in re.sub(r":[^/]*$", "", written) or written.isdigit():
            self.outline.link(Link(scripts.owner, "depends_on", line, written))
        elif written != "scratch":
            use_image(self.outline, scripts.owner, written, line)

    def _stage(self, scripts: Scripts, instructions: list[_Instruction]) -> None:
        values, ports = dict[str, str](), set[str]()
        copied: dict[str, str] = {}  # a path in the image, and the path in the context that it came from
        folder = "/"
        for instruction in instructions:
            keyword, line = instruction.keyword, instruction.line
            origins = _FROM_FLAG.findall(instruction.flags)
            for origin in origins:
                self._link_stage_or_image(scripts, _expand(origin, values), line, len(self.numbers))
            if keyword in ("ARG", "ENV"):
                for name in _assign(instruction, values, self.arguments):
                    if keyword == "ENV":
                        set_variable(self.outline, scripts.owner, name, line)
            elif keyword == "RUN":
                scripts.read(instruction.text.partition("<<")[0], line, None)
            elif keyword == "WORKDIR":
                folder = posixpath.join(folder, _expand(instruction.text.strip('"'), values))[:MAX_VALUE]
            elif keyword == "EXPOSE":
                for port in _expand(instruction.text, values).split():
                    self._port(scripts.owner, port.lower(), line, ports)
            elif keyword in ("COPY", "ADD") and not origins and (words := instruction.words()):
                for path in words[:-1]:
                    scripts.files("references", Command([], line, "."), path.lstrip("/"))
                    target = posixpath.normpath(posixpath.join(folder, words[-1]))
                    copied[target] = copied[posixpath.normpath(f"{target}/{posixpath.basename(path)}")] = path
            elif keyword in ("CMD", "ENTRYPOINT"):
                for word in instruction.words():
                    path = posixpath.normpath(posixpath.join(folder, word))
                    scripts.files("executes_process", Command([], line, "."), *_copied_from(path, copied))

    def _port(self, stage: int, port: str, line: int, known: set[str]) -> None:
        if _PORT.fullmatch(port) and (name := port if "/" in port else f"{port}/tcp") not in known:
            known.add(name)
            symbol = f"{self.outline.facts.definitions[stage].symbol}:{name}"
            key = Key("dockerfile.port", symbol, Key.THIS_FILE)
            self.outline.define("port", symbol, line, line, name=name, parent=stage, keys=[key])
            self.outline.link(Link(stage, "exposes", line, name, (key,)))


def _copied_from(path: str, copied: dict[str, str]) -> Iterator[str]:
    """The paths in the build context that a file in the image may have been copied from, most specific first."""
    target = path[:MAX_VALUE]
    while True:
        if target in copied:
            yield posixpath.join(copied[target], posixpath.relpath(path, target))
        if target == (target := posixpath.dirname(target)):
            return
