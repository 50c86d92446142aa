"""Folds an expression to the strings that it may hold, through constants, templates and string functions."""

import re
from collections.abc import Callable, Sequence
from itertools import count, islice, product
from typing import TYPE_CHECKING

from extractors import expressions as ex
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.memo import Memo
from pipeline.dataflow.rules import Effect
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import Piece, Text, is_constant, is_partly_known, joined, spell

if TYPE_CHECKING:
    from pipeline.dataflow.engine import Dataflow

_PLACEHOLDERS = {
    Effect.PRINTF: re.compile(r"%%|%(?:[(<](?P<name>\w+)[)>]|\[?(?P<ordinal>\d{1,3})[$\]])?[-+#0-9.]*[a-zA-Z]"),
    Effect.BRACES: re.compile(r"\{\{|\}\}|\{(?:(?P<index>\d{1,3})|(?P<name>\w+))?(?:[!:,][^{}]*)?\}"),
}
_TRIMS_SLASHES = re.compile(r"/(?:[\^$+*|]|\\/)+/g?")


class Strings:
    """In each method, `depth` counts the strings that the one being folded is a part of."""

    def __init__(self, flow: "Dataflow") -> None:
        self.flow, self.rules = flow, flow.rules
        self._nulls = flow.evaluator.language.nulls
        self._memo: Memo[tuple[Term, int], Text] = Memo(flow.context, self._fold, lambda asked: (_hole(asked[0]),))

    def fold(self, term: Term | None, depth: int = 0) -> list[Text]:
        return list(self._memo.get((term, depth))) if term else []

    def _fold(self, asked: tuple[Term, int]) -> tuple[Text, ...]:
        term, depth = asked
        origins = self.flow.origins(term)[: BUDGET.alternatives] if depth < BUDGET.string_nesting else []
        folded = [(origin, self._of_origin(origin, depth + 1)) for origin in origins]
        if any(texts for _, texts in folded):  # a setting with a default, as in `env.URL || "/api"`, is that default
            folded = [(origin, texts) for origin, texts in folded if texts is not None or not self._is_setting(origin)]
        texts = [text for _, texts in folded for text in ([_hole(term)] if texts is None else texts)]
        return tuple(dict.fromkeys(texts))[: BUDGET.alternatives] or (_hole(term),)

    def _is_setting(self, origin: Term) -> bool:
        while type(index := origin.expression) is ex.Index:
            origin = origin.part(index.owner)
        return any(map(self.rules.reads_setting, self.flow.callee_names(origin)))

    def _of_origin(self, origin: Term, depth: int) -> list[Text] | None:
        """None if nothing is known of the origin, and an empty list if it is null."""
        match expression := origin.expression:
            case ex.Literal() if expression.type_name in self._nulls:
                return []
            case ex.Literal(text=str(text)):
                return [(Piece(text, origin.unit.path),)]
            case ex.Member() if self.rules.constants:
                names = (f"{owner}.{expression.name}" for owner in self.flow.external_names(origin))
                known = (self.rules.constants[name] for name in names if name in self.rules.constants)
                return [(Piece(text, origin.unit.path),) for text in known] or None
            case ex.Template():
                return joined([self.fold(part, depth) for part in origin.parts(expression.parts[: BUDGET.pieces])])
            case ex.Call():
                texts = self._of_call(origin, depth)
                return texts if any(map(is_partly_known, texts)) else None
        return None

    def _of_call(self, call: Term, depth: int) -> list[Text]:
        names, operands = self.flow.callee_names(call), call.arguments()
        if convert := self.rules.injector(names):
            return [convert(text) for text in self.fold(call.argument(0, "value"), depth)]
        effect = next(filter(None, map(self.rules.effect_of, names)), None)
        if effect is None and (receiver := call.receiver()) and not self.flow.own_callees(call):
            effect = self.rules.methods.get(call.method_name())
            operands = operands if effect == Effect.DEFAULT else [receiver, *operands]
        if effect in (Effect.DEFAULT, Effect.FALLBACK):
            defaults = operands[1:2] if effect == Effect.DEFAULT else operands[-1:]
            return self._default(call.argument(None, "default", "&") or next(iter(defaults), None), depth)
        return self._apply(effect, call, operands, depth) if effect and operands else []

    def _default(self, given: Term | None, depth: int) -> list[Text]:
        """Folds a default value, which may be given as a closure that makes it."""
        if given and (closure := given.defined()) and closure.kind == "lambda":
            return [text for value in given.parts(closure.definition.values) for text in self.fold(value, depth)]
        return self.fold(given, depth)

    def _apply(self, effect: Effect, call: Term, operands: list[Term], depth: int) -> list[Text]:
        if effect == Effect.JOIN:
            return self._join(operands, call.unit.path, depth)
        if effect == Effect.REPLACE:
            return self._replace(operands, depth) if len(operands) == 3 else []
        first = self.fold(operands[0], depth)
        if effect in _PLACEHOLDERS:
            return [text for pattern in first for text in self._format(effect, pattern, call, operands[1:], depth)]
        if effect == Effect.SAME:
            return first
        if effect in (Effect.LOWER, Effect.UPPER):
            case = str.lower if effect == Effect.LOWER else str.upper
            return [tuple(Piece(case(p.text), p.path) if p.path else p for p in text) for text in first]
        parts = [first, *(self.fold(operand, depth) for operand in operands[1 : BUDGET.pieces])]
        if effect == Effect.CONCATENATE:
            return joined(parts)
        return [_COMBINERS[effect](choice) for choice in islice(product(*parts), BUDGET.alternatives)]

    def _replace(self, operands: list[Term], depth: int) -> list[Text]:
        """Replaces a known string. Of regular expressions, only one that trims slashes is understood."""
        subject, pattern, replacement = operands
        if ex.is_literal(pattern.expression, "RegExp"):
            return self.fold(subject, depth) if _TRIMS_SLASHES.fullmatch(ex.text_of(pattern.expression) or "") else []
        if not (olds := [spell(old) for old in self.fold(pattern, depth) if is_constant(old) and spell(old)]):
            return []
        choices = product(self.fold(subject, depth), olds, self.fold(replacement, depth))
        return [_replaced(*choice) for choice in islice(choices, BUDGET.alternatives)]

    def _join(self, operands: list[Term], path: str, depth: int) -> list[Text]:
        """Folds both `items.join(separator)` and `separator.join(items)`."""
        lists = [self.flow.items(operand) for operand in operands[: BUDGET.pieces]]
        separator: list[Text] = [(Piece("", path),)]
        if lists[0] != operands[:1]:
            items, separator = lists[0], self.fold(operands[1], depth) if operands[1:] else separator
        elif len(lists) > 2 or lists[1:] != [[operand] for operand in operands[1:]]:
            items, separator = [item for items in lists[1:] for item in items], self.fold(operands[0], depth)
        else:
            return []
        if any(_has_unknown_length(item) for item in items):
            return []
        return joined([part for item in items for part in (separator, self.fold(item, depth))][1:])

    def _format(self, effect: Effect, pattern: Text, call: Term, values: list[Term], depth: int) -> list[Text]:
        """Fills the placeholders of a format string, by position or by name."""
        if len(values) == 1 and effect == Effect.PRINTF:  # `"%s/%s" % (a, b)`
            values = self.flow.items(values[0])
        parts: list[list[Text]] = []
        following = count()
        for piece in pattern:
            done = 0
            for found in _PLACEHOLDERS[effect].finditer(piece.text) if piece.path else ():
                parts.append([(Piece(piece.text[done : found.start()], piece.path),)])
                done, keys = found.end(), found.groupdict()
                if found[0] in ("%%", "{{", "}}"):
                    parts.append([(Piece(found[0][0], piece.path),)])
                elif name := keys["name"]:
                    mapped = self.flow.field(values[0], name) if values else []
                    value = call.argument(None, name) or next(iter(mapped), None)
                    texts = self.fold(value, depth)
                    parts.append(texts if texts and texts != [(_NAMELESS,)] else [(Piece(name, None),)])
                else:
                    written = keys.get("index") or keys.get("ordinal")
                    at = int(written) - ("ordinal" in keys) if written else next(following)
                    parts.append(self.fold(values[at], depth) if 0 <= at < len(values) else [(_NAMELESS,)])
            parts.append([(Piece(piece.text[done:], piece.path),)])
        return joined(parts)


