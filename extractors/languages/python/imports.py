"""Reads Python's import statements, and calls of `import_module` or `__import__` with a fixed name."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.python.walker import PythonWalker

_TYPE_CHECKING = re.compile(r"(\w+\.)?TYPE_CHECKING( and .*)?")


def on_import_statement(walker: PythonWalker, node: Node) -> int:
    role = Role.TYPE_IMPORT if _is_for_types(walker, node) else Role.IMPORT
    for child in node.children_by_field_name("name"):
        name, alias = _name_and_alias(walker, child)
        module = walker.refer(role, walker.add(ex.Module(name)), child, name)
        top = name.partition(".")[0]
        _bind_import(walker, alias or top, module if alias else walker.add(ex.Module(top)))
    return UNKNOWN


def on_import_from_statement(walker: PythonWalker, node: Node) -> int:
    source = node.child_by_field_name("module_name") or node
    specifier = "".join(walker.text(source).split())
    is_for_types = _is_for_types(walker, node)
    whole, part = (Role.TYPE_IMPORT, Role.TYPE_SUBMODULE) if is_for_types else (Role.IMPORT, Role.SUBMODULE)
    module = walker.refer(whole, walker.add(ex.Module(specifier)), source, specifier)
    names = node.children_by_field_name("name")
    if not names:
        walker.bind("*", module, exported=True)
    for child in names:
        name, alias = _name_and_alias(walker, child)
        _bind_import(walker, alias or name, walker.refer(part, walker.member(module, name), child, name))
    return UNKNOWN


def _is_for_types(walker: PythonWalker, node: Node) -> bool:
    """Whether a statement is under `if TYPE_CHECKING:`, and not in its `else`."""
    if not node.start_point[1]:
        return False
    while (outer := node.parent) is not None:
        is_branch = outer.type in ("if_statement", "elif_clause") and node.type == "block"
        if is_branch and _TYPE_CHECKING.fullmatch(walker.field_text(outer, "condition")):
            return True
        node = outer
    return False


def _name_and_alias(walker: PythonWalker, node: Node) -> tuple[str, str]:
    name = node.child_by_field_name("name") or node
    return walker.text(name), walker.field_text(node, "alias")


def _bind_import(walker: PythonWalker, name: str, value: int) -> None:
    if walker.in_function():
        walker.locals[name] = value
    else:
        walker.bind(name, value, exported=True)
        walker.bound.add((walker.scope, name))
        walker.imports[name] = value
        if ex.name_of(walker.expressions[value]) == "import_module":
            walker.importing_names.add(name)


def imported_by_call(walker: PythonWalker, callee: int, arguments: list[int], keywords: list[str], at: Node) -> int:
    """The module that `importlib.import_module` or `__import__` returns for a fixed name."""
    function = walker.expressions[callee]
    if not isinstance(function, (ex.Name, ex.Member)) or function.name not in walker.importing_names:
        return UNKNOWN
    is_builtin = type(function) is ex.Name and function.name == "__import__"
    if not is_builtin and _imported_name(walker, callee) != "importlib.import_module":
        return UNKNOWN
    count = len(arguments) - len(keywords)
    given = dict(zip(("name", "package"), arguments[:count], strict=False))
    given |= dict(zip(keywords, arguments[count:], strict=True))
    name, package = (walker.expressions[given.get(key, UNKNOWN)] for key in ("name", "package"))
    specifier = ex.text_of(name) if ex.is_literal(name, "str") else None
    if not specifier or (is_builtin and len(arguments) > 1):
        return UNKNOWN
    written: tuple[str, ...] = (specifier,)
    if dots := len(specifier) - len(specifier.lstrip(".")):
        anchor = ex.text_of(package) if ex.is_literal(package, "str") else None
        if anchor and anchor.count(".") >= dots - 1:
            written = (f"{anchor.rsplit('.', dots - 1)[0]}.{specifier[dots:]}".rstrip("."),)
        elif type(package) is ex.Name and package.name in ("__package__", "__name__"):
            written = (specifier, package.name)
        else:
            return UNKNOWN
    module = walker.refer(Role.IMPORT, walker.add(ex.Module(*written)), at, specifier)
    return walker.add(ex.Module(specifier.partition(".")[0])) if is_builtin else module


def _imported_name(walker: PythonWalker, index: int) -> str:
    """The dotted name of an imported thing, whatever the file calls it."""
    expression = walker.expressions[index]
    if type(expression) is ex.Name:
        expression = walker.expressions[walker.imports.get(expression.name, UNKNOWN)]
    if type(expression) is ex.Member:
        return f"{_imported_name(walker, expression.owner)}.{expression.name}"
    return expression.specifier if type(expression) is ex.Module else ""
