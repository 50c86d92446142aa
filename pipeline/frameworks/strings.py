"""An expression in, the strings that it may hold out: constants folded across files, with holes for the rest."""

import re
from collections.abc import Callable, Sequence
from itertools import count, islice, product
from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import Op
from pipeline.frameworks.text_functions import METHODS, PLACEHOLDERS, Effect, effect_of_function, makes_list
from pipeline.frameworks.tracing import Term, Tracer

MAX_ALTERNATIVES = 16
MAX_DEPTH = 12
MAX_PIECES = 200
MAX_FOLDS = 2000  # for one question

_ENVIRONMENT = re.compile(
    r"os\.(environ|getenv|Getenv|LookupEnv)\b|(node:)?process\.env\b|import\.meta\.env\b|ENV\b|std\.env\.var"
    r"|.*\b(System\.getenv|Environment\.GetEnvironmentVariable)\b"
)
_SPRING_DEFAULT = re.compile(r"\$\{[^:{}]*:([^{}]*)\}")


class Piece(NamedTuple):
    text: str  # for a hole, the name of what fills it
    path: str | None  # the file in which the text is written; None for a hole


Text = tuple[Piece, ...]


def spell(text: Text) -> str:
    """Holes are written `{name}`."""
    return "".join(piece.text if piece.path else f"{{{piece.text}}}" for piece in text)


def is_constant(text: Text) -> bool:
    return all(piece.path for piece in text)


class Strings:
    def __init__(self, tracer: Tracer) -> None:
        self.tracer = tracer
        self.nulls = tracer.evaluator.language.nulls
        self._folds = 0

    def constants(self, term: Term | None) -> list[str]:
        return [spell(text) for text in self.fold(term) if is_constant(text)]

    def fold(self, term: Term | None, depth: int = 0) -> list[Text]:
        """A setting that has a default, as in `process.env.URL || "/api"`, folds to that default."""
        if term is None:
            return []
        self._folds = self._folds + 1 if depth else 0
        origins = self.tracer.origins(term)[:MAX_ALTERNATIVES] if depth < MAX_DEPTH and self._folds < MAX_FOLDS else []
        folded = [(origin, self._of_origin(origin, depth + 1)) for origin in origins]
        if any(texts for _, texts in folded):
            folded = [(origin, texts) for origin, texts in folded if texts is not None or not self._is_setting(origin)]
        texts = [text for _, texts in folded for text in ([_hole(term)] if texts is None else texts)]
        return list(dict.fromkeys(texts))[:MAX_ALTERNATIVES] or [_hole(term)]

    def items(self, term: Term | None) -> list[Term]:
        """The items of a list that is written out; any other value is its own one item."""
        origins = self.tracer.origins(term)
        lists = [items for origin in origins if (items := self._listed(origin)) is not None]
        return [item for items in lists for item in items] if lists or term is None else [term]

    def _listed(self, origin: Term) -> list[Term] | None:
        expression = origin.expression
        if type(expression) is ex.First:  # a typed literal: the type, then the items
            return self._listed(origin.part(expression[1][-1]))
        if isinstance(expression, (ex.Sequence, ex.Tuple)):
            return [origin.part(item) for item in expression[1 if type(expression) is ex.Tuple else 2][:MAX_PIECES]]
        is_list = type(expression) is ex.Call and any(map(makes_list, self.tracer.api(origin)))
        return origin.arguments() if is_list else None

    def _is_setting(self, origin: Term) -> bool:
        while type(origin.expression) is ex.Index:
            origin = origin.part(origin.expression[1])
        return any(_ENVIRONMENT.match(name) for name in self.tracer.api(origin))

    def _of_origin(self, origin: Term, depth: int) -> list[Text] | None:
        """None where nothing is known."""
        expression = origin.expression
        if type(expression) is ex.Literal and expression[1] in self.nulls:
            return []
        if type(expression) is ex.Literal and expression[2] is not None:
            return [(Piece(expression[2], origin.unit.path),)]
        if expression[::2] == (Op.MEMBER, "Empty") and self.tracer.external(origin) == ["System.String"]:
            return [(Piece("", origin.unit.path),)]
        if type(expression) is ex.Template:
            return joined([self.fold(origin.part(part), depth) for part in expression[1][:MAX_PIECES]])
        texts = self._of_call(origin, depth) if type(expression) is ex.Call else []
        return texts if any(piece.path for text in texts for piece in text) else None

    def _of_call(self, call: Term, depth: int) -> list[Text]:
        """A method's receiver counts as its first argument."""
        names, operands = self.tracer.api(call), call.arguments()
        if any(name.endswith("annotation.Value") for name in names):
            return [with_defaults(text) for text in self.fold(call.argument(0, "value"), depth)]
        effect = next(filter(None, map(effect_of_function, names)), None)
        if effect is None and (receiver := call.receiver()) and not self.tracer.is_own(call):
            effect = METHODS.get(call.unit.expressions[call.expression[1]][2])
            operands = operands if effect == Effect.DEFAULT else [receiver, *operands]
        if effect in (Effect.DEFAULT, Effect.FALLBACK):
            defaults = operands[1:2] if effect == Effect.DEFAULT else operands[-1:]
            return self._default(call.argument(None, "default", "&") or next(iter(defaults), None), depth)
        return self._apply(effect, call, operands, depth) if effect and operands else []

    def _default(self, given: Term | None, depth: int) -> list[Text]:
        """A default may be given as a closure that makes it."""
        if given and type(given.expression) is ex.Defined:
            definition = given.unit.symbols[given.expression[1]].definition
            if definition.kind == "lambda":
                return [text for value in definition.values for text in self.fold(given.part(value), depth)]
        return self.fold(given, depth)

    def _apply(self, effect: Effect, call: Term, operands: list[Term], depth: int) -> list[Text]:
        if effect == Effect.JOIN:
            return self._join(operands, call.unit.path, depth)
        first = self.fold(operands[0], depth)
        if effect in PLACEHOLDERS:
            return [text for pattern in first for text in self._format(effect, pattern, call, operands[1:], depth)]
        if effect in (Effect.RECEIVER, Effect.ARGUMENT):
            return first
        if effect in (Effect.LOWER, Effect.UPPER):
            case = str.lower if effect == Effect.LOWER else str.upper
            return [tuple(Piece(case(p.text), p.path) if p.path else p for p in text) for text in first]
        parts = [first, *(self.fold(operand, depth) for operand in operands[1:MAX_PIECES])]
        if effect == Effect.CONCATENATE:
            return joined(parts)
        return [_COMBINERS[effect](choice) for choice in islice(product(*parts), MAX_ALTERNATIVES)]

    def _join(self, operands: list[Term], path: str, depth: int) -> list[Text]:
        lists = [self.items(operand) for operand in operands[:MAX_PIECES]]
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
        if len(values) == 1 and effect == Effect.PRINTF:  # `"%s/%s" % (a, b)`
            values = self.items(values[0])
        parts: list[list[Text]] = []
        following = count()
        for piece in pattern:
            done = 0
            for found in PLACEHOLDERS[effect].finditer(piece.text) if piece.path else ():
                parts.append([(Piece(piece.text[done : found.start()], piece.path),)])
                done, keys = found.end(), found.groupdict()
                if found[0] in ("%%", "{{", "}}"):
                    parts.append([(Piece(found[0][0], piece.path),)])
                elif name := keys["name"]:
                    mapped = self.tracer.field(values[0], name) if values else []
                    value = call.argument(None, name) or next(iter(mapped), None)
                    texts = self.fold(value, depth)
                    parts.append(texts if texts and texts != [(_NAMELESS,)] else [(Piece(name, None),)])
                else:
                    written = keys.get("index") or keys.get("ordinal")
                    at = int(written) - ("ordinal" in keys) if written else next(following)
                    parts.append(self.fold(values[at], depth) if 0 <= at < len(values) else [(_NAMELESS,)])
            parts.append([(Piece(piece.text[done:], piece.path),)])
        return joined(parts)


