"""Reads GraphQL's types, fields, operations and fragments, and links them to what they name."""

from graphql import GraphQLSyntaxError, parse, print_ast
from graphql.language import ast

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.outline import Outline
from extractors.registry import Extractor
from extractors.source import Source
from extractors.text import MalformedError

_KINDS = {
    "object": "type",
    "interface": "interface",
    "union": "union",
    "enum": "enum",
    "scalar": "scalar",
    "input_object": "input",
}
_ROOTS = ("Query", "Mutation", "Subscription")
_SCALARS = frozenset({"Int", "Float", "String", "Boolean", "ID"})
_Field = ast.FieldDefinitionNode | ast.InputValueDefinitionNode


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    outline = Outline(source, facts)
    lines = [line.strip() for line in source.text.split("\n")]
    for number, line in enumerate(lines, 1):
        if line.startswith(("#import ", "# import ")) and line[-1] in "\"'":
            path = line[:-1].rpartition(line[-1])[2]
            outline.link(Link(FILE, "imports", number, path, (Key("file", "", f"./{path}"),)))
    if all(line[:1] in "#" for line in lines):
        return
    try:
        document = parse(source.text)
    except GraphQLSyntaxError as error:
        where = f" at line {error.locations[0].line}" if error.locations else ""
        raise MalformedError(f"not valid GraphQL: {error.description.rstrip('.')}{where}") from error
    reader = _Reader(outline, document)
    for definition in document.definitions:
        reader.read(definition)


class _Reader:
    def __init__(self, outline: Outline, document: ast.DocumentNode) -> None:
        self.outline = outline
        self.roots = {name: name for name in _ROOTS} | {
            root.type.name.value: root.operation.value.title()
            for schema in document.definitions
            if isinstance(schema, ast.SchemaDefinitionNode | ast.SchemaExtensionNode)
            for root in schema.operation_types or ()
        }

    def read(self, node: ast.DefinitionNode) -> None:
        if isinstance(node, ast.TypeDefinitionNode | ast.TypeExtensionNode):
            self._type(node)
        elif isinstance(node, ast.DirectiveDefinitionNode):
            owner = self._define("directive", f"@{node.name.value}", node, Key("graphql", f"@{node.name.value}"))
            for argument in node.arguments or ():
                self._refer(owner, argument.type)
        elif isinstance(node, ast.FragmentDefinitionNode):
            owner = self._define("fragment", node.name.value, node, Key("graphql.fragment", node.name.value))
            self._refer(owner, node.type_condition)
            self._select(owner, node.selection_set, node.type_condition.name.value)
        elif isinstance(node, ast.OperationDefinitionNode):
            owner = self._define("operation", node.name.value, node) if node.name else FILE
            for variable in node.variable_definitions or ():
                self._refer(owner, variable.type)
            self._select(owner, node.selection_set, node.operation.value.title())

    def _type(self, node: ast.TypeDefinitionNode | ast.TypeExtensionNode) -> None:
        """Read a type or an extension.

        An extension is not a node: its edges start at the type, wherever that is defined.
        """
        name, owner, key = node.name.value, FILE, Key("graphql", node.name.value)
        origin: tuple[Key, ...] = (key,)
        if isinstance(node, ast.TypeDefinitionNode):
            owner, origin = self._define(_KINDS[node.kind.removesuffix("_type_definition")], name, node, key), ()
        self._directives(owner, node, origin)
        for interface in getattr(node, "interfaces", None) or ():
            self._refer(owner, interface, "implements", origin)
        for member in getattr(node, "types", None) or ():
            self._refer(owner, member, origin=origin)
        for field in getattr(node, "fields", None) or ():
            index = self._field(field, name, owner)
            if origin:
                line = self._line(field.name)
                self.outline.link(Link(index, "contains", line, name, origin, backwards=True, optional=True))

    def _field(self, node: _Field, type_name: str, parent: int) -> int:
        name, root = node.name.value, self.roots.get(type_name)
        arguments = getattr(node, "arguments", None) or ()
        listed = ", ".join(f"{argument.name.value}: {print_ast(argument.type)}" for argument in arguments)
        keys = [Key("graphql", f"{holder}.{name}") for holder in sorted({type_name, root or type_name})]
        signature = (f"{name}({listed})" if listed else name) + f": {print_ast(node.type)}"
        kind = root.lower() if root else "field"
        index = self._define(kind, f"{type_name}.{name}", node, *keys, parent=parent, signature=signature)
        for typed in (node, *arguments):
            self._refer(index, typed.type)
            self._directives(index, typed)
        return index

    def _select(self, owner: int, selections: ast.SelectionSetNode | None, type_name: str | None) -> None:
        """Link a selection to its fields and fragments.

        Below a field the type is not known here, so only fragments count.
        """
        for node in selections.selections if selections else ():
            line = self._line(node)
            if isinstance(node, ast.FragmentSpreadNode):
                name = node.name.value
                self.outline.link(Link(owner, "references", line, name, (Key("graphql.fragment", name),)))
            elif isinstance(node, ast.InlineFragmentNode):
                if condition := node.type_condition:
                    self._refer(owner, condition)
                self._select(owner, node.selection_set, condition.name.value if condition else type_name)
            elif isinstance(node, ast.FieldNode):
                if type_name and not node.name.value.startswith("__"):
                    name = f"{type_name}.{node.name.value}"
                    self.outline.link(Link(owner, "references", line, name, (Key("graphql", name),)))
                self._select(owner, node.selection_set, None)

    def _directives(self, owner: int, node: ast.Node, origin: tuple[Key, ...] = ()) -> None:
        for directive in getattr(node, "directives", None) or ():
            name, line = f"@{directive.name.value}", self._line(directive)
            keys = (Key("graphql", name),)
            self.outline.link(Link(owner, "references", line, name, keys, optional=True, origin=origin))

    def _refer(self, owner: int, node: ast.Node, edge_type: str = "references", origin: tuple[Key, ...] = ()) -> None:
        while isinstance(node, ast.ListTypeNode | ast.NonNullTypeNode):
            node = node.type
        if isinstance(node, ast.NamedTypeNode) and (name := node.name.value) not in _SCALARS:
            self.outline.link(Link(owner, edge_type, self._line(node), name, (Key("graphql", name),), origin=origin))

    def _define(
        self, kind: str, symbol: str, node: ast.Node, *keys: Key, parent: int = FILE, signature: str = ""
    ) -> int:
        description = getattr(node, "description", None)
        return self.outline.define(
            kind,
            symbol,
            self._line(getattr(node, "name", node)),
            node.loc.end_token.line if node.loc else 1,
            name=symbol.rpartition(".")[2],
            parent=parent,
            signature=signature,
            doc=description.value if description else "",
            keys=keys,
        )

    def _line(self, node: ast.Node) -> int:
        return node.loc.start_token.line if node.loc else 1
