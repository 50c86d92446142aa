"""Narrows variables by `instanceof`, and joins them again after branches.

A property such as `$this->node` is narrowed too. It is then kept among the local variables, under that text.
"""

from collections.abc import Sequence

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.languages.php.types import NAMES, class_named
from extractors.languages.php.walker import PhpWalker
from extractors.writer import Locals

CONJUNCTIONS, DISJUNCTIONS = ("&&", "and"), ("||", "or")


def operator_of(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return "" if operator is None else operator.type


def chain_operands(node: Node) -> list[Node | None]:
    """The operands of `a && b && c` or the like, from left to right."""
    operator, operands = operator_of(node), []
    link: Node | None = node
    while link is not None and link.type == "binary_expression" and operator_of(link) == operator:
        operands.append(link.child_by_field_name("right"))
        link = link.child_by_field_name("left")
    return [link, *reversed(operands)]


def narrow(walker: PhpWalker, condition: Node | None, *, holds: bool) -> None:
    """Assume that a condition, which has been visited, is true or false."""
    walker.locals.update(_implied(walker, condition, holds))


def narrow_to_class(walker: PhpWalker, subject: Node | None, cls: int) -> None:
    """Assume that a variable is an instance of the class in an expression such as `Cart::class`."""
    name, value = _subject(walker, subject)
    if name and type(named := walker.expressions[cls]) is ex.ClassOf:
        walker.locals[name] = walker.add(ex.Only(value, named.instance))


def _implied(walker: PhpWalker, node: Node | None, holds: bool) -> Locals:
    if node is None:
        return {}
    if node.type == "parenthesized_expression":
        return _implied(walker, walker.first_part(node), holds)
    operator = operator_of(node)
    if operator == "!":
        return _implied(walker, node.child_by_field_name("argument"), not holds)
    if operator in CONJUNCTIONS or operator in DISJUNCTIONS:
        each = [_implied(walker, operand, holds) for operand in chain_operands(node)]
        if (operator in CONJUNCTIONS) == holds:  # all of them apply
            return {name: value for implied in each for name, value in implied.items()}
        shared = [name for name in each[0] if all(name in implied for implied in each)]
        return {name: _either(walker, [implied[name] for implied in each]) for name in shared}
    if operator != "instanceof" or (cls := node.child_by_field_name("right")) is None or cls.type not in NAMES:
        return {}
    name, value = _subject(walker, node.child_by_field_name("left"))
    tested = class_named(walker, cls, None)
    return {name: walker.add(ex.Only(value, tested) if holds else ex.Without(value, tested))} if name else {}


def _either(walker: PhpWalker, values: list[int]) -> int:
    """After `$a instanceof A || $a instanceof B`, it is one of the two."""
    narrowed = [one for value in values if type(one := walker.expressions[value]) is ex.Only]
    if len(narrowed) < len(values):
        return _widened(walker, values[0])
    return walker.add(ex.Only(narrowed[0].value, walker.union(one.of_type for one in narrowed)))


def _subject(walker: PhpWalker, node: Node | None) -> tuple[str, int]:
    """The key in `locals` and the value of what is tested. Only a variable, or a property of one, has a key."""
    while node is not None and node.type in ("parenthesized_expression", "assignment_expression"):
        node = walker.first_part(node)
    if node is None or node.type not in ("variable_name", "member_access_expression"):
        return "", UNKNOWN
    name = walker.text(node)
    if node.type == "variable_name":
        return name, walker.locals.get(name, walker.this() if name == "$this" else UNKNOWN)
    key, owner = _subject(walker, node.child_by_field_name("object"))
    value = walker.locals.get(name) or walker.member(owner, "$" + walker.field_text(node, "name"))
    return name if key else "", value


def _widened(walker: PhpWalker, value: int) -> int:
    while isinstance(narrowed := walker.expressions[value], ex.Only | ex.Without):
        value = narrowed.value
    return value


def join_branches(walker: PhpWalker, ends: Sequence[Locals]) -> None:
    """Continue after branches. A variable that they narrowed in different ways has its former value again."""
    for end in ends[1:]:
        for name in {name for name, _ in end.items() ^ ends[0].items()}:
            if "->" in name:
                for one in ends:
                    one.pop(name, None)
            elif name in end and name in ends[0] and _widened(walker, end[name]) == _widened(walker, ends[0][name]):
                end[name] = ends[0][name] = _widened(walker, end[name])
    walker.merge_branches(ends)
