"""Parses Cypher into clauses. An error gives the position of the first thing that the grammar does not accept."""

import re
from dataclasses import replace
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from pipeline.errors import LimitError
from pipeline.query.cypher.syntax import (
    Clause,
    CypherError,
    Expression,
    Item,
    Match,
    Node,
    Pattern,
    Position,
    Projection,
    Properties,
    Relationship,
    Unwind,
)

MAX_CHARACTERS = 100_000
MAX_NESTING = 64

_WRITES = {"CREATE", "MERGE", "SET", "DELETE", "DETACH", "REMOVE", "FOREACH", "DROP", "LOAD"}
_UNSUPPORTED = {"CALL", "UNION", "USE", "USING", "SHOW", "EXPLAIN", "PROFILE"}
_HINTS = {
    "!=": "write <>",
    "'": "is a quote left open?",
    '"': "is a quote left open?",
    "|": "reduce(), pattern comprehensions, and `n:A|B` outside a pattern are not supported",
}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\\": "\\", "'": "'", '"': '"'}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)", re.DOTALL)
_TUPLES = {"items", "order", "patterns", "labels", "properties", "entry", "detail", "query"}
_OPERATORS = {"disjunction": "or", "conjunction_of": "and", "negated": "not", "listed": "list"}
_OPERATORS |= {form: form for form in ("is_null", "minus", "index", "null")}


@cache
def _parser() -> Lark:
    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", start="query", propagate_positions=True)


def parse(text: str) -> tuple[Clause, ...]:
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"the query is longer than {MAX_CHARACTERS:,} characters; pass long lists as parameters")
    try:
        clauses: tuple[Clause, ...] = _Builder(text).build(_parser().parse(text), 0)
    except UnexpectedInput as error:
        raise _rejection(text, error) from None
    return clauses


def _rejection(text: str, error: UnexpectedInput) -> CypherError:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        lines = text.rstrip().split("\n")
        return CypherError(Position(len(lines), len(lines[-1]) + 1), "the query is unfinished; it must end with RETURN")
    at, rest = Position(error.line, error.column), text[error.pos_in_stream :]
    word = re.findall(r"\w{1,40}|!=|.", rest[:40], re.DOTALL)[0]
    if re.search(r"shortestpaths?\s*\(?$", text[: error.pos_in_stream][-40:] + word, re.IGNORECASE):
        return CypherError(at, "shortest paths are not supported; use `codelake path`, or ORDER BY length(p) LIMIT 1")
    if word.upper() in _WRITES:
        return CypherError(at, f"{word.upper()} is not supported: queries only read")
    if word.upper() in _UNSUPPORTED:
        return CypherError(at, f"{word.upper()} is not supported")
    return CypherError(at, f"unexpected {word!r}; {_HINTS.get(word, 'docs/cypher.md lists what is supported')}")


