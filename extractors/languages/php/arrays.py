"""Types the results and callbacks of PHP's array functions.

A stub cannot, because these functions take every kind of array and iterator, and the stubs of those share no ancestor.
"""

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.languages.php.walker import LIST, PhpWalker

_ONE_ITEM = frozenset(
    {"array_pop", "array_shift", "end", "reset", "current", "next", "prev", "array_first", "array_last", "array_find"}
)
_SOME_ITEMS = frozenset(
    {"array_values", "array_reverse", "array_slice", "array_splice", "array_unique", "array_filter", "array_diff"}
    | {"array_diff_key", "array_intersect_key", "iterator_to_array"}
)
_ALL_ITEMS = frozenset({"array_merge", "array_replace"})
_CALLBACK_SECOND = frozenset({"array_filter", "array_walk", "array_find", "array_any", "array_all", "usort", "uasort"})


def array_result(walker: PhpWalker, name: str, arguments: tuple[int, ...]) -> int:
    """The result of a call of an array function, or `UNKNOWN` for any other function."""
    if not arguments:
        return UNKNOWN
    if name in _CALLBACK_SECOND and arguments[1:]:
        _give_items(walker, arguments[1], arguments[0], 2 if name.endswith("sort") else 1)
    if name in _ONE_ITEM:
        return walker.element(arguments[0])
    if name in _SOME_ITEMS:
        return walker.built_in(LIST, walker.element(arguments[0]))
    if name in _ALL_ITEMS:
        return walker.union(arguments)
    if name == "array_map" and arguments[1:]:
        _give_items(walker, arguments[0], arguments[1], 1)
        return walker.built_in(LIST, walker.add(ex.Call(arguments[0])))
    return walker.class_of(arguments[0]) if name == "get_class" else UNKNOWN


def _give_items(walker: PhpWalker, callback: int, array: int, count: int) -> None:
    """Say that a closure's first parameters are items of an array."""
    if type(closure := walker.expressions[callback]) is ex.Defined:
        for parameter in walker.definitions[closure.definition].parameters[:count]:
            parameter.type = parameter.type or walker.element(array)
