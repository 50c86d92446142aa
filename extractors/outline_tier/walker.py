"""Reads a file of the outline tier by its language's `Syntax`."""

import re
from functools import cache
from importlib import import_module

from tree_sitter import Node, Query, QueryCursor

from extractors.bodies.code import note_bodies
from extractors.code import first_error
from extractors.facts import FILE, FUNCTION_KINDS, VARIABLE_KINDS, Facts, Flag, Link
from extractors.infra.outline import Outline
from extractors.machine_output import refuse_machine_output
from extractors.outline_tier.quotes import without_quoted_words
from extractors.outline_tier.syntax import Declared, Syntax
from extractors.registry import Extractor
from extractors.source import Source, grammar
from extractors.writer import MAX_NAME, FactWriter

REASON = "outline"  # of its calls in `unresolved`

_CALLED = re.compile(r"[^\W\d][\w$:?!.-]*")
_IMPORTED = re.compile(r"(?!.*//)[\w./:+-]+")  # not a URL, which may hold a password
_DASHES = re.compile(r"^-+(?:\[=*\[)? ?|(?:--)?\]=*\]$", re.MULTILINE)  # Lua's comment marks
_NOT_DOC = re.compile(r"\A(?:/?(?:usr/)?bin/.*|shellcheck .*)\n?")
_LAST_NAME = re.compile(rb"(?<![\w$])(?!(?:super|this)\b)([\w$]++) *+\Z")
_QUOTE = re.compile(rb"[\"']")
_WITHOUT_WORDS = bytes(ord(" ") if byte > 127 or chr(byte).isalnum() else byte for byte in range(256))


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    """One with syntax errors is read too, and gets the status `partial`."""
    assert extractor.grammar
    if not source.requested:
        refuse_machine_output(source.name, source.text)
    syntax: Syntax = import_module(f"{__package__}.{extractor.language}").SYNTAX
    parsed = Source(source.name, syntax.respell(source.text), source.deadline)
    root, outline = parsed.tree(extractor.grammar).root_node, Outline(source, facts)
    error = first_error(root) if root.has_error else None
    if error and syntax.strings:
        parsed = Source(source.name, without_quoted_words(syntax.strings, parsed.text), source.deadline)
        root = parsed.tree(extractor.grammar).root_node
    walker = _Walker(syntax, outline, FactWriter(parsed.data, grammar(extractor.grammar), Facts(), ()))
    beside_errors = _beside_errors(root) if syntax.has_bare_strings else set()
    kinds = frozenset({*syntax.definitions, *syntax.imports, *syntax.calls, syntax.arguments}) - {""}
    for node in _nodes(root, extractor.grammar, kinds):
        walker.read(node, may_call=node.id not in beside_errors)
    if re.search(f"(?:{syntax.test_file})$", source.name):
        for definition in facts.definitions:
            definition.flags |= Flag.TEST
    if source.bodies:
        note_bodies(root, extractor.grammar, _without_values(parsed.data, root, extractor.grammar, syntax), facts)
    if error:
        outline.partial(f"syntax error at line {error.start_point[0] + 1}")


@cache
def _query(grammar_name: str, types: frozenset[str]) -> Query:
    return Query(grammar(grammar_name), f"[{' '.join(f'({kind})' for kind in sorted(types))}] @node")


def _nodes(root: Node, grammar_name: str, types: frozenset[str]) -> list[Node]:
    """The nodes of these types, each before those inside it."""
    found = QueryCursor(_query(grammar_name, types)).captures(root).get("node", [])
    return sorted(found, key=lambda node: (node.start_byte, -node.end_byte))


def _beside_errors(root: Node) -> set[int]:
    """The ids of the nodes whose parent has a syntax error."""
    found: set[int] = set()
    pending = [root]
    while pending:
        if (node := pending.pop()).has_error:
            found.update(one.id for one in node.children)
            pending += node.children
    return found


