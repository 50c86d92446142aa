"""Reads the code in the arguments of Rust's macro calls. Macros are not expanded.

The grammar leaves the arguments as tokens, so their bytes are parsed again in place, which keeps their positions.
If they are not valid Rust as a whole, they are split at separators, and each piece that is an expression is read.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from tree_sitter import Node, Range

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.languages.rust.attributes import split_tokens
from extractors.languages.rust.expressions import incomplete_value
from extractors.languages.rust.items import walk_statements
from extractors.languages.rust.patterns import payload
from extractors.languages.rust.types import last_name, macro_path
from extractors.languages.rust.walker import RustWalker
from extractors.writer import MAX_ITEMS

_MAX_NESTING = 12  # each level parses its bytes again
_MAX_BYTES = 200_000
_STANDARD_MACROS = frozenset(
    "assert assert_eq assert_ne cfg column compile_error concat dbg debug_assert debug_assert_eq debug_assert_ne env "  # noqa: SIM905
    "eprint eprintln file format format_args include include_bytes include_str line matches module_path option_env "
    "panic print println stringify thread_local todo unimplemented unreachable vec write writeln".split()
)
_NOT_CODE = frozenset({"quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "stringify", "cfg"})
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{\s*(\w*)[^{}]*\}")


def on_macro_invocation(walker: RustWalker, node: Node) -> int:
    path, tokens = node.child_by_field_name("macro"), node.children[-1]
    if path is None or tokens.type != "token_tree":
        return UNKNOWN
    at = last_name(path)
    name, callee = walker.text(at), macro_path(walker, path)
    if name in _STANDARD_MACROS and path == at:
        callee = walker.first_of(walker.member(walker.standard(), f"{name}!", Space.CALLED), callee)
    arguments = [] if name in _NOT_CODE else _read_arguments(walker, name, tokens)
    walker.call(callee, at, arguments[:MAX_ITEMS])
    return _value_of_macro(walker, name, arguments)


def _value_of_macro(walker: RustWalker, name: str, arguments: list[int]) -> int:
    """The value of a call of a well-known macro."""
    if name in ("vec", "routes"):  # Rocket's `routes!` lists handlers
        if not arguments:
            return incomplete_value(walker, "Vec")
        return walker.add(ex.Sequence("Vec", tuple(arguments[:MAX_ITEMS])))
    if name in ("write", "writeln"):
        return walker.literal("Result")
    if name in ("env", "include_str", "stringify"):
        return walker.literal("str")
    if not arguments:
        return UNKNOWN
    if name == "format":
        return _format_template(walker, arguments)
    if name == "concat":
        return walker.add(ex.Template((walker.literal("str", ""), *arguments[:MAX_ITEMS])))
    if name == "ready":
        return walker.member(arguments[0], payload("Ready", 0))
    if name in ("try", "r#try"):
        return walker.add(ex.Through(arguments[0], "unwrap"))
    return arguments[0] if name in ("dbg", "pin") else UNKNOWN


def _format_template(walker: RustWalker, arguments: list[int]) -> int:
    pattern, values = ex.text_of(walker.expressions[arguments[0]]), arguments[1:]
    if pattern is None:
        return walker.literal("String")
    parts, done, following = [], 0, iter(values)
    for found in _PLACEHOLDER.finditer(pattern):
        parts.append(walker.literal("str", pattern[done : found.start()]))
        done, key = found.end(), found[1]
        if key is None:
            parts.append(walker.literal("str", found[0][0]))
        elif key.isdecimal():
            parts.append(values[int(key)] if int(key) < len(values) else UNKNOWN)
        elif key:
            parts.append(walker.locals[key] if key in walker.locals else walker.name(key))
        else:
            parts.append(next(following, UNKNOWN))
    return walker.add(ex.Template((*parts, walker.literal("str", pattern[done:]))))


# Arguments


def _read_arguments(walker: RustWalker, name: str, tree: Node) -> list[int]:
    tokens = [token for token in tree.children[1:-1] if not token.is_extra]
    if not tokens or walker.macro_depth >= _MAX_NESTING or tree.end_byte - tree.start_byte > _MAX_BYTES:
        return []
    walker.macro_depth += 1
    if name.endswith("matches"):
        values = _read_matches(walker, tokens)
    elif walker.source.startswith(b"{", tree.start_byte):
        values = _read_braced(walker, tokens)
    elif (whole := _parse_expression(walker, [tree])) is not None:
        values = _read_listed(walker, whole)
    else:
        values = _read_pieces(walker, tokens)
    walker.macro_depth -= 1
    return values


def _read_listed(walker: RustWalker, whole: Node) -> list[int]:
    values = []
    for part in walker.parts(whole):
        named = part.type == "assignment_expression"  # `name = value`
        values.append(walker.visit(part.child_by_field_name("right") if named else part))
    return values[:1] if whole.child_by_field_name("length") else values


def _read_matches(walker: RustWalker, tokens: list[Node]) -> list[int]:
    """Read `matches!(value, pattern if guard)`, leaving out the pattern, which is not an expression."""
    texts = [token.type if token.is_named else walker.text(token) for token in tokens]
    end = texts.index(",") if "," in texts else len(tokens)
    return _read_pieces(walker, tokens[:end]) + (
        _read_pieces(walker, tokens[texts.index("if") + 1 :]) if "if" in texts else []
    )


def _read_braced(walker: RustWalker, tokens: list[Node]) -> list[int]:
    """Read `name! { ... }` as items or statements. lazy_static's `static ref` is an item once `ref` is left out."""
    gaps = [word for before, word in pairwise(tokens) if before.type == "static" and walker.text(word) == "ref"]
    root = _parse(walker, tokens, gaps)
    if root is None:
        return _read_pieces(walker, tokens)
    walk_statements(walker, root)
    return []


def _read_pieces(walker: RustWalker, tokens: list[Node]) -> list[int]:
    values = []
    for piece in split_tokens(tokens):
        is_word = len(piece) == 1 and walker.text(piece[0]) not in walker.locals and piece[0].type == "identifier"
        is_block = len(piece) == 1 and walker.source.startswith(b"{", piece[0].start_byte)
        is_tree = piece[-1].type == "token_tree" and len(piece) > 1 and piece[-2].type == "token_tree"  # `(a) (b)`
        whole = None if is_word or is_block or is_tree else _parse_expression(walker, piece)
        values.append(walker.visit(whole))
        for token in piece if whole is None else ():
            if token.type == "token_tree" and not walker.source.endswith(b"#", 0, token.start_byte):
                _read_arguments(walker, "", token)
    return values


def _parse_expression(walker: RustWalker, tokens: list[Node]) -> Node | None:
    statements = walker.parts(_parse(walker, tokens))
    if statements and statements[0].type == "expression_statement":
        return statements[0].child(0)
    return statements[0] if statements and statements[0].type == "macro_invocation" else None


def _parse(walker: RustWalker, tokens: list[Node], gaps: Sequence[Node] = ()) -> Node | None:
    """Parse the tokens, without those in `gaps`. The result is None if they are not valid Rust."""
    starts = [(tokens[0].start_point, tokens[0].start_byte), *((gap.end_point, gap.end_byte) for gap in gaps)]
    ends = [*((gap.start_point, gap.start_byte) for gap in gaps), (tokens[-1].end_point, tokens[-1].end_byte)]
    ranges = [Range(start[0], end[0], start[1], end[1]) for start, end in zip(starts, ends, strict=True)]
    walker.macro_parser.included_ranges = [*ranges, walker.semicolon]
    root = walker.macro_parser.parse(walker.source_with_semicolon).root_node
    return None if root.has_error else root
