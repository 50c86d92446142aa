"""Calls that declare something (`require`, `include`, `attr_reader`, `has_many`, `let`) in; what they declare out."""

import re
from collections.abc import Callable

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Flag, Role
from extractors.languages.ruby.annotations import TypeReader
from extractors.languages.ruby.calls import FACTORY, Arguments
from extractors.languages.ruby.constants import BLOCK
from extractors.languages.ruby.definitions import DefinitionWriter
from extractors.writer import MAX_DOC

_VISIBILITIES = ("public", "protected", "private")
_ATTRIBUTE = re.compile(r"([cm]?)attr(?:_(reader|writer|accessor))?|class_attribute")
_CALLBACK = re.compile(r"(skip_|prepend_|append_)?(before|after|around)_\w+|validate|helper_method")
_GROUPS = frozenset({"describe", "context", "feature", "shared_examples", "shared_examples_for", "shared_context"})
_HOOKS = ("included", "prepended", "extended")
_RETURNS = re.compile(r"^@return +\[([^\]\n]+)\]|^: (.+)", re.MULTILINE)
_PLURALS = (("ies", "y"), ("sses", "ss"), ("uses", "us"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("s", ""))


class RubyWriter(DefinitionWriter):
    """Each `_declare_<name>` method is for the call of that name in a class's body."""

    described = UNKNOWN  # the class that the enclosing `describe` names
    manufactured = UNKNOWN  # what the enclosing `factory` makes

    def bare_word(self, node: Node, name: str) -> int:
        if name == "described_class":
            return self.described
        if self.owner and not self.method:
            if name in _VISIBILITIES:
                self.visibility, self.sides = name, 0
                return self.literal("NilClass")
            if name == "module_function":
                self.sides = Flag.BOTH_SIDES
                return self.literal("NilClass")
        return UNKNOWN

    def invoke(self, node: Node, callee: int, name_node: Node, name: str, receiver: int | None) -> int:
        if name == "factory" and receiver is None and not self.owner:
            with self.seeing(manufactured=self._factory(node)):
                return super().invoke(node, callee, name_node, name, receiver)
        if receiver is None and self._reads_fixture(node, name):
            call = super().invoke(node, callee, name_node, name, receiver)
            return self.add(ex.First((call, self._record(_camel_case(_singular(name))))))
        if node.child_by_field_name("block") is None or self.method:
            return super().invoke(node, callee, name_node, name, receiver)
        if name in _GROUPS and self._opens_group(node):
            return self._group(node, callee, name_node)
        if receiver is None and self.owner and name in ("class_methods", "helpers"):
            with self.seeing(in_singleton=name == "class_methods", visibility="public"):
                return super().invoke(node, callee, name_node, name, receiver)
        if receiver is None and self.owner and (defined := self._defined_by_block(node, name)):
            index = self.define_member(defined, "method", node, static=self.in_singleton)
            with self.seeing(enclosing=index):
                call = super().invoke(node, callee, name_node, name, receiver)
            written = self.expressions[call]
            if type(written) is ex.Call and type(block := self.expressions[written.arguments[-1]]) is ex.Defined:
                self.definitions[index].values = self.definitions[block.definition].values
            return call
        return super().invoke(node, callee, name_node, name, receiver)

    def _reads_fixture(self, node: Node, name: str) -> bool:
        """Whether it is spelt as Rails's `users(:ann)`, in a test class or an example group."""
        if not name.endswith("s") or not self.owner or self.is_static:
            return False
        owner, written = self.definitions[self.owner].name, self.parts(node.child_by_field_name("arguments"))
        return (not owner or owner.endswith(("Test", "TestCase"))) and [part.type for part in written] == [
            "simple_symbol"
        ]

    def _factory(self, node: Node) -> int:
        """Bind a factory's name to the record that it makes."""
        written = self.parts(node.child_by_field_name("arguments"))
        if not written or written[0].type != "simple_symbol":
            return UNKNOWN
        name = self.text(written[0])[1:]
        options = {
            self.text(pair.child_by_field_name("key")).strip(":"): self.text(pair.child_by_field_name("value"))
            for pair in written[1:]
        }
        if "class" in options:
            made = self.instance(self.constant_named(options["class"].strip("\"'")))
        elif "parent" in options:
            made = self.add(ex.Name(FILE, FACTORY + options["parent"].lstrip(":"), Space.TYPE))
        else:
            made = self.manufactured or self._record(_camel_case(name))
        with self.seeing(scope=FILE):
            self.bind(FACTORY + name, made, exported=True)
        return made

    def _record(self, derived: str) -> int:
        """An instance of a class whose name follows by convention; one that is not found is not external."""
        constant = self.expressions[self.constant_named(derived)]
        assert type(constant) is ex.First
        return self.instance(constant.alternatives[0])

    def _defined_by_block(self, node: Node, name: str) -> str | None:
        if name not in ("define_method", "let", "let!", "subject", "test"):
            return None
        first = next(iter(self.parts(node.child_by_field_name("arguments"))), None)
        if first is None:
            return name if name == "subject" else None
        text = self.text(first)
        if name == "test":
            return "_".join(["test", *text[1:-1].split()]) if first.type == "string" and "#{" not in text else None
        return text[1:] if first.type == "simple_symbol" else None

    def _opens_group(self, node: Node) -> bool:
        receiver = node.child_by_field_name("receiver")
        if receiver is not None:
            return self.text(receiver) == "RSpec"
        return self.text(node.child_by_field_name("method")) != "context" or bool(self.owner)

    def _group(self, node: Node, callee: int, name_node: Node) -> int:
        """An example group is an unnamed subclass of the group around it."""
        written = self.parts(node.child_by_field_name("arguments"))
        positional, named = self.arguments(node.child_by_field_name("arguments"))
        described = positional[0] if written and self.is_constant(written[0]) else self.described
        call = self.call(callee, name_node, [*positional, *named.values()], list(named))
        index = self.define("", "class", node, Flag.TEST if self.text(name_node) == "describe" else 0, self.owner)
        if self.owner:
            self.definitions[index].bases.append(self.instance(self.add(ex.Defined(self.owner))))
        block = node.child_by_field_name("block") or node
        with self.seeing(described=described), self.opened(index):
            self.parameters(self.define("", "lambda", block), block.child_by_field_name("parameters"))
            self.visit(block.child_by_field_name("body"))
        return call

    def called(self, node: Node, name: str, receiver: int | None, arguments: Arguments) -> None:
        written = self.parts(node.child_by_field_name("arguments"))
        if not written:
            return
        if name in ("include", "extend", "prepend"):
            self._mix_in(name, receiver, written)
        elif receiver is not None:
            return
        elif name in ("require", "require_relative", "load", "autoload", "require_dependency"):
            self._require(name, written[-1], arguments.positional[-1] if arguments.positional else UNKNOWN)
        elif name in ("raise", "fail"):
            self._raise(written[0])
        elif self.owner and not self.method:
            self._in_class_body(node, name, arguments)

    def _in_class_body(self, node: Node, name: str, arguments: Arguments) -> None:
        names = [text for value in arguments.positional if (text := self.text_of(value))]
        declare: Callable[..., None] | None = getattr(self, f"_declare_{name}", None)
        if declare is not None and names:
            declare(node, names, arguments)
        elif attribute := _ATTRIBUTE.fullmatch(name):
            shared = attribute[1] or name == "class_attribute"
            self._attributes(node, names, attribute[2] or ("accessor" if shared else "reader"), shared=bool(shared))
        elif name in (*_VISIBILITIES, "private_class_method", "module_function"):
            for member in names:
                self._modify(member, name)
        elif name == "rescue_from" or _CALLBACK.fullmatch(name):
            options = (self.text_of(arguments.named.get(key, UNKNOWN)) for key in ("if", "unless", "with"))
            for method in filter(None, (*names, *options)):
                self.refer(Role.READ, self.member(self.this(on_class=False), method, Space.CALLED), node, method)

    def _require(self, name: str, written: Node, value: int) -> None:
        specifier, relative = self.text_of(value), name == "require_relative"
        if specifier is None and (beside := self._beside_file(written)):
            specifier, relative = beside, True
        if specifier:
            self.refer(Role.IMPORT, self.add(ex.Module("./" * relative + specifier)), written, specifier)

    def _beside_file(self, node: Node) -> str | None:
        """The path in `File.expand_path("a", __dir__)`, or with `__FILE__`."""
        found = re.fullmatch(r"""File\.expand_path\(["']([^"'#]+)["'], *(__dir__|__FILE__)\)""", self.text(node))
        return None if found is None else found[1] if found[2] == "__dir__" else f"file/{found[1]}"

    def _raise(self, raised: Node) -> None:
        if raised.type == "call" and self.text(raised.child_by_field_name("method")) == "new":
            raised = raised.child_by_field_name("receiver") or raised
        if self.is_constant(raised):
            self.constant(raised, Role.THROWS)

    def _mix_in(self, how: str, receiver: int | None, written: list[Node]) -> None:
        """`base.extend(X)` in a module's `included` hook is taken as the module's own `extend`."""
        in_hook = self.definitions[self.method].name in _HOOKS and receiver == self.add(ex.Parameter(self.method, 0))
        if not in_hook and (receiver is not None or self.method or self.borrowed is not None):
            return
        for node in reversed(written):
            if node.type == "self" and self.owner:
                mixin = self.instance(self.add(ex.Defined(self.owner)))
            elif not self.is_constant(node):
                continue
            else:
                mixin = self.instance(
                    self.constant(node, Role.IMPLEMENTS if self._acts_as_class() else None, Space.TYPE)
                )
            if not self.owner or (how == "extend" and not in_hook):
                self.lenders = (mixin, *self.lenders)[:4]
            if not self.owner:
                self.bind("*", self.add(ex.ClassOf(mixin)), local=False, exported=True)
                continue
            if how == "extend" or self.in_singleton:
                mixin = self.add(ex.ClassOf(mixin))
            elif how == "prepend":
                mixin = self.add(ex.Super(mixin, self.owner))
            if self.text(node).endswith("ActiveSupport::Concern"):
                nested = self.member(self.add(ex.Defined(self.owner)), "ClassMethods", Space.TYPE)
                mixin = self.add(ex.ClassOf(self.instance(nested)))
            self.definitions[self.owner].bases.insert(0, mixin)

    def _acts_as_class(self) -> bool:
        return bool(self.owner) and self.enclosing == self.owner

    def _modify(self, member: str, modifier: str) -> None:
        index = self.declared.get((self.owner, member, self.in_singleton or modifier == "private_class_method"))
        if index is not None and modifier == "module_function":
            self.definitions[index].flags |= Flag.BOTH_SIDES
        elif index is not None:
            self.definitions[index].visibility = modifier.partition("_")[0]

    def _attributes(self, node: Node, names: list[str], access: str, *, shared: bool) -> None:
        notes, flags = self.notes_above(node), Flag.BOTH_SIDES if shared else 0
        returns = _RETURNS.search(notes)
        for name in names:
            defined = self.define_attribute(
                name, node, reads=access != "writer", writes=access != "reader", flags=flags
            )
            first = self.definitions[defined[0]]
            first.doc = notes[:MAX_DOC]
            if returns:
                with self.seeing(enclosing=defined[0]):
                    first.type = TypeReader(self, f"({returns[1] or returns[2]})", node).type()

    def _generated(self, name: str, node: Node, result: int = UNKNOWN, *, static: bool = False) -> int:
        index = self.define_member(name, "method", node, static=static or self.in_singleton)
        self.definitions[index].values.append(result)
        return index

    def _declare_alias_method(self, node: Node, names: list[str], arguments: Arguments) -> None:
        if len(names) == 2:
            self.define_alias(names[0], names[1], node)

    # Delegation

    def _forward(self, node: Node, target: str, name: str, alias: str) -> None:
        this = self.this(on_class=self.in_singleton)
        if target.startswith("@"):
            receiver = self.member(this, target)
        elif target in ("class", "self.class"):
            receiver = self.add(ex.ClassOf(this))
        else:
            receiver = self.constant_named(target) if target[:1].isupper() else self.method_result(this, target)
        call = self.call(self.member(receiver, name, Space.CALLED), node, [self.add(ex.Spread(UNKNOWN))], role=None)
        with self.seeing(enclosing=self._generated(alias, node, call)):
            self.refer(Role.CALL, call, node, name)

    def _declare_def_delegators(self, node: Node, names: list[str], arguments: Arguments) -> None:
        if target := self.text_of(arguments.positional[0]):
            for name in names[1:]:
                self._forward(node, target, name, name)

    def _declare_def_delegator(self, node: Node, names: list[str], arguments: Arguments) -> None:
        if len(names) > 1 and self.text_of(arguments.positional[0]):
            self._forward(node, names[0], names[1], names[-1])

    def _declare_delegate(self, node: Node, names: list[str], arguments: Arguments) -> None:
        if target := self.text_of(arguments.named.get("to", UNKNOWN)):
            prefix = f"{self.text_of(arguments.named['prefix']) or target}_" if "prefix" in arguments.named else ""
            for name in names:
                self._forward(node, target, name, prefix + name)

    # Active Record

    def _relation(self, record: int) -> int:
        return self.instance(self.constant_named("::ActiveRecord::Relation"), (record,))

    def _declare_scope(self, node: Node, names: list[str], arguments: Arguments) -> None:
        if len(arguments.positional) == 2 and BLOCK not in arguments.named:
            self._generated(names[0], node, self._relation(self.this(on_class=False)), static=True)

    def _association(self, node: Node, name: str, singular: str, arguments: Arguments) -> tuple[int, int]:
        """Define the writer and the reader; give the reader, and a record of the associated class."""
        options = {key: self.text_of(value) for key, value in arguments.named.items()}
        self._generated(f"{name}=", node)
        reader = self._generated(name, node)
        if "polymorphic" in options or ("source" in options and "class_name" not in options):
            return reader, UNKNOWN
        named = options.get("class_name") or _camel_case(singular)
        with self.seeing(enclosing=reader):
            self.refer(Role.READ, self.constant_named(named), node, name)
        return reader, self._record(named)

    def _declare_belongs_to(self, node: Node, names: list[str], arguments: Arguments) -> None:
        reader, record = self._association(node, names[0], names[0], arguments)
        self.definitions[reader].values = [record]

    _declare_has_one = _declare_belongs_to

    def _declare_has_many(self, node: Node, names: list[str], arguments: Arguments) -> None:
        reader, record = self._association(node, names[0], _singular(names[0]), arguments)
        self.definitions[reader].values = [self._relation(record)]

    _declare_has_and_belongs_to_many = _declare_has_many


def _singular(name: str) -> str:
    return next((name.removesuffix(many) + one for many, one in _PLURALS if name.endswith(many)), name)


def _camel_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))
