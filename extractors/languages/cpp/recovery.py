"""Keeps a syntax error inside its declaration. The parser's own recovery may lose a class, or the rest of the file."""

import time

from tree_sitter import Node

from extractors.languages.cpp.preprocessing import Preprocessed
from extractors.languages.cpp.preprocessing.tokens import Leaf, Span, blanked, outermost
from extractors.source import Source

_SECONDS = 5.0


def recovered(root: Node, preprocessed: Preprocessed, grammar_name: str) -> tuple[Node, Preprocessed]:
    """Parse again, without the declarations or bodies whose errors spread. Their names are still read."""
    text, deadline = preprocessed.text, time.thread_time() + _SECONDS

    def parse(code: bytes) -> Node:
        source = Source("", "", deadline)
        source.data = code
        return source.tree(grammar_name).root_node

    def is_valid(leaf: Leaf, code: bytes) -> bool:
        return not parse(b"struct T {" + code + b"};" if leaf.in_class else code).has_error

    broken: list[Span] = []
    for leaf in preprocessed.leaves:
        if not _is_contained(root, text, leaf) and not is_valid(leaf, text[leaf.start : leaf.end]):
            has_head = leaf.body and is_valid(leaf, text[leaf.start : leaf.body] + b"{}")
            broken.append((leaf.body + 1, leaf.end - 1) if has_head else (leaf.start, leaf.end))
    if not broken:
        return root, preprocessed
    mended = bytearray(text)
    for start, end in broken:
        mended[start:end] = blanked(mended[start:end])
    hidden = outermost(preprocessed.hidden + broken)
    return parse(text := bytes(mended)), preprocessed._replace(text=text, hidden=hidden)


def _is_contained(root: Node, text: bytes, leaf: Leaf) -> bool:
    """Whether the tree has a node for just this declaration."""
    code = text[leaf.start : leaf.end]
    start = leaf.end - len(code.lstrip())
    node = root.descendant_for_byte_range(start, leaf.end) if start < leaf.end else None
    return node is None or (node.byte_range == (start, leaf.end) and not node.is_error)
