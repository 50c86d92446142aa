"""Narrows variables by `instanceof`.

`$this->node` and `$nodes[0]` are narrowed too. They are then kept among the local variables, under that text.
"""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.languages.php.types import NAMES, class_named
from extractors.languages.php.walker import PhpWalker
from extractors.writer import MAX_NAME, Locals

CONJUNCTIONS, DISJUNCTIONS = ("&&", "and"), ("||", "or")
_MAX_TESTS = 50  # of one variable, that are undone after branches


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
    for name, value in _implied(walker, condition, holds).items():
        walker.set_local(name, value)


def narrow_to_class(walker: PhpWalker, subject: Node | None, cls: int) -> None:
    """After a test's `assertInstanceOf(Cart::class, $a)`, the variable also has the members of that class."""
    name, value = _subject(walker, subject)
    if name and type(named := walker.expressions[cls]) is ex.ClassOf:
        walker.set_local(name, walker.union((walker.first_of(value, named.instance), named.instance)))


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
    tests = [one for value in values if type(one := walker.expressions[value]) is ex.Only]
    if len(tests) < len(values):
        return widenings(walker, values[0])[:2][-1]
    return walker.add(ex.Only(tests[0].value, walker.union(one.of_type for one in tests)))


def _subject(walker: PhpWalker, node: Node | None) -> tuple[str, int]:
    """The key in `locals` and the value of what is tested. Only a variable, or a part of one, has a key."""
    while node is not None and node.type in ("parenthesized_expression", "assignment_expression"):
        node = walker.first_part(node)
    if node is None or node.end_byte - node.start_byte > MAX_NAME:
        return "", UNKNOWN
    name = walker.text(node)
    if node.type == "variable_name":
        return name, walker.locals.get(name, walker.unset_value(name))
    if node.type not in ("member_access_expression", "subscript_expression"):
        return "", UNKNOWN
    key, owner = _subject(walker, walker.first_part(node))
    field = walker.field_text(node, "name")
    value = walker.member(owner, f"${field}") if field else walker.add(ex.Index(owner, UNKNOWN))
    return name if key else "", walker.locals.get(name, value)


def narrowed(walker: PhpWalker, part: Node) -> int:
    """What a test has shown a property or an item to be, if there was one."""
    return walker.locals.get(walker.text(part), UNKNOWN) if part.end_byte - part.start_byte <= MAX_NAME else UNKNOWN


def widenings(walker: PhpWalker, value: int) -> list[int]:
    """A value, and what it was before each of the last tests."""
    values = [value]
    while len(values) < _MAX_TESTS and isinstance(test := walker.expressions[values[-1]], ex.Only | ex.Without):
        values.append(test.value)
    return values
