"""Reads the text, lines, comments and syntax errors of tree-sitter nodes, for the formats that have a grammar."""

from tree_sitter import Node

from extractors.infra.outline import Outline


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    return node.end_point[0] + 1


def children(node: Node, *types: str) -> list[Node]:
    return [child for child in node.named_children if child.type in types]


def comment_above(node: Node) -> str:
    """The comments that stand on their own lines directly above, without their markers."""
    lines: list[str] = []
    while (above := node.prev_sibling) and above.type == "comment" and last_line(above) >= first_line(node) - 1:
        if above.prev_sibling and last_line(above.prev_sibling) == first_line(above):
            break
        lines += reversed([line.strip("/*# \t") for line in text_of(above).split("\n")])
        node = above
    return "\n".join(reversed(lines)).strip()


def note_syntax_error(node: Node, outline: Outline) -> None:
    if node.has_error:
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        outline.partial(f"syntax error at line {first_line(node)}")