def _unescape(at: Position, text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if len(escape[1]) > 1:
            return chr(int(escape[1][1:], 16))
        if escape[1] not in _ESCAPES:
            raise CypherError(at, f"unknown escape {escape[0]}; write a backslash as two")
        return _ESCAPES[escape[1]]

    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


class _Builder:
    """A method for each rule of the grammar, called with the rule's position and its built children."""

    def __init__(self, text: str) -> None:
        self.text = text

    def build(self, tree: Any, depth: int) -> Any:
        if not isinstance(tree, Tree):
            return tree
        at = Position(tree.meta.line, tree.meta.column)
        if depth > MAX_NESTING:
            raise LimitError(f"{at}: the query nests deeper than {MAX_NESTING} levels")
        children = tuple(self.build(child, depth + 1) for child in tree.children)
        if tree.data in _TUPLES:
            return children
        if tree.data in ("alternatives", "types", "label_test"):
            return tuple(name.lower() for name in children)
        if tree.data in _OPERATORS:
            return Expression(at, _OPERATORS[tree.data], None, children)
        if tree.data == "item":
            return self.item(at, self.text[tree.meta.start_pos : tree.meta.end_pos], *children)
        return getattr(self, tree.data)(at, *children)

    def name(self, at: Position, token: Token) -> str:
        return token[1:-1].replace("``", "`") if token.type == "QUOTED_NAME" else str(token)

    def match(self, at: Position, optional: Token | None, patterns: Any, where: Expression | None) -> Match:
        return Match(at, patterns, where, optional is not None)

    def unwind(self, at: Position, source: Expression, name: str) -> Unwind:
        return Unwind(at, source, name)

    def with_clause(self, at: Position, projection: Projection, where: Expression | None) -> Projection:
        for item in projection.items:
            if not item.is_named:
                raise CypherError(item.at, "an expression in WITH needs a name; add AS")
        return replace(projection, where=where)

    def projection(self, at: Position, distinct: Any, items: Any, order: Any, skip: Any, limit: Any) -> Projection:
        star = isinstance(items[0], Token)
        return Projection(at, distinct is not None, star, items[star:], order or (), skip, limit)

    def item(self, at: Position, text: str, expression: Expression, alias: str | None) -> Item:
        name = alias or (expression.value if expression.form == "variable" else None)
        return Item(at, expression, name or text, name is not None)

    def sort(self, at: Position, key: Expression, direction: Token | None) -> tuple[Expression, bool]:
        return key, direction is not None and direction.type == "DESCENDING"

    def pattern(self, at: Position, name: str | None, *parts: Any) -> Pattern:
        return Pattern(at, name, parts[::2], parts[1::2])

    def node(self, at: Position, name: str | None, labels: Any, properties: Any) -> Node:
        return Node(at, name, labels or (), properties or ())

    def relationship(self, at: Position, left: Token | None, detail: Any, right: Token | None) -> Relationship:
        name, types, hops, properties = detail or (None,) * 4
        return Relationship(at, name, types or (), hops, properties or (), bool(right) - bool(left))

    def hops(self, at: Position, least: Any, dots: Token | None, most: Any) -> tuple[int, int | None]:
        most = most if dots else least
        return int(least or 1), None if most is None else int(most)

    def literal(self, at: Position, token: Token) -> Expression:
        if token.type == "STRING":
            return Expression(at, "string", _unescape(at, token[1:-1]))
        if token.type == "BOOLEAN":
            return Expression(at, "boolean", token.lower() == "true")
        return Expression(at, token.type.lower(), int(token) if token.type == "INTEGER" else float(token))

    def parameter(self, at: Position, token: Token) -> Expression:
        return Expression(at, "parameter", token[1:])

    def variable(self, at: Position, name: str) -> Expression:
        return Expression(at, "variable", name)

    def group(self, at: Position, inner: Expression) -> Expression:
        return inner

    def binary(self, at: Position, left: Expression, operator: Token, right: Expression) -> Expression:
        at = Position(operator.line or at.line, operator.column or at.column)
        return Expression(at, "binary", operator.lower(), (left, right))

    def chain(self, at: Position, *parts: Any) -> Expression:
        links = tuple(self.binary(at, *parts[start : start + 3]) for start in range(0, len(parts) - 1, 2))
        return links[0] if len(links) == 1 else Expression(at, "and", None, links)

    def is_not_null(self, at: Position, operand: Expression) -> Expression:
        return Expression(at, "not", None, (Expression(at, "is_null", None, (operand,)),))

    def labelled(self, at: Position, operand: Expression, labels: tuple[str, ...]) -> Expression:
        return Expression(at, "labelled", tuple((label,) for label in labels), (operand,))

    def lookup(self, at: Position, operand: Expression, key: str) -> Expression:
        return Expression(at, "property", key, (operand,))

    def sliced(self, at: Position, source: Expression, start: Any, dots: Token, end: Any) -> Expression:
        bounds = (start or Expression(at, "integer", 0), end or Expression(at, "integer", 2**31))
        return Expression(at, "slice", None, (source, *bounds))

    def comprehension(self, at: Position, name: Token, _: Token, source: Any, where: Any, result: Any) -> Expression:
        parts = (source, where or Expression(at, "boolean", True), result or self.variable(at, str(name)))
        return Expression(at, "comprehension", str(name), parts)

    def quantified(self, at: Position, word: Token, name: str, _: Token, source: Any, where: Any) -> Expression:
        return Expression(at, "quantified", (word.lower(), name), (source, where))

    def call(self, at: Position, name: str, distinct: Token | None, *arguments: Any) -> Expression:
        if arguments and isinstance(arguments[0], Token):
            if name.lower() != "count" or distinct:
                raise CypherError(at, "only count(*) takes a star")
            arguments = (Expression(at, "integer", 1),)
        if name.lower() == "exists" and len(arguments) == 1:
            return arguments[0] if arguments[0].form == "pattern" else self.is_not_null(at, arguments[0])
        if name.lower() == "size" and [argument.form for argument in arguments] == ["pattern"]:
            return Expression(at, "count", arguments[0].value)
        return Expression(at, "call", name.lower(), arguments, distinct is not None)

    def case(self, at: Position, subject: Expression | None, *parts: Any) -> Expression:
        branches = [*parts[:-1], parts[-1] or Expression(at, "null")]
        if subject:
            branches[:-1:2] = [Expression(test.at, "binary", "=", (subject, test)) for test in branches[:-1:2]]
        return Expression(at, "case", None, tuple(branches))

    def map(self, at: Position, entries: Properties) -> Expression:
        return Expression(at, "map", tuple(key for key, _ in entries), tuple(value for _, value in entries))

    def map_projection(self, at: Position, name: str, *members: tuple[str, Expression | None]) -> Expression:
        subject = self.variable(at, name)
        entries = tuple((key, value or self.lookup(at, subject, key)) for key, value in members)
        return self.case(at, None, self.is_not_null(at, subject), self.map(at, entries), None)

    def given_member(self, at: Position, entry: tuple[str, Expression]) -> tuple[str, Expression]:
        return entry

    def own_member(self, at: Position, key: str) -> tuple[str, None]:
        return key, None

    def subquery(self, at: Position, word: Token, patterns: Any, where: Expression | None) -> Expression:
        return Expression(at, word.lower(), Match(at, patterns, where))

    def pattern_test(self, at: Position, *parts: Any) -> Expression:
        return Expression(at, "pattern", Match(at, (self.pattern(at, None, *parts),)))
