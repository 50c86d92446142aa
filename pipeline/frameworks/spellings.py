"""A value or type in; the dotted names that it was made under out, even where their code is not indexed."""

from collections.abc import Iterator
from itertools import islice

from extractors.facts import Op
from pipeline.frameworks.tracing import Term, Tracer
from pipeline.resolve.values import Found

MAX_STEPS = 200
MAX_SPELLINGS = 16
_WRAPPING = (Op.CALL, Op.INSTANCE, Op.CLASS_OF, Op.THROUGH, Op.INDEX)


def spellings(tracer: Tracer, term: Term) -> list[str]:
    """As `pb.NewCartClient` for what `pb.NewCartClient(conn)` gave. The repository's own types have no spelling."""
    return list(dict.fromkeys([*tracer.external(term), *islice(_spell(tracer, term), MAX_SPELLINGS)]))


def _spell(tracer: Tracer, start: Term) -> Iterator[str]:
    pending = [(start, "")]
    for _, (term, suffix) in zip(range(MAX_STEPS), pending, strict=False):  # grows
        expression = term.expression
        op, earlier = expression[0], [origin for origin in tracer.origins(term) if origin != term]
        denoted = tracer.evaluator.denote(term.unit, term.id) if op in (Op.NAME, Op.MEMBER, Op.DEFINITION) else None
        if type(denoted) is Found and not (own := denoted.symbols[0]).unit.is_stub:
            earlier.append(Term(own.unit, own.definition.type))
        elif op == Op.PARAMETER:
            earlier.append(term.part(term.unit.symbols[expression[1]].definition.parameters[expression[2]].type))
        elif op == Op.FIRST:
            earlier += map(term.part, expression[1])
        elif op in _WRAPPING:
            earlier.append(term.part(expression[1]))
        elif op == Op.MEMBER:
            yield expression[2] + suffix
            pending.append((term.part(expression[1]), f".{expression[2]}{suffix}"))
        elif op in (Op.NAME, Op.MODULE):
            yield expression[2 if op == Op.NAME else 1] + suffix
        pending += [(found, suffix) for found in earlier if found.id]
