"""Macro calls in, the code in their arguments out. Nothing is expanded.

The grammar leaves arguments as tokens, so their bytes are parsed again in place, which keeps positions.
What is not Rust as a whole is split at separators, and each piece that is an expression is read.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Range

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Facts
from extractors.languages.rust.expressions import MAX_ITEMS
from extractors.languages.rust.flow import FlowWriter
from extractors.languages.rust.patterns import payload

MAX_NESTING = 12  # each level parses its bytes again
MAX_BYTES = 200_000
STANDARD_MACROS = frozenset(
    "assert assert_eq assert_ne cfg column compile_error concat dbg debug_assert debug_assert_eq debug_assert_ne env "  # noqa: SIM905
    "eprint eprintln file format format_args include include_bytes include_str line matches module_path option_env "
    "panic print println stringify thread_local todo unimplemented unreachable vec write writeln".split()
)
_NOT_CODE = frozenset({"quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "stringify", "cfg"})
_SEPARATORS = frozenset({",", ";", "=>", ":", "="})
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{\s*(\w*)[^{}]*\}")


class MacroWriter(FlowWriter):
    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        self._parser = Parser(grammar)
        self._terminated = source + b";"  # only a statement stands at the top of a parse
        row = source.count(b"\n")
        column = len(source) - source.rfind(b"\n") - 1
        self._semicolon = Range((row, column), (row, column + 1), len(source), len(source) + 1)
        self._nesting = 0

    def on_macro_invocation(self, node: Node) -> int:
        path, tokens = node.child_by_field_name("macro"), node.children[-1]
        if path is None or tokens.type != "token_tree":
            return UNKNOWN
        at = self.last_name(path)
        name, callee = self.text(at), self.macro_path(path)
        if name in STANDARD_MACROS and path == at:
            callee = self.first(self.member(self.standard(), f"{name}!", Space.CALLED), callee)
        arguments = [] if name in _NOT_CODE else self._arguments(name, tokens)
        self.call(callee, at, arguments[:MAX_ITEMS])
        return self._value(name, arguments)

    def _value(self, name: str, arguments: list[int]) -> int:
        if name in ("vec", "routes"):  # Rocket's lists its handlers
            return self.add(ex.Sequence("Vec", tuple(arguments[:MAX_ITEMS]))) if arguments else self.open_value("Vec")
        if name in ("write", "writeln"):
            return self.literal("Result")
        if name in ("env", "include_str", "stringify"):
            return self.literal("str")
        if not arguments:
            return UNKNOWN
        if name == "format":
            return self._format(arguments)
        if name == "concat":
            return self.add(ex.Template((self.literal("str", ""), *arguments[:MAX_ITEMS])))
        if name == "ready":
            return self.member(arguments[0], payload("Ready", 0))
        if name in ("try", "r#try"):
            return self.add(ex.Through(arguments[0], "unwrap"))
        return arguments[0] if name in ("dbg", "pin") else UNKNOWN

    def _format(self, arguments: list[int]) -> int:
        pattern, values = ex.text_of(self.expressions[arguments[0]]), arguments[1:]
        if pattern is None:
            return self.literal("String")
        parts, done, following = [], 0, iter(values)
        for found in _PLACEHOLDER.finditer(pattern):
            parts.append(self.literal("str", pattern[done : found.start()]))
            done, key = found.end(), found[1]
            if key is None:
                parts.append(self.literal("str", found[0][0]))
            elif key.isdecimal():
                parts.append(values[int(key)] if int(key) < len(values) else UNKNOWN)
            elif key:
                parts.append(self.locals[key] if key in self.locals else self.name(key))
            else:
                parts.append(next(following, UNKNOWN))
        return self.add(ex.Template((*parts, self.literal("str", pattern[done:]))))

    # Arguments

    def _arguments(self, name: str, tree: Node) -> list[int]:
        tokens = [token for token in tree.children[1:-1] if not token.is_extra]
        if not tokens or self._nesting >= MAX_NESTING or tree.end_byte - tree.start_byte > MAX_BYTES:
            return []
        self._nesting += 1
        if name.endswith("matches"):
            values = self._matches(tokens)
        elif self.source.startswith(b"{", tree.start_byte):
            values = self._braced(tokens)
        elif (whole := self._expression([tree])) is not None:
            values = self._listed(whole)
        else:
            values = self._pieces(tokens)
        self._nesting -= 1
        return values

    def _listed(self, whole: Node) -> list[int]:
        values = []
        for part in self.parts(whole):
            named = part.type == "assignment_expression"  # `name = value`
            values.append(self.visit(part.child_by_field_name("right") if named else part))
        return values[:1] if whole.child_by_field_name("length") else values

    def _matches(self, tokens: list[Node]) -> list[int]:
        """`matches!(value, pattern if guard)`: the pattern is no expression."""
        texts = [token.type if token.is_named else self.text(token) for token in tokens]
        end = texts.index(",") if "," in texts else len(tokens)
        return self._pieces(tokens[:end]) + (self._pieces(tokens[texts.index("if") + 1 :]) if "if" in texts else [])

    def _braced(self, tokens: list[Node]) -> list[int]:
        """Items or statements. Without its `ref`, lazy_static's `static ref` is an item."""
        gaps = [word for before, word in pairwise(tokens) if before.type == "static" and self.text(word) == "ref"]
        root = self._parse(tokens, gaps)
        if root is None:
            return self._pieces(tokens)
        self.statements(root)
        return []

    def _pieces(self, tokens: list[Node]) -> list[int]:
        values = []
        for piece in self.split(tokens):
            is_word = len(piece) == 1 and self.text(piece[0]) not in self.locals and piece[0].type == "identifier"
            is_block = len(piece) == 1 and self.source.startswith(b"{", piece[0].start_byte)
            is_tree = piece[-1].type == "token_tree" and len(piece) > 1 and piece[-2].type == "token_tree"  # `(a) (b)`
            whole = None if is_word or is_block or is_tree else self._expression(piece)
            values.append(self.visit(whole))
            for token in piece if whole is None else ():
                if token.type == "token_tree" and not self.source.endswith(b"#", 0, token.start_byte):
                    self._arguments("", token)
        return values

    @staticmethod
    def split(tokens: list[Node]) -> Iterator[list[Node]]:
        piece: list[Node] = []
        for token in tokens:
            if token.type not in _SEPARATORS:
                piece.append(token)
            elif piece:
                yield piece
                piece = []
        if piece:
            yield piece

    def _expression(self, tokens: list[Node]) -> Node | None:
        statements = self.parts(self._parse(tokens))
        if statements and statements[0].type == "expression_statement":
            return statements[0].child(0)
        return statements[0] if statements and statements[0].type == "macro_invocation" else None

    def _parse(self, tokens: list[Node], gaps: Sequence[Node] = ()) -> Node | None:
        """The tokens but for the gaps, if they are Rust."""
        starts = [(tokens[0].start_point, tokens[0].start_byte), *((gap.end_point, gap.end_byte) for gap in gaps)]
        ends = [*((gap.start_point, gap.start_byte) for gap in gaps), (tokens[-1].end_point, tokens[-1].end_byte)]
        ranges = [Range(start[0], end[0], start[1], end[1]) for start, end in zip(starts, ends, strict=True)]
        self._parser.included_ranges = [*ranges, self._semicolon]
        root = self._parser.parse(self._terminated).root_node
        return None if root.has_error else root
