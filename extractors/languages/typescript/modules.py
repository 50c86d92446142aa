"""Reads the imports, exports and namespaces of ES modules and CommonJS."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Flag, Role
from extractors.languages.typescript.declarations import declare, describe_declaration
from extractors.languages.typescript.syntax import member_name, unwrapped
from extractors.languages.typescript.variables import (
    bind_import,
    define_assigned,
    initialize,
    is_definition,
    is_require,
)
from extractors.languages.typescript.walker import TypeScriptWalker
from extractors.writer import MAX_DOC

DEFAULT = "default"  # `module.exports = x` and `export = x` are default exports too
EXPORTED = "<exported>"  # the name of the reference that records a value which a statement only exports
GLOBAL = "<global>"  # the binding that marks a file without imports or exports


def read_program(walker: TypeScriptWalker, node: Node) -> int:
    children = node.named_children
    opening = next((child for child in children if child.type != "hash_bang_line"), None)
    if opening is not None and walker.text(opening).startswith("/**"):
        following = opening.next_named_sibling
        if following is None or following.start_point[0] > opening.end_point[0] + 1 or "import" in following.type:
            lines = walker.text(opening).removesuffix("*/").splitlines()
            walker.definitions[FILE].doc = "\n".join(line.strip(" \t/*") for line in lines).strip()[:MAX_DOC]
    walker.descend(node)
    kinds = {child.type for child in children}
    declares = kinds & {"ambient_declaration", "interface_declaration", "type_alias_declaration"}
    if declares and not kinds & {"import_statement", "export_statement"}:
        walker.bind(GLOBAL, UNKNOWN, local=False)
        _export_since(walker, 1)
    _mark_private(walker)
    return UNKNOWN


def _mark_private(walker: TypeScriptWalker) -> None:
    """Make each top-level definition that is not exported private."""
    values = [walker.expressions[binding.value] for binding in walker.facts.bindings if binding.exported]
    objects = {value.definition for value in values if type(value) is ex.Defined}
    for definition in walker.definitions:
        if definition.parent in objects and definition.kind == "field":
            values += [walker.expressions[value] for value in definition.values]
    exported = {value.name for value in values if type(value) is ex.Name}
    for index, definition in enumerate(walker.definitions[1:], 1):
        if definition.parent == FILE and definition.name not in exported and index not in objects:
            definition.visibility = "private"


# Imports


def on_import_statement(walker: TypeScriptWalker, node: Node) -> int:
    clause = walker.first_part(node)
    if clause is not None and clause.type == "import_require_clause":
        required = imported_module(walker, clause.child_by_field_name("source"), "require")
        walker.bind(walker.text(walker.first_part(clause)), required)
        return UNKNOWN
    module = imported_module(walker, node.child_by_field_name("source"), role=_role(node, clause))
    for part in walker.parts(clause) if clause is not None and clause.type == "import_clause" else ():
        if part.type == "identifier":
            bind_import(walker, part, walker.member(module, DEFAULT))
        elif part.type == "namespace_import":
            bind_import(walker, walker.first_part(part), module)
            walker.namespaces.add(walker.text(walker.first_part(part)))
        else:
            for name, alias in _specifiers(walker, part):
                walker.bind(alias, walker.member(module, name))
    return UNKNOWN


def _role(statement: Node, clause: Node | None) -> int:
    """An import or export is only for the type checker if it says `type`, once or before each of its names."""
    lists = [] if clause is None else clause.named_children if clause.type == "import_clause" else [clause]
    names = [name for one in lists for name in one.named_children or [one] if not name.is_extra]
    is_each = bool(names) and all(name.child_count > 1 and name.children[0].type == "type" for name in names)
    return Role.TYPE_IMPORT if is_each or any(word.type == "type" for word in statement.children) else Role.IMPORT


def imported_module(walker: TypeScriptWalker, source: Node | None, *form: str, role: int = Role.IMPORT) -> int:
    """The module that a string names, with a reference to it. For a call, `form` is `require` or `import`."""
    if source is None or source.type not in ("string", "template_string"):
        return UNKNOWN
    specifier = walker.text(source)[1:-1]
    if not specifier or "${" in specifier:
        return UNKNOWN
    if form == ("import",) and _is_in_type(source):
        role = Role.TYPE_IMPORT
    return walker.refer(role, walker.add(ex.Module(specifier, *form)), source, specifier)


def _is_in_type(source: Node) -> bool:
    """Whether the argument of `import()` is part of a type, as in `let cart: import("./cart").Cart`."""
    around = source.parent
    while around is not None and around.type in ("arguments", "call_expression", "member_expression"):
        around = around.parent
    return around is not None and "type" in around.type.split("_") and around.type != "type_assertion"


def _specifiers(walker: TypeScriptWalker, clause: Node) -> list[tuple[str, str]]:
    pairs = [(part.child_by_field_name("name"), part.child_by_field_name("alias")) for part in walker.parts(clause)]
    return [
        (member_name(walker, name), member_name(walker, alias or name)) for name, alias in pairs if name is not None
    ]


def on_import_alias(walker: TypeScriptWalker, node: Node) -> int:
    if len(parts := walker.parts(node)) == 2:
        exported = node.parent is not None and node.parent.type == "export_statement"
        walker.bind(walker.text(parts[0]), walker.dotted(walker.text(parts[1])), exported=exported)
    return UNKNOWN


# Exports


def on_export_statement(walker: TypeScriptWalker, node: Node) -> int:
    words = {child.type: child for child in node.children}
    source = node.child_by_field_name("source")
    module = imported_module(walker, source, role=_role(node, words.get("export_clause"))) if source else UNKNOWN
    if (declaration := node.child_by_field_name("declaration")) is not None:
        mark = len(walker.definitions)
        walker.visit(declaration)
        if DEFAULT in words:
            _export(walker, DEFAULT, walker.name(walker.field_text(declaration, "name")))
        else:
            _export_since(walker, mark)
    elif DEFAULT in words or "=" in words:
        export_value(walker, DEFAULT, node, node.child_by_field_name("value") or walker.first_part(node))
    elif "export_clause" in words:
        for name, alias in _specifiers(walker, words["export_clause"]):
            _export(walker, alias, walker.member(module, name) if module else walker.name(name))
    elif "namespace_export" in words:
        _export(walker, walker.text(words["namespace_export"].children[-1]), module)
    elif module:
        _export(walker, "*", module)
    return UNKNOWN


def _export(walker: TypeScriptWalker, name: str, value: int) -> None:
    walker.bind(name, value, local=False, exported=True)


def _export_since(walker: TypeScriptWalker, mark: int) -> None:
    """Export the current scope's definitions from the index `mark` on."""
    names = [found.name for found in walker.definitions[mark:] if found.parent == walker.scope and found.name]
    for name in dict.fromkeys(names):
        _export(walker, name, walker.name(name))