def joined(parts: list[list[Text]]) -> list[Text]:
    return [sum(choice, ())[:MAX_PIECES] for choice in islice(product(*parts), MAX_ALTERNATIVES)]


def with_defaults(text: Text) -> Text:
    """Spring's `${key:default}` is its default, and `${key}` a hole."""
    pieces = []
    for piece in text:
        parts = re.split(r"[$#]\{([^{}]*)\}", _SPRING_DEFAULT.sub(r"\1", piece.text)) if piece.path else [piece.text]
        pieces += [Piece(part, None if at % 2 else piece.path) for at, part in enumerate(parts) if part]
    return tuple(pieces)


def _has_unknown_length(item: Term) -> bool:
    return isinstance(item.expression, (ex.Spread, ex.Unknown))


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
    return whole[:MAX_PIECES]


def _resolve_url(texts: Sequence[Text]) -> Text:
    """A reference that starts with a slash keeps only the base's origin, and any other its folder."""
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
    """It is named for what it holds, whatever converts that: `id` for `str(id)` and `id.toString()`."""
    while type(term.expression) is ex.Call:
        arguments = term.arguments()
        inner = arguments[0] if len(arguments) == 1 else None if arguments else term.receiver()
        if inner is None or not isinstance(inner.expression, (ex.Name, ex.Member, ex.Parameter, ex.Call)):
            break
        term = inner
    expression, name = term.expression, ""
    if isinstance(expression, (ex.Name, ex.Member)):
        name = expression[2]
    elif type(expression) is ex.Parameter:
        name = term.unit.symbols[expression[1]].definition.parameters[expression[2]].name
    return (Piece(name, None) if name else _NAMELESS,)
