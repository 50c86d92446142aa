"""Parses all branches of C#'s `#if` blocks. The grammar by itself reads only the first branch of each."""

import re
import time
from itertools import pairwise

from tree_sitter import Node

from extractors.source import Source

_SECONDS = 5.0
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|elif|else|endif)\b.*", re.MULTILINE)
_COMMENT_OR_DIRECTIVE = re.compile(rb"(?:^|[ \t])(?://|#).*", re.MULTILINE)
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_MAX_NESTING = 20


def with_all_branches(source: bytes, root: Node) -> Node:
    """Parse the file again with its directives blanked out, which keeps positions.

    If a branch is only part of a statement or declaration, the block's later branches are left out.
    """
    if root.has_error or b"#el" not in source:
        return root
    text = bytearray(source)
    blocks: list[list[re.Match[bytes]]] = []
    for directive in _DIRECTIVE.finditer(source):
        if directive[1] == b"if":
            blocks.append([])
        if not 0 < len(blocks) <= _MAX_NESTING:
            return root
        blocks[-1].append(directive)
        _blank(text, *directive.span())
        if directive[1] == b"endif":
            marks = blocks.pop()
            branches = [(opening.end(), closing.start()) for opening, closing in pairwise(marks)]
            if not all(_is_whole(bytes(text[start:end])) for start, end in branches):
                _blank(text, branches[0][1], branches[-1][1])
    merged = Source("", text.decode(errors="replace"), time.thread_time() + _SECONDS).tree("csharp").root_node
    return root if merged.has_error else merged


def _blank(text: bytearray, start: int, end: int) -> None:
    text[start:end] = text[start:end].translate(_BLANKS)


def _is_whole(branch: bytes) -> bool:
    code = _COMMENT_OR_DIRECTIVE.sub(b"", branch).strip()
    balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    return balanced and code[-1:] in b";}" and not code.startswith((b"=", b".", b"{", b":", b"?"))
