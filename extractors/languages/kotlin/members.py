"""Defines Kotlin's functions, constructors and properties."""

from collections import defaultdict

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import CLASS_KINDS, Definition, Flag, Parameter, Passing, Role
from extractors.languages.kotlin.calls import construct
from extractors.languages.kotlin.declarations import declaring, jvm_name, modifier_words
from extractors.languages.kotlin.expressions import on_super_expression
from extractors.languages.kotlin.types import TYPES, array_of, declared_type, spelling, type_of
from extractors.languages.kotlin.variables import PATTERNS, bind_pattern, initial_value
from extractors.languages.kotlin.walker import THIS, KotlinWalker

_PARAMETERS = ("parameter", "class_parameter")

# Parameters


def _written_parameters(walker: KotlinWalker, node: Node | None) -> list[tuple[Node, bool, Node | None]]:
    """Each parameter of a list, whether it is `vararg`, and its default value."""
    found = []
    for parameter in walker.children(node, *_PARAMETERS):
        before, following = parameter.prev_named_sibling, parameter.next_sibling
        modifiers = before if before and before.type == "parameter_modifiers" else walker.child(parameter, "modifiers")
        is_variadic = "vararg" in map(walker.text, walker.children(modifiers, "parameter_modifier"))
        default = walker.after(parameter, "=")
        if following is not None and following.type == "=":
            default = following.next_named_sibling
        found.append((parameter, is_variadic, default))
    return found


def declare_parameters(walker: KotlinWalker, index: int, node: Node | None) -> None:
    """Give a function its parameters, and make each a local variable."""
    parameters = walker.definitions[index].parameters
    for modifiers in walker.children(node, "parameter_modifiers"):
        walker.descend(modifiers)
    for written, is_variadic, default in _written_parameters(walker, node):
        name, declared = walker.word(walker.child(written, "simple_identifier")), declared_type(walker, written)
        walker.expect(value := walker.visit(default), declared)
        passing = Passing.VARIADIC if is_variadic else Passing.OPTIONAL if default else Passing.REQUIRED
        held = array_of(walker, declared) if is_variadic else walker.add(ex.Parameter(index, len(parameters)))
        walker.locals[name] = held
        parameters.append(Parameter(name, declared, passing, value))


def _declare_receiver(walker: KotlinWalker, index: int, node: Node) -> None:
    """An extension's receiver is its first parameter, as it is for Java."""
    walker.locals.pop(THIS, None)
    if receiver := walker.child(node, "receiver_type"):
        walker.definitions[index].flags |= Flag.EXTENSION | Flag.RECEIVER
        walker.definitions[index].parameters.append(Parameter(THIS, type_of(walker, receiver)))


def variant_of(walker: KotlinWalker, node: Node, *, in_full: bool = False) -> str:
    """The types of the receiver and the parameters, which tell overloads apart: `(String,Int)`."""
    names = [spelling(walker, one, in_full=in_full) for one in walker.children(node, "receiver_type")]
    listed = walker.child(node, "function_value_parameters") or node
    for written, is_variadic, _ in _written_parameters(walker, listed):
        names.append(spelling(walker, walker.child(written, *TYPES), in_full=in_full) + "..." * is_variadic)
    return f"({','.join(names)})"


def tell_overloads_apart(walker: KotlinWalker, declared: list[tuple[Definition, Node]]) -> None:
    """Where overloads have the same simple type names, spell their types in full."""
    namesakes = defaultdict(list)
    for definition, node in declared:
        namesakes[definition.name, definition.kind, definition.variant].append((definition, node))
    for definition, node in (one for group in namesakes.values() if len(group) > 1 for one in group):
        if definition.variant:
            bounds = "".join(walker.text(walker.child(node, "type_parameters")).split())
            definition.variant = bounds + variant_of(walker, node, in_full=True)


# Functions


def on_function_declaration(walker: KotlinWalker, node: Node) -> int:
    name, body = walker.child(node, "simple_identifier"), walker.child(node, "function_body")
    owner, words = walker.definitions[walker.scope], modifier_words(walker, node)
    kind = "method" if owner.kind in CLASS_KINDS else "function"
    with declaring(walker, walker.word(name), kind, node, body) as index, walker.inside(index) as definition:
        definition.variant = variant_of(walker, node)
        definition.flags |= _inheritance_flags(words) | Flag.ABSTRACT * (body is None and owner.kind == "interface")
        _read_function(walker, index, node)
        if name is not None and "override" in words and owner.kind == "class" and not owner.name:
            _override_from_anonymous(walker, index, name)
    if (renamed := jvm_name(walker, walker.children(walker.child(node, "modifiers"), "annotation"))) and name:
        alias = walker.define(renamed, "variable", node, Flag.HIDDEN)
        walker.definitions[alias].values.append(walker.add(ex.Defined(index)))
    return UNKNOWN


def _inheritance_flags(words: list[str]) -> int:
    return 0 if "override" in words or "actual" in words else Flag.NO_OVERRIDE


