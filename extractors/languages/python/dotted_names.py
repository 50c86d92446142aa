"""Reads a string that is the dotted path of a definition, as settings and entry points have them."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.facts import Role
from extractors.languages.python.annotations import last_name
from extractors.languages.python.walker import PythonWalker

# One dot is too little, as in `user.profile` or `setup.cfg`, unless a class follows it.
DOTTED_NAME = re.compile(r"(?:[a-z_]\w*\.){2,}\w+|[a-z_]\w*\.[A-Z]\w+|[a-z_][\w.]*:[A-Za-z_][\w.]*")


def refer_by_name(walker: PythonWalker, node: Node, text: str) -> None:
    """Refers to what a string that matches `DOTTED_NAME` names. A test that patches something does not run it."""
    call = node.parent and node.parent.parent
    if call is not None and call.type == "call" and walker.text(last_name(call)) in ("patch", "setattr"):
        return
    module, _, name = text.replace(":", ".").rpartition(".")
    if not module.endswith(".") and name:
        target = walker.member(walker.add(ex.Module(module)), name)
        outer, _, owner = module.rpartition(".")
        if outer and owner[:1].isupper():  # a member of a class
            target = walker.member(walker.member(walker.add(ex.Module(outer)), owner), name)
        walker.refer(Role.NAMED, target, node, text)
