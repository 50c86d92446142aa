"""Reads a Makefile's targets, and links them to their prerequisites and to what their recipes run.

Make's syntax depends on variable expansion, so no grammar fits it. Like make, this reads one logical line at a time.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.outline import Outline
from extractors.infra.scripts import Scripts
from extractors.infra.shell import inside
from extractors.registry import Extractor
from extractors.source import Source

MAX_VALUE = 20_000
MAX_PATTERNS = 200
MAX_EXPANSIONS = 5
MAX_RULE_PAIRS = 50_000  # targets times prerequisites and recipe lines, in one rule

_VARIABLE = re.compile(r"\$\$|\$[({]([\w.-]+)[)}]")
_COMMENT = re.compile(r"(?<!\\)#")
_CONDITIONAL = re.compile(r"(?:ifn?eq|ifn?def|else|endif)(?:[\s(]|$)")
_DEFINE = re.compile(r"\s*(?:(?:override|export)\s+)*define\s")
_SPECIAL = re.compile(r"\.[A-Z_]+")
_OPERATOR = re.compile(r":{0,3}=|[?+!]=|&?::?")
_BRACKET = re.compile(r"\$[({]|[(){}]")


@dataclass
class _Rule:
    targets: list[str]
    prerequisites: list[str]
    line: int
    end_line: int
    doc: str
    recipe: list[tuple[int, str]] = field(default_factory=list)


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    makefile = _Makefile(source, Outline(source, facts))
    makefile.parse()
    makefile.define_targets()


def _logical_lines(text: str) -> Iterator[tuple[int, int, str]]:
    """The first line, last line and text of each logical line, leaving out the bodies of `define`."""
    parts, depth = list[str](), 0
    for number, line in enumerate(f"{text}\n".split("\n"), 1):
        parts.append(line.removesuffix("\\"))
        if line.endswith("\\"):
            continue
        joined = " ".join(parts)
        if not joined.startswith("\t") and _DEFINE.match(joined):
            depth += 1
        elif depth:
            depth -= joined.split()[:1] == ["endef"]
        else:
            yield number - len(parts) + 1, number, joined
        parts = []


def _blanked(text: str) -> str:
    """The text with every `$(...)` filled with `$`, so that a space or colon inside one is not taken as a separator."""
    pieces, depth, start = [], 0, 0
    for bracket in _BRACKET.finditer(text):
        if bracket[0] in ")}":
            if depth == 1:
                pieces.append("$" * (bracket.end() - start))
                start = bracket.end()
            depth = max(depth - 1, 0)
        elif depth or bracket[0][0] == "$":
            if not depth:
                pieces.append(text[start : bracket.start()])
                start = bracket.start()
            depth += 1
    return "".join(pieces) + ("$" * (len(text) - start) if depth else text[start:])


def _words(text: str) -> list[str]:
    return [text[word.start() : word.end()] for word in re.finditer(r"[^\s|]+", _blanked(text))]


class _Makefile:
    def __init__(self, source: Source, outline: Outline) -> None:
        self.source, self.outline = source, outline
        self.rules: list[_Rule] = []
        self.patterns: list[str] = []
        self.values = {"MAKE": "make", "CURDIR": "."}

    def parse(self) -> None:
        rule, comments = None, list[str]()
        for line, end_line, text in _logical_lines(self.source.text):
            if text.startswith("\t") and rule:
                rule.recipe.append((line, text))
                rule.end_line = end_line if text.strip() else rule.end_line
                continue
            code, comment, *_ = *_COMMENT.split(text, 1), ""
            code, comment = code.strip(), comment.strip("# \t")
            if code and not _CONDITIONAL.match(code):
                rule = self._statement(code, line, end_line, comment or "\n".join(comments))
            if not code.startswith(".PHONY"):
                comments = [*comments[-20:], comment] if comment and not code else []

    def _statement(self, code: str, line: int, end_line: int, doc: str) -> _Rule | None:
        blanked, (first, *rest) = _blanked(code), _words(code) or [""]
        if not (operator := _OPERATOR.search(blanked)):
            if first in ("include", "-include", "sinclude"):
                self._include(rest, line, optional=first != "include")
            elif first == "export":
                self._export(rest, line)
            elif first not in ("unexport", "vpath", "undefine") and "$" not in first:
                self.outline.partial(f"line {line} is not a rule, assignment or directive")
            return None
        names, after = _words(code[: operator.start()]), code[operator.end() :]
        if operator[0].endswith("="):
            self._assign(names, operator[0], after.strip(), line)
            return None
        head = blanked[operator.end() :].partition(";")[0]
        if "=" in head:  # a target-specific variable
            return None
        prerequisites = _words(after[head.rfind(":") + 1 : len(head)])
        rule = _Rule(names, prerequisites, line, end_line, doc)
        if inline := after[len(head) + 1 :]:
            rule.recipe.append((line, inline))
        self.rules.append(rule)
        return rule

    def _assign(self, names: list[str], operator: str, value: str, line: int) -> None:
        if not names:
            return
        name = names[-1]
        if "export" in names[:-1]:
            self._export([name], line)
        if operator == "+=":
            value = f"{self.values.get(name, '')} {value}"
        if operator != "!=" and (operator != "?=" or name not in self.values):
            self.values[name] = (self._expand(value) if ":" in operator else value)[:MAX_VALUE]

    def _export(self, names: list[str], line: int) -> None:
        for name in filter(str.isidentifier, names):
            self.outline.link(Link(FILE, "configures", line, name, otherwise=("env_var", name)))

    def _expand(self, text: str) -> str:
        """Expand plain variables. Functions stay as written, and so does text that would grow too long."""
        for _ in range(MAX_EXPANSIONS):
            if sum(len(self.values.get(name, "")) for name in _VARIABLE.findall(text)) > MAX_VALUE:
                break
            text = _VARIABLE.sub(lambda found: self.values.get(found[1], found[0]), text)
        return text

    def _include(self, words: list[str], line: int, *, optional: bool) -> None:
        for written in words:
            for place in (inside(".", path) for path in _words(self._expand(written))):
                # A fragment's paths start where make runs, which is usually the folder above.
                folders = (".", "..") if self.source.name.lower().endswith(".mk") else (".",)
                keys = tuple(Key("file", "", f"{folder}/{place}") for folder in folders if place)
                self.outline.link(Link(FILE, "imports", line, written, keys, optional=optional, merges=True))

    def define_targets(self) -> None:
        phony = {name for rule in self.rules if ".PHONY" in rule.targets for name in rule.prerequisites}
        rules_of: dict[str, list[_Rule]] = {}
        for rule in self.rules:
            if len(rule.targets) * (len(rule.prerequisites) + len(rule.recipe)) > MAX_RULE_PAIRS:
                self.outline.partial(f"the rule at line {rule.line} would give over {MAX_RULE_PAIRS} edges")
                continue
            for name in dict.fromkeys(name for name in rule.targets if not _SPECIAL.fullmatch(name)):
                rules_of.setdefault(name, []).append(rule)
        self.patterns = sorted((n for n in rules_of if "%" in n and n != "%"), key=len, reverse=True)[:MAX_PATTERNS]
        default = self.values.get(".DEFAULT_GOAL") or next((n for n in rules_of if n[0] != "." and "%" not in n), None)
        for name, rules in rules_of.items():
            main = next((rule for rule in rules if rule.recipe), rules[0])
            names = {name, *_words(self._expand(name)), *([""] if name == default else [])}
            target = self.outline.define(
                "target",
                name,
                main.line,
                main.end_line,
                signature=f"{'.PHONY ' * (name in phony)}{name}: {' '.join(main.prerequisites)}",
                doc=next((rule.doc for rule in rules if rule.doc), ""),
                keys=[Key("make.target", answer, Key.THIS_FILE) for answer in sorted(names)],
            )
            for rule in rules:
                self._link(target, rule)

    def _link(self, target: int, rule: _Rule) -> None:
        for written in rule.prerequisites:
            for name in _words(self._expand(written)):
                keys = [Key("make.target", name, Key.THIS_FILE)]
                keys += [Key("file", "", place)] if (place := inside(".", name)) else []
                keys += [Key("make.target", found, Key.THIS_FILE) for found in self.patterns if _fits(name, found)]
                may_be_a_file = not re.fullmatch(r"[a-z][\w-]*", name)
                self.outline.link(Link(target, "depends_on", rule.line, written, tuple(keys), optional=may_be_a_file))
        scripts = Scripts(self.outline, target, self.source.deadline)
        for line, text in rule.recipe:
            scripts.read(_as_shell(self._expand(text).lstrip("\t @+-")), line, ".")


def _fits(name: str, pattern: str) -> bool:
    start, _, end = pattern.partition("%")
    return len(name) >= len(pattern) and name.startswith(start) and name.endswith(end)


def _as_shell(recipe: str) -> str:
    """Turn a recipe into shell. Anything that make would still expand becomes an unknown shell variable."""
    recipe = recipe.replace("$$", "\0")
    pieces = re.finditer(r"(\$+)|[^$]+", _blanked(recipe))
    return "".join("${_}" if piece[1] else piece[0] for piece in pieces).replace("\0", "$")
