"""Counts each function's cyclomatic complexity while the walker runs: one, plus one for each decision in its code.

A language's `Decisions` name the types of syntax node at which control can take several ways. When the walk reaches
such a node, a rule gives the byte offset of each decision in it. A rule also covers the parts that the node's handler
reads itself, such as `elif` clauses, since the walk never dispatches on those. At the end, each offset goes to the
innermost named function around it, so a lambda counts for the function that holds it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Final

from tree_sitter import Node

from extractors.facts import Definition, Flag

Rule = Callable[[Node], Iterable[int]]
Decisions = Mapping[str, Rule]  # by node type
Span = tuple[int, int, int]  # a function's start byte, end byte and index

MEASURED_KINDS: Final = frozenset({"function", "method", "constructor"})


def keyword(node: Node) -> Iterable[int]:
    """The rule for a node that starts with its keyword, such as a loop."""
    return (node.start_byte,)


def infix(node: Node) -> Iterable[int]:
    """The rule for a node that starts with an operand, such as `a ? b : c`."""
    return [child.start_byte for child in node.children[1:2]]


def operators(*spellings: str) -> Rule:
    """The rule for binary operators that may skip their right side. It follows a chain such as `a && b && c`."""

    def rule(node: Node) -> Iterator[int]:
        link: Node | None = node
        while link is not None and link.kind_id == node.kind_id:
            operator = link.child_by_field_name("operator")
            if operator is None or operator.type not in spellings:
                return
            yield operator.start_byte
            link = link.child(0)

    return rule


def clauses(*types: str) -> Rule:
    """The rule for a node whose children of these types are each a decision."""
    return lambda node: [child.start_byte for child in node.named_children if child.type in types]


def note_complexity(definitions: Sequence[Definition], spans: Iterable[Span], decisions: Iterable[int]) -> None:
    """Set `complexity` of the functions, which must have their symbols.

    Definitions with one symbol become one node, as overloads and their implementation do. Each gets the highest count.
    """
    functions = [span for span in spans if not definitions[span[2]].flags & Flag.HIDDEN]
    written = [span for span in functions if not definitions[span[2]].flags & Flag.GENERATED]
    counts = _count_by_function(written, sorted(decisions))
    highest: dict[tuple[str, str], int] = defaultdict(int)
    for _, _, index in functions:
        name = definitions[index].namespace, definitions[index].symbol
        highest[name] = max(highest[name], counts[index])
    for _, _, index in functions:
        definition = definitions[index]
        definition.complexity = 1 + highest[definition.namespace, definition.symbol]


def _count_by_function(spans: list[Span], offsets: list[int]) -> dict[int, int]:
    ahead = sorted(spans, key=lambda span: (-span[0], span[1]))  # the next to open is last
    opened: list[Span] = []
    counts: dict[int, int] = defaultdict(int)
    for offset in offsets:
        while ahead and ahead[-1][0] <= offset:
            opened.append(ahead.pop())
        while opened and opened[-1][1] <= offset:
            opened.pop()
        if opened:
            counts[opened[-1][2]] += 1
    return counts