def _has_unknown_length(item: Term) -> bool:
    return isinstance(item.expression, (ex.Spread, ex.Unknown))


def _replaced(text: Text, old: str, new: Text) -> Text:
    pieces: list[Piece] = []
    for piece in text:
        first, *rest = piece.text.split(old, BUDGET.pieces) if piece.path else [piece.text]
        pieces += [Piece(first, piece.path), *(one for part in rest for one in (*new, Piece(part, piece.path)))]
    return tuple(pieces[: BUDGET.pieces])


def _trim_start(texts: Sequence[Text]) -> Text:
    pieces = [piece for piece in texts[0] if piece.text]
    if pieces and pieces[0].path and texts[1:]:
        pieces[0] = Piece(pieces[0].text.removeprefix(spell(texts[1])), pieces[0].path)
    return tuple(pieces)


def _trim_end(texts: Sequence[Text]) -> Text:
    pieces = [piece for piece in texts[0] if piece.text]
    if pieces and pieces[-1].path and texts[1:]:
        pieces[-1] = Piece(pieces[-1].text.removesuffix(spell(texts[1])), pieces[-1].path)
    return tuple(pieces)


def _join_path(texts: Sequence[Text]) -> Text:
    whole = texts[0]
    for text in filter(spell, texts[1:]):
        slash = (Piece("/", next((piece.path for piece in (*text, *whole) if piece.path), None) or "."),)
        whole = _trim_end((whole, slash)) + slash + _trim_start((text, slash)) if spell(whole) else text
    return whole[: BUDGET.pieces]


