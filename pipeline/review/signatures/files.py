"""Parses the files of callees and calls, each once, and finds a symbol's declarations in them."""

import posixpath
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from extractors import registry
from extractors.code import preprocessed, syntax_tree
from extractors.extract import MAX_PARSE_SECONDS
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, Definition, Facts, Flag
from extractors.source import Source
from extractors.text import NotSourceError, decode
from pipeline.query.symbols import CONSTRUCTORS
from pipeline.review.signatures import c, csharp, go, java, kotlin, php, python, ruby, rust, swift, typescript
from pipeline.review.signatures.fit import Arguments, Signature
from pipeline.review.signatures.syntax import Target, parts, siblings, text, together

# By grammar. Templates and notebooks have none, so their calls are not checked.
SYNTAXES = {
    "python": python.SYNTAX,
    "typescript": typescript.SYNTAX,
    "tsx": typescript.SYNTAX,
    "javascript": typescript.UNTYPED,
    "go": go.SYNTAX,
    "rust": rust.SYNTAX,
    "java": java.SYNTAX,
    "kotlin": kotlin.SYNTAX,
    "csharp": csharp.SYNTAX,
    "c": c.SYNTAX,
    "ruby": ruby.SYNTAX,
    "swift": swift.SYNTAX,
    "php": php.SYNTAX,
}


class Declared(NamedTuple):
    target: Target
    signatures: list[Signature]  # a call must fit one of them
    overrides: bool  # whether it is marked as replacing an inherited method


class File:
    def __init__(self, extractor: registry.Extractor, source: Source) -> None:
        assert extractor.grammar
        self._extractor, self._source = extractor, source
        self._syntax = SYNTAXES[extractor.grammar]
        language = registry.language(extractor.language)
        self._root = syntax_tree(language, extractor.grammar, preprocessed(language, source))

    @cached_property
    def _facts(self) -> Facts:
        facts = Facts()
        self._source.deadline = time.thread_time() + MAX_PARSE_SECONDS
        try:
            self._extractor.run(self._source, facts)
        except (TimeoutError, RecursionError):
            return Facts()
        return facts

    @cached_property
    def _by_symbol(self) -> dict[str, list[Definition]]:
        found = defaultdict(list)
        for definition in self._facts.definitions:
            if not definition.flags & Flag.HIDDEN:
                found[definition.symbol].append(definition)
        return found

    def declared(self, symbol: str) -> Declared | None:
        """What a symbol's calls must fit, if that is certain."""
        if not (definitions := self._by_symbol.get(symbol)):
            return None
        definitions = [one for one in definitions if one.kind in FUNCTION_KINDS] or definitions  # not a field beside it
        first, syntax = definitions[0], self._syntax
        owner = self._facts.definitions[first.parent]
        is_class = first.kind in CLASS_KINDS
        found = [list(self._declarations(definition)) for definition in definitions]
        if first.kind == "constructor" and not all(found):  # it is implied, or written in the head of its class
            found = [list(self._declarations(owner))]
        declarations = [node for own in found for node in own]
        if syntax.has_overloads and not is_class:
            beside = (one for node in declarations for one in siblings(node) if one.type in syntax.declarations)
            declarations = [*declarations, *(one for one in beside if syntax.name(one) == first.name)]
        declarations = list(dict.fromkeys(declarations))
        namesakes = (one for one in self._facts.definitions if one.parent == first.parent and one.name == first.name)
        is_generated = first.kind == "method" and any(one.flags & Flag.GENERATED for one in namesakes)
        if not all(found) or is_generated or any(map(_has_broken_head, declarations)):
            return None
        if not (signatures := together(list(map(syntax.signatures, declarations)))):
            return None
        constructs = first.kind == "constructor" or first.name in CONSTRUCTORS.get(self._extractor.language, ())
        target = Target(
            first.name, first.name if is_class else owner.name, constructs or is_class, first.kind == "method"
        )
        marks = (text(mark) for node in declarations for mark in parts(node, "modifier", "modifiers"))
        overrides = any(re.search(r"^override$|@Override\b", mark) for mark in marks)
        return Declared(target, list(dict.fromkeys(signatures)), overrides)

    def _declarations(self, definition: Definition) -> Iterator[Node]:
        """The outermost nodes on a definition's lines that declare its name."""
        first, last, syntax = definition.start_line - 1, definition.end_line - 1, self._syntax
        pending = [self._root]
        while pending:
            node = pending.pop()
            is_within = node.start_point[0] >= first and node.end_point[0] <= last + 1
            if is_within and node.type in syntax.declarations and syntax.name(node) == definition.name:
                yield node
            else:
                pending += (
                    one for one in node.named_children if one.start_point[0] <= last and one.end_point[0] >= first
                )

    def arguments(self, line: int, col: int, target: Target) -> list[Arguments]:
        """Each way to read the call at a site. There is none if the site is not plainly a call of the target."""
        name = self._name_at(line, col)
        return list(self._syntax.arguments(name, target)) if name else []

    def is_deliberate(self, line: int, col: int) -> bool:
        """Whether the call at a site is meant to be wrong, as in a test of the error."""
        name = self._name_at(line, col)
        return name is not None and self._syntax.is_deliberate(name)

    def _name_at(self, line: int, col: int | None) -> Node | None:
        if not col:
            return None
        name = self._root.descendant_for_point_range((line - 1, col - 1), (line - 1, col))
        return name if name and name.start_point == (line - 1, col - 1) else None


def _has_broken_head(declaration: Node) -> bool:
    return any(child.has_error for child in declaration.children if child != declaration.child_by_field_name("body"))


class Files:
    """Keeps each file that was parsed. One may be shared by all the checks of a review."""

    def __init__(self) -> None:
        self._files: dict[tuple[str, bytes], File | None] = {}

    def get(self, path: str, content: bytes) -> File | None:
        if (path, content) not in self._files:
            self._files[path, content] = _parse(path, content)
        return self._files[path, content]


def _parse(path: str, content: bytes) -> File | None:
    extractor = next((one for one in registry.matching(path) if one.grammar in SYNTAXES), None)
    try:
        deadline = time.thread_time() + MAX_PARSE_SECONDS
        source = Source(posixpath.basename(path), decode(content), deadline, requested=True)
        return File(extractor, source) if extractor else None
    except (NotSourceError, TimeoutError):
        return None