def export_value(walker: TypeScriptWalker, name: str, whole: Node, written: Node | None) -> int:
    """Export a value. If that defines something, it gets a scope of its own, since no bare name can mean it."""
    inner = unwrapped(walker, written)
    if inner is None or walker.text(inner) in ("undefined", "void 0"):
        return UNKNOWN
    if is_definition(walker, inner):
        own = walker.field_text(inner, "name") if name == DEFAULT else ""
        index = define_assigned(walker, own or name, whole, written, walker.define("", "block", whole))
        value = walker.add(ex.Defined(index))
    elif (
        inner.type in ("identifier", "member_expression", "assignment_expression")
        or is_require(walker, inner)
        or (inner.type == "object" and name == DEFAULT and whole.type != "export_statement")
        or whole.parent is None
        or whole.parent.type in ("variable_declarator", "assignment_expression")
    ):
        value = walker.visit(inner)
        if inner.type in ("identifier", "object"):
            walker.refer(Role.READ, walker.add(ex.Tuple((value,))), inner, EXPORTED)
    else:
        index = declare(walker, name, "constant", whole, parent=walker.define("", "block", whole))
        describe_declaration(walker, index, whole, written)
        held = initialize(walker, index, None, written)
        if inner.type == "object":
            walker.refer(Role.READ, walker.add(ex.Tuple((held,))), inner, EXPORTED)
        value = walker.add(ex.Defined(index))
    scope, walker.scope = walker.scope, walker.scope if whole.type == "export_statement" else FILE
    _export(walker, name, value)
    if name == DEFAULT and type(walker.expressions[value]) is ex.Module:
        _export(walker, "*", value)
    walker.scope = scope
    return value


# Namespaces


def on_internal_module(walker: TypeScriptWalker, node: Node) -> int:
    name = node.child_by_field_name("name")
    if name is not None:
        written = walker.text(name)
        _define_namespace(walker, node, [written] if name.type == "string" else written.split("."))
    return UNKNOWN


def _define_namespace(walker: TypeScriptWalker, node: Node, names: list[str]) -> None:
    namesake, mark = walker.declared.get((walker.scope, names[0].strip())), len(walker.facts.bindings)
    index = declare(walker, names[0].strip(), "module", node)
    body = node.child_by_field_name("body")
    describe_declaration(walker, index, node, body)
    with walker.inside(index), walker.body():
        if names[1:]:
            _define_namespace(walker, node, names[1:])
        elif body is not None:
            walker.descend(body)
        if names[1:] or (node.parent is not None and node.parent.type == "ambient_declaration"):
            _export_since(walker, index + 1)
    if namesake and walker.definitions[namesake].kind in ("class", "enum", "function"):
        # Its exports become static members of the class or function of that name.
        for binding in walker.facts.bindings[mark:]:
            if binding.scope == index and binding.exported:
                member = walker.define(binding.name, "field", node, Flag.HIDDEN | Flag.STATIC, namesake)
                walker.definitions[member].values.append(binding.value)


def on_ambient_declaration(walker: TypeScriptWalker, node: Node) -> int:
    inner = walker.first_part(node)
    if inner is None or inner.type != "statement_block":
        return walker.descend(node)
    with walker.inside(walker.define("", "block", node)):  # `declare global` adds to types; it does not hide them
        return walker.visit(inner)