def _without_values(data: bytes, root: Node, grammar_name: str, syntax: Syntax) -> bytes:
    """The text without any word but its names and comments. In a script even a bare word may be a password."""
    kept = bytearray(data.translate(_WITHOUT_WORDS))
    for node in _nodes(root, grammar_name, syntax.names):
        start, end = node.byte_range
        if "comment" in node.type or not _QUOTE.search(data, start, end):
            kept[start:end] = data[start:end]
    return bytes(kept)


class _Walker:
    def __init__(self, syntax: Syntax, outline: Outline, reader: FactWriter) -> None:
        self.syntax = syntax
        self.outline = outline
        self.reader = reader  # for its signatures and comments
        self.definitions = outline.facts.definitions
        self._open: list[tuple[int, int]] = []  # the end byte and index of each definition around the node
        self._head_end = 0  # where the last signature stops. What looks like a call in it is none
        self._called: set[tuple[int, str]] = set()

    def read(self, node: Node, *, may_call: bool) -> None:
        while self._open and self._open[-1][0] <= node.start_byte:
            self._open.pop()
        owner, kind, line = self._open[-1][1] if self._open else FILE, node.type, node.start_point[0] + 1
        declared = list(self.syntax.definitions[kind](node)) if kind in self.syntax.definitions else []
        imported = list(self.syntax.imports[kind](node)) if kind in self.syntax.imports else []
        for one in declared:
            self._define(node, one, owner)
        for name, keys, is_own, via in imported:
            if _IMPORTED.fullmatch(name):
                self.outline.link(Link(FILE, "imports", line, name[:MAX_NAME], keys, optional=not is_own, via=via))
        is_call = may_call and (kind in self.syntax.calls or kind == self.syntax.arguments)
        if is_call and not (declared or imported) and node.start_byte >= self._head_end:
            self._call(node, owner, line)

    def _call(self, node: Node, owner: int, line: int) -> None:
        source, start = self.reader.source, node.start_byte
        if node.type == self.syntax.arguments:
            before = _LAST_NAME.search(source, max(start - 2 * MAX_NAME, 0), start)
            name = before[1].decode() if before else ""
        else:
            name = "" if source.endswith(self.syntax.attribute_marks, 0, start) else self.syntax.calls[node.type](node)
        if len(name) <= MAX_NAME and _CALLED.fullmatch(name) and (owner, name) not in self._called:
            self._called.add((owner, name))
            self.outline.link(Link(owner, "calls", line, name, reason=REASON))

    def _define(self, node: Node, declared: Declared, owner: int) -> None:
        outer, first = self.definitions[owner], declared.first or node
        last, kind = declared.last or first, declared.kind
        if not 0 < len(declared.name) <= MAX_NAME or (kind in VARIABLE_KINDS and outer.kind in FUNCTION_KINDS):
            return
        if kind == "function" and outer.kind not in (*FUNCTION_KINDS, *VARIABLE_KINDS, "file", "module"):
            kind = "method"
        symbol = ".".join(filter(None, (outer.symbol, declared.qualifier, declared.name)))
        stop = min(last.end_byte if declared.body is None else declared.body.start_byte, last.end_byte)
        index = self.outline.define(
            kind,
            symbol,
            first.start_point[0] + 1,
            last.end_point[0] + (last.end_point[1] > 0),
            name=declared.name,
            parent=owner,
            signature=self._signature(first, stop) or declared.name,
            doc=self._comment(first) if declared.doc is None else declared.doc,
        )
        self.definitions[index].visibility = declared.visibility
        self.outline.offer(FILE, *self.syntax.keys(node, declared, symbol))
        self._open.append((last.end_byte, index))
        self._head_end = max(self._head_end, stop)

    def _signature(self, first: Node, stop: int) -> str:
        """Nothing if the head has a syntax error, since a string in it may not have been recognised."""
        if any(part.has_error for part in first.children if part.start_byte < stop):
            return ""
        return self.reader.signature_text(first, first.start_byte, stop).rstrip(" ,:;={")

    def _comment(self, node: Node) -> str:
        while (before := node.prev_named_sibling) is not None and before.type == "annotation":
            node = before
        return _NOT_DOC.sub("", _DASHES.sub("", self.reader.comment_above(node))).strip()