def _read_function(walker: KotlinWalker, index: int, node: Node) -> None:
    definition = walker.definitions[index]
    _declare_receiver(walker, index, node)
    declare_parameters(walker, index, walker.child(node, "function_value_parameters"))
    definition.type = declared_type(walker, node)
    if not _read_body(walker, definition, walker.child(node, "function_body")):
        definition.type = definition.type or walker.literal("void")


def _read_body(walker: KotlinWalker, definition: Definition, body: Node | None) -> bool:
    """Walk a function's or getter's body, and say whether it is an expression."""
    if body is None or not walker.child(body, "="):
        walker.visit(body)
        return False
    definition.values.append(value := walker.visit_first(body))
    walker.expect(value, definition.type)
    return True


def _override_from_anonymous(walker: KotlinWalker, index: int, name: Node) -> None:
    """Record what a method of an anonymous object overrides. The object is not a node, so no later pass can tell."""
    definition = walker.definitions[index]
    inherited = walker.member(on_super_expression(walker, name), definition.name, Space.CALLED)
    walker.call(inherited, name, [parameter.type for parameter in definition.parameters], role=Role.OVERRIDES)


def on_anonymous_function(walker: KotlinWalker, node: Node) -> int:
    index = walker.define("", "lambda", node)
    with walker.inside(index):
        _read_function(walker, index, node)
    return walker.add(ex.Defined(index))


# Constructors


def on_secondary_constructor(walker: KotlinWalker, node: Node) -> int:
    cls = walker.definitions[walker.scope]
    with declaring(walker, cls.name, "constructor", node, walker.child(node, ":", "{")) as index, walker.inside(index):
        walker.definitions[index].variant = variant_of(walker, node)
        declare_parameters(walker, index, walker.child(node, "function_value_parameters"))
        delegation = walker.child(node, "constructor_delegation_call")
        if keyword := walker.child(delegation, "this", "super"):
            made = walker.add(ex.This(walker.enclosing_class)) if keyword.type == "this" else next(iter(cls.bases), 0)
            construct(walker, made, keyword, walker.child(delegation, "value_arguments"))
        walker.visit(walker.child(node, "statements"))
    return UNKNOWN


def on_anonymous_initializer(walker: KotlinWalker, node: Node) -> int:
    with walker.inside(walker.define("", "block", node)):
        walker.locals |= walker.constructor_locals
        return walker.descend(node)


# Properties


def on_property_declaration(walker: KotlinWalker, node: Node) -> int:
    pattern, owner = walker.child(node, *PATTERNS), walker.definitions[walker.scope]
    if owner.kind not in CLASS_KINDS and (owner.kind != "namespace" or walker.child(pattern, "(")):
        walker.visit(walker.child(node, "modifiers"))
        bind_pattern(walker, pattern, initial_value(walker, node))
        return UNKNOWN
    words, name = modifier_words(walker, node), walker.word(walker.child(pattern, "simple_identifier"))
    is_member = owner.kind in CLASS_KINDS or walker.child(node, "receiver_type")
    kind = "constant" if "const" in words else "property" if is_member else "variable"
    end = walker.child(node, "=", "property_delegate", "getter", "setter")
    with declaring(walker, name, kind, node, end) as index, walker.inside(index) as definition:
        definition.flags |= _inheritance_flags(words)
        _declare_receiver(walker, index, node)
        definition.variant = variant_of(walker, node) if definition.parameters else ""
        definition.type = declared_type(walker, pattern)
        with walker.block():
            walker.locals |= walker.constructor_locals
            walker.expect(value := initial_value(walker, node), definition.type)
        definition.values += [value] if value else []
        for accessor in _accessors(walker, node):
            definition.end_line = accessor.end_point[0] + 1
            _read_accessor(walker, index, accessor)
    return UNKNOWN


def _accessors(walker: KotlinWalker, node: Node) -> list[Node]:
    """A property's getter and setter. Those on lines of their own follow its node."""
    found, following = walker.children(node, "getter", "setter"), node.next_named_sibling
    while following is not None and (following.is_extra or following.type in ("getter", "setter")):
        found += [] if following.is_extra else [following]
        following = following.next_named_sibling
    return found


def _read_accessor(walker: KotlinWalker, index: int, accessor: Node) -> None:
    definition = walker.definitions[index]
    with walker.block():
        walker.visit(walker.child(accessor, "modifiers"))
        walker.locals["field"] = held = definition.type or next(iter(definition.values), UNKNOWN)
        if parameter := walker.child(accessor, "parameter_with_optional_type"):
            walker.locals[walker.word(walker.child(parameter, "simple_identifier"))] = held
        if accessor.type == "getter":
            definition.type = definition.type or declared_type(walker, accessor)
            _read_body(walker, definition, walker.child(accessor, "function_body"))
        else:
            walker.visit(walker.child(accessor, "function_body"))
