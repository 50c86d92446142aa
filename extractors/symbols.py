"""Gives each definition its `symbol` and `namespace`.

Different things in one file get different symbols: `Cart.add(int)` and `Cart.add(String)`, or `run` and `run#2`.
"""

from collections import defaultdict

from extractors.facts import FUNCTION_KINDS, Definition, Flag

# The same name in two hidden scopes of these kinds is one thing, for example in two branches of an `#if`.
_OPEN_KINDS = ("impl", "namespace")


def name_symbols(definitions: list[Definition]) -> None:
    """Name the definitions level by level, since a member's symbol starts with its parent's final symbol."""
    children: dict[int, list[int]] = defaultdict(list)
    for index, definition in enumerate(definitions[1:], 1):
        children[definition.parent].append(index)
    level = children[0]
    while level:
        namesakes: dict[tuple[str, str], list[Definition]] = defaultdict(list)
        following: list[int] = []
        for index in level:  # the list grows: a hidden scope's children are named on the same level
            definition = definitions[index]
            _name(definition, definitions[definition.parent])
            if definition.flags & Flag.HIDDEN:
                level += children[index]
            else:
                namesakes[definition.namespace, definition.symbol].append(definition)
                following += children[index]
        for group in namesakes.values():
            if len(group) > 1:
                _tell_apart(group, definitions)
        level = following


def _name(definition: Definition, parent: Definition) -> None:
    definition.namespace, definition.symbol = parent.namespace, parent.symbol
    definition.flags |= parent.flags & Flag.TEST
    if definition.kind == "namespace":
        definition.namespace = _dotted(parent.namespace, definition.name)
    elif definition.kind == "impl" or definition.flags & Flag.PARTIAL or not definition.flags & Flag.HIDDEN:
        definition.symbol = _dotted(parent.symbol, definition.name)


def _dotted(outer: str, name: str) -> str:
    return f"{outer}.{name}" if outer and name else outer or name


def _tell_apart(group: list[Definition], definitions: list[Definition]) -> None:
    """Add variants, and then numbers, to the symbols of definitions that have the same one."""
    by_kind: dict[str, list[Definition]] = defaultdict(list)
    for definition in group:
        by_kind["function" if definition.kind in FUNCTION_KINDS else definition.kind].append(definition)
    for same_kind in by_kind.values():
        suffixed = len({definition.variant for definition in same_kind}) > 1
        scope_numbers: dict[str, dict[int, int]] = defaultdict(dict)
        for definition in sorted(same_kind, key=lambda definition: definition.start_line):
            parent = definitions[definition.parent]
            closed = parent.flags & (Flag.HIDDEN | Flag.PARTIAL) == Flag.HIDDEN and parent.kind not in _OPEN_KINDS
            numbers = scope_numbers[definition.variant]
            number = numbers.setdefault(definition.parent if closed else -1, len(numbers) + 1)
            if suffixed and definition.variant.endswith("."):
                definition.symbol = _dotted(parent.symbol, definition.variant + definition.name)
            elif suffixed:
                definition.symbol += definition.variant
            if number > 1:
                definition.symbol += f"#{number}"