def _resolve_url(texts: Sequence[Text]) -> Text:
    """Resolves a reference against a base: `/a` keeps only the base's host, and `a` also its folder."""
    base, reference = texts[0], texts[-1]
    if len(texts) == 1 or "://" in spell(reference):
        return reference
    if not is_constant(base):
        return _join_path((base, reference))
    kept = re.match(r"(\w+://[^/]*)?" if spell(reference).startswith("/") else r"(\w+://[^/]*)?(.*/)?", spell(base))
    return _join_path(((Piece(kept[0], base[0].path),), reference)) if kept and kept[0] else reference


_NAMELESS = Piece("value", None)
_COMBINERS: dict[Effect, Callable[[Sequence[Text]], Text]] = {
    Effect.TRIM_START: _trim_start,
    Effect.TRIM_END: _trim_end,
    Effect.JOIN_PATH: _join_path,
    Effect.RESOLVE_URL: _resolve_url,
    Effect.RELATIVE_URL: lambda texts: _resolve_url(texts[::-1]),
}


def _hole(term: Term) -> Text:
    """A hole that is named after the variable in it, even through conversions: `id` for `str(id)` and `id.trim()`."""
    while term.is_call:
        arguments = term.arguments()
        inner = arguments[0] if len(arguments) == 1 else None if arguments else term.receiver()
        if inner is None or not isinstance(inner.expression, (ex.Name, ex.Member, ex.Parameter, ex.Call)):
            break
        term = inner
    expression = term.expression
    name = ex.name_of(expression)
    if type(expression) is ex.Parameter:
        name = term.unit.symbols[expression.function].definition.parameters[expression.position].name
    return (Piece(name, None) if name else _NAMELESS,)
