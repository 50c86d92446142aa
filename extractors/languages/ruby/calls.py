"""Reads Ruby's calls, with or without a receiver or parentheses, and works out what `self` is in their blocks."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Role
from extractors.languages.ruby.arguments import BLOCK, read_arguments
from extractors.languages.ruby.blocks import define_closure
from extractors.languages.ruby.constants import constant_named, external_name, is_constant
from extractors.languages.ruby.definitions import class_maker, fill_class
from extractors.languages.ruby.inflection import camel_case, conventional_instance, singular_of
from extractors.languages.ruby.macros import declare_by_call
from extractors.languages.ruby.members import define_member
from extractors.languages.ruby.names import bare_callee, on_self, super_method
from extractors.languages.ruby.specs import FACTORY, bind_factory, define_group, opens_group, reads_fixture
from extractors.languages.ruby.walker import RubyWalker

_FACTORY_CALLS = ("create", "build", "build_stubbed")
# Applications reopen these classes to patch them. A method that the repository does not define is the library's.
_LIBRARY = re.compile(
    r"(Rails|RSpec|Rack|Rake|Sinatra|Minitest|Acti(ve|on)[A-Z]\w+|File|Dir|Time|Date|Kernel|JSON|URI)(::\w+)*"
)
_SENDS = frozenset({"send", "public_send", "__send__", "try", "try!"})
_EVALS = frozenset({"instance_eval", "instance_exec", "class_eval", "module_eval", "class_exec"})
# A class body's calls whose blocks are run on an instance: tests, callbacks and Sinatra's handlers.
_RUN_ON_INSTANCE = re.compile(
    r"[xf]?(it|specify|example|scenario)|test|should|setup|teardown|let!?|subject!?|define_method|rescue_from"
    r"|(before|after|around)(_\w+)?|validate|get|post|put|patch|delete|options|head|error|not_found"
)
_GROUPS = frozenset({"describe", "context", "feature", "shared_examples", "shared_examples_for", "shared_context"})


def on_call(walker: RubyWalker, node: Node) -> int:
    if class_maker(walker, node):
        index = walker.define("", "class", node)
        fill_class(walker, index, node)
        return walker.add(ex.Defined(index))
    field = node.child_by_field_name
    receiver_node, name_node = field("receiver"), field("method") or field("operator") or node
    name = walker.text(name_node) if field("method") else "call"
    if name_node.type == "super" and receiver_node is None:
        return _read_call(walker, node, super_method(walker), name_node, name, None)
    if receiver_node is None:
        return _read_call(walker, node, bare_callee(walker, node, name), name_node, name, None)
    receiver = walker.visit(receiver_node)
    if name == "class" and receiver:
        return walker.add(ex.ClassOf(receiver))
    callee = walker.member(receiver, name, Space.CALLED)
    if name != "new" and is_constant(receiver_node) and _LIBRARY.fullmatch(path := walker.text(receiver_node)):
        callee = walker.add(ex.First((callee, external_name(walker, f"{path.replace('::', '.')}.{name}"))))
    return _read_call(walker, node, callee, name_node, name, receiver)


def _read_call(walker: RubyWalker, node: Node, callee: int, name_node: Node, name: str, receiver: int | None) -> int:
    """Read a call. Some calls change what their block defines, or define a method with it."""
    if name == "factory" and receiver is None and not walker.owner:
        with walker.overriding(factory_product=bind_factory(walker, node)):
            return _plain_call(walker, node, callee, name_node, name, receiver)
    if receiver is None and reads_fixture(walker, node, name):
        call = _plain_call(walker, node, callee, name_node, name, receiver)
        return walker.add(ex.First((call, conventional_instance(walker, camel_case(singular_of(name))))))
    if node.child_by_field_name("block") is None or walker.method:
        return _plain_call(walker, node, callee, name_node, name, receiver)
    if name in _GROUPS and opens_group(walker, node):
        return define_group(walker, node, callee, name_node)
    if receiver is None and walker.owner and name in ("class_methods", "helpers"):
        with walker.overriding(in_singleton=name == "class_methods", visibility="public"):
            return _plain_call(walker, node, callee, name_node, name, receiver)
    if receiver is None and walker.owner and (defined := _defined_by_block(walker, node, name)):
        index = define_member(walker, defined, "method", node, static=walker.in_singleton)
        with walker.overriding(enclosing=index):
            call = _plain_call(walker, node, callee, name_node, name, receiver)
        written = walker.expressions[call]
        if type(written) is ex.Call and type(block := walker.expressions[written.arguments[-1]]) is ex.Defined:
            walker.definitions[index].values = walker.definitions[block.definition].values
        return call
    return _plain_call(walker, node, callee, name_node, name, receiver)


def _defined_by_block(walker: RubyWalker, node: Node, name: str) -> str | None:
    """The name of the method that a call such as `let(:cart) { ... }` defines, if it is one."""
    if name not in ("define_method", "let", "let!", "subject", "test"):
        return None
    first = walker.first_part(node.child_by_field_name("arguments"))
    if first is None:
        return name if name == "subject" else None
    text = walker.text(first)
    if name == "test":
        return "_".join(["test", *text[1:-1].split()]) if first.type == "string" and "#{" not in text else None
    return text[1:] if first.type == "simple_symbol" else None


def _plain_call(walker: RubyWalker, node: Node, callee: int, name_node: Node, name: str, receiver: int | None) -> int:
    arguments = read_arguments(walker, node.child_by_field_name("arguments"))
    positional, named = arguments
    if (block := node.child_by_field_name("block")) is not None:
        with walker.overriding(**_block_state(walker, name, receiver)):
            named[BLOCK] = define_closure(walker, block, block)
    target = walker.text_of(positional[0]) if positional else None
    if target and (name in _SENDS or name == "method"):
        owner = on_self(walker, node) if receiver is None else receiver
        if name == "method":
            walker.refer(Role.READ, walker.member(owner, target, Space.CALLED), name_node, target)
        else:
            callee, positional = walker.member(owner, target, Space.CALLED), positional[1:]
    call = walker.call(callee, name_node, [*positional, *named.values()], list(named))
    declare_by_call(walker, node, name, receiver, arguments)
    if target and name in _FACTORY_CALLS and receiver in (None, constant_named(walker, "FactoryBot")):
        return walker.add(ex.First((walker.add(ex.Name(FILE, FACTORY + target, Space.TYPE)), call)))
    return UNKNOWN if receiver is None and name in ("raise", "fail") else call


def _block_state(walker: RubyWalker, name: str, receiver: int | None) -> dict[str, object]:
    """The walker's attributes that differ inside a call's block, since the block may run on another object."""
    if name in _EVALS and receiver is not None and receiver != walker.this(on_class=walker.is_static):
        return {"foreign_self": receiver, "extra_receivers": ()}
    if receiver is None and walker.is_static and name in ("define_method", "define_singleton_method"):
        return {"is_static": walker.in_singleton or name != "define_method"}
    if receiver is not None or not walker.is_static or walker.method:
        return {}
    if _RUN_ON_INSTANCE.fullmatch(name):
        return {"is_static": False, "extra_receivers": ()}
    return {"extra_receivers": (*walker.extra_receivers, walker.this(on_class=False))[:4]}
