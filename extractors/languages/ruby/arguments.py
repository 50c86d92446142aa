"""Reads the arguments of a Ruby call."""

from typing import NamedTuple

from tree_sitter import Node

from extractors import expressions as ex
from extractors.languages.ruby.expressions import hash_of, read_pair
from extractors.languages.ruby.walker import RubyWalker

BLOCK = "&"  # the keyword of a block argument, and the name of the parameter that takes it


class Arguments(NamedTuple):
    positional: list[int]
    named: dict[str, int]


def read_arguments(walker: RubyWalker, node: Node | None) -> Arguments:
    """Visit a call's arguments.

    Pairs whose keys are not symbols make one positional hash, as in `get "/a" => "b#c"`.
    """
    positional: list[int] = []
    named: dict[str, int] = {}
    pairs = []
    for child in node.named_children if node else ():
        kind = child.type
        if kind == "pair":
            in_class_body = walker.is_static and not walker.method
            extra_receivers = (walker.this(on_class=False),) if in_class_body else walker.extra_receivers
            with walker.overriding(extra_receivers=extra_receivers):  # `if: -> { ready? }` runs on an instance
                key, value = read_pair(walker, child)
            if ex.is_literal(walker.expressions[key], "Symbol"):
                named[walker.text_of(key) or ""] = value
            else:
                pairs.append((key, value))
        elif kind == "hash_splat_argument":
            named["**"] = walker.visit(child)
        elif kind == "block_argument":
            named[BLOCK] = walker.visit(child)
        elif child.is_extra:
            walker.visit(child)
        else:
            positional.append(walker.visit(child))
    return Arguments([*positional, hash_of(walker, pairs)] if pairs else positional, named)
