"""Finds the functions and methods that a string in PHP may name, and lists them in `unresolved`.

Such a string may also be a mere word, so it gives no edge. A row has the definition's name, and never the string.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from extractors import expressions as ex
from extractors.facts import Flag, Role
from extractors.languages.php.callables import PARTLY_NAMED, function_name
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import is_partly_known
from pipeline.frameworks.machinery.classes import lineage_members
from pipeline.frameworks.machinery.findings import candidate
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.names import fits_parts
from pipeline.frameworks.machinery.php import classes_of, full_name
from pipeline.resolve.program import Symbol, Unit

_TAKE_NO_CALLBACK = frozenset({"function_exists", "compact", "define", "defined"})
_MAX_NESTING = 4  # of arrays in an argument


def note_possible_callees(scan: Scan) -> None:
    functions: dict[str, list[Symbol]] = defaultdict(list)
    for unit in scan.code.units.values():
        for symbol in unit.symbols:
            if symbol.kind == "function" and not symbol.definition.flags & (Flag.HIDDEN | Flag.TEST):
                functions[full_name(symbol).lower()].append(symbol)
    for unit in scan.code.units.values() if functions else ():
        _note_functions(scan, unit, functions)
    for site in scan.code.named([PARTLY_NAMED], Role.NAMED):
        _note_methods(scan, site)


def _note(scan: Scan, site: Site, namesakes: Sequence[Symbol]) -> None:
    name, candidates = namesakes[0].definition.name, list(map(candidate, namesakes))
    scan.findings.unresolved(site, name, "references", "dynamic_value", candidates)


def _note_functions(scan: Scan, unit: Unit, functions: dict[str, list[Symbol]]) -> None:
    """Any call may run a function whose name it is given."""
    linked = {one.name.lower() for one in unit.facts.references if one.role == Role.NAMED}
    strings = (at for at, one in enumerate(unit.expressions) if type(one) in (ex.Literal, ex.Template))
    names = {at: function_name(unit.expressions, at).lower() for at in strings}
    named = {at: functions[name] for at, name in names.items() if name in functions and name not in linked}
    for site in scan.code.sites(unit) if named else ():
        call = site.expression
        if type(call) is ex.Call and ex.name_of(unit.expressions[call.callee]) not in _TAKE_NO_CALLBACK:
            for at in dict.fromkeys(filter(named.__contains__, _with_items(unit, (call.callee, *call.arguments)))):
                _note(scan, site, named[at])


def _with_items(unit: Unit, values: Sequence[int]) -> Iterator[int]:
    for _ in range(_MAX_NESTING):
        yield from values
        values = list(dict.fromkeys(item for value in values for item in _items(unit.expressions[value])))


def _items(value: ex.Expression) -> Sequence[int]:
    """The values in an array or a choice. For `$handlers[$event]`, the array."""
    match value:
        case ex.Sequence(items=items) | ex.Mapping(values=items) | ex.Union(alternatives=items):
            return items
        case ex.Index():
            return (value.owner,)
    return ()


def _note_methods(scan: Scan, site: Site) -> None:
    """`$cart->{'on' . $event}()` may run each method of the cart whose name starts with `on`."""
    if type(pair := site.expression) is not ex.Tuple:
        return
    owner, name = Term.at(site).parts(pair.items)
    methods = [one for cls in classes_of(scan, owner) for one in lineage_members(scan.code, cls, "method")]
    texts = filter(is_partly_known, scan.flow.texts(name) if methods else ())
    patterns = ["".join(piece.text.lower() if piece.path else "\0" for piece in text).split("\0") for text in texts]
    for method in methods:
        if not method.unit.is_stub and any(fits_parts(method.definition.name.lower(), parts) for parts in patterns):
            _note(scan, site, [method])
