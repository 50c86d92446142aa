"""Notes what Python code registers without calling it, for the frameworks to link.

That is a string which may name a definition, a task or a template, and a value which is stored in a table. Each is a
reference with the role `NAMED`.
"""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.facts import Role
from extractors.languages.python.annotations import last_name
from extractors.languages.python.walker import PythonWalker

MAY_BE_NAME = re.compile(r"[\w%{}/-]+(?:[.:][\w%{}/-]+)+")
TEMPLATE_SUFFIXES = (".html", ".htm", ".txt", ".xml", ".j2", ".jinja", ".jinja2", ".djhtml")
TEMPLATE_TABLES = {"filters": "filter", "tests": "filter", "globals": "call"}  # Jinja's, with what each holds
STORED = "[]="
_MAY_BE_FUNCTION = (ex.Name, ex.Member, ex.Defined, ex.Parameter)
# One dot is too little, as in `user.profile` or `setup.cfg`, unless a class follows it.
_DOTTED_PATH = re.compile(r"(?:[a-z_]\w*\.){2,}\w+|[a-z_]\w*\.[A-Z]\w+|[a-z_][\w.]*:[A-Za-z_][\w.]*")


def refer_by_name(walker: PythonWalker, node: Node, text: str) -> None:
    """Refers to what a string that matches `MAY_BE_NAME` names. Only a dotted path resolves without a framework."""
    target = walker.literal("str", text)
    if _DOTTED_PATH.fullmatch(text) and not text.endswith(TEMPLATE_SUFFIXES):
        call = node.parent and node.parent.parent
        if call is not None and call.type == "call" and walker.text(last_name(call)) in ("patch", "setattr"):
            return  # a test that replaces something does not run it
        module, _, name = text.replace(":", ".").rpartition(".")
        outer, _, owner = module.rpartition(".")
        is_member = outer and owner[:1].isupper()
        holder = walker.member(walker.add(ex.Module(outer)), owner) if is_member else walker.add(ex.Module(module))
        target = walker.member(holder, name)
    walker.refer(Role.NAMED, target, node, text)


def refer_to_template(walker: PythonWalker, node: Node, parts: tuple[int, ...]) -> int:
    """The string that is built from some parts. If it ends like a template's name, it gets a reference."""
    built, end = walker.add(ex.Template(parts)), ex.text_of(walker.expressions[parts[-1]])
    return walker.refer(Role.NAMED, built, node, end) if end and end.endswith(TEMPLATE_SUFFIXES) else built


def note_registration(walker: PythonWalker, target: Node, value: int) -> None:
    """Records an assignment to an item, if it may put a function into a table.

    `env.filters["name"] = value` gives the pair of the name and the value, as a reference called `filters[]`. Any other
    gives the pair of the table and the value, as a reference called `STORED`.
    """
    table, key = target.child_by_field_name("value"), target.child_by_field_name("subscript")
    if table is None or key is None or type(walker.expressions[value]) not in _MAY_BE_FUNCTION:
        return
    if key.type == "string" and (name := walker.text(last_name(table))) in TEMPLATE_TABLES:
        pair = ex.Tuple((walker.literal("str", walker.text(key)[1:-1]), value))
        walker.refer(Role.NAMED, walker.add(pair), key, f"{name}[]")
    elif table.type == "identifier" and walker.text(table) not in walker.locals:
        walker.refer(Role.NAMED, walker.add(ex.Tuple((walker.lookup(walker.text(table)), value))), key, STORED)
    elif table.type == "attribute" and (owner := table.child(0)) is not None and owner.type == "identifier":
        held = walker.member(walker.lookup(walker.text(owner)), walker.field_text(table, "attribute"))
        walker.refer(Role.NAMED, walker.add(ex.Tuple((held, value))), key, STORED)


def note_addition(walker: PythonWalker, node: Node, table: int, value: int) -> None:
    """Records `table.append(value)` as `note_registration` does an assignment, if the value may be a function."""
    kind, holder = type(walker.expressions[value]), type(walker.expressions[table])
    if (holder is ex.Name and kind in _MAY_BE_FUNCTION) or (holder is ex.Member and kind in (ex.Name, ex.Defined)):
        walker.refer(Role.NAMED, walker.add(ex.Tuple((table, value))), node, STORED)
