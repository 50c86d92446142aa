"""Evaluates the strings, paths, arrays and objects in a JavaScript config file, without running it."""

from typing import Any, NamedTuple

from tree_sitter import Node

# Placeholders that start a path, since an extractor does not know which folder its file is in.
CONFIG_FOLDER, WORKING_FOLDER = "<config>", "<cwd>"

_OWN_FILE = f"{CONFIG_FOLDER}/config.js"
_KNOWN = {
    **dict.fromkeys(("__dirname", "import.meta.dirname", "import.meta.dir"), CONFIG_FOLDER),
    **dict.fromkeys(("__filename", "import.meta.filename", "import.meta.url"), _OWN_FILE),
}
_WRAPPERS = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"})
_FUNCTIONS = frozenset({"arrow_function", "function_declaration", "function_expression"})
_SAME_PATH = frozenset({"fileURLToPath", "normalize", "normalizePath", "realpathSync", "slash"})
_MAX_DEPTH = 40
_MAX_LENGTH = 1000  # of a string, and of an array
_STEPS_PER_BYTE = 5  # variables can make a value exponentially larger than its text


class Regex(NamedTuple):
    source: str


def is_path(text: str) -> bool:
    return text.startswith((CONFIG_FOLDER, WORKING_FOLDER))


class ConfigValues:
    """Evaluates nodes of one config file. A value that cannot be worked out is None."""

    def __init__(self, root: Node) -> None:
        self._steps = _STEPS_PER_BYTE * root.end_byte
        self._declared: dict[str, Node | None] = {}  # None for a name that is declared twice
        pending = [root]
        while pending:
            node = pending.pop()
            pending += node.named_children
            if node.type in ("variable_declarator", "function_declaration"):
                name = self.text(node.child_by_field_name("name"))
                value = node if node.type in _FUNCTIONS else node.child_by_field_name("value")
                self._declared[name] = None if name in self._declared else value

    @staticmethod
    def text(node: Node | None, limit: int = _MAX_LENGTH) -> str:
        is_short = node is not None and node.end_byte - node.start_byte <= limit
        return (node.text or b"").decode(errors="replace") if node is not None and is_short else ""

    def entry(self, node: Node) -> tuple[str, Node] | None:
        """The key and value of an object's property."""
        if node.type == "shorthand_property_identifier":
            return self.text(node), node
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        if node.type != "pair" or key is None or value is None:
            return None
        name = self.text(key) if key.type == "property_identifier" else self.of(key)
        return (name, value) if isinstance(name, str) else None

    def alternatives(self, node: Node) -> list[Any]:
        """Both values of `a ? b : c`, or the one value of anything else."""
        return [self.of(part) for part in (_parts(node)[1:] if node.type == "ternary_expression" else [node])]

    def of(self, node: Node | None, bound: dict[str, Any] | None = None, depth: int = 0) -> Any:
        """The value of a node. `bound` holds the arguments of the function that the node is in."""
        self._steps -= 1
        if node is None or depth > _MAX_DEPTH or self._steps < 0:
            return None

        def inner(part: Node | None) -> Any:
            return self.of(part, bound, depth + 1)

        parts = _parts(node)
        match node.type:
            case "string" | "template_string":
                return _concatenated([self._fragment(part) or inner(part) for part in parts])
            case "number":
                return self.text(node)
            case "regex":
                return Regex(self.text(node.child_by_field_name("pattern")))
            case "identifier" | "shorthand_property_identifier":
                name = self.text(node)
                if bound and name in bound:
                    return bound[name]
                return _KNOWN.get(name) or self.of(self._declared.get(name), None, depth + 1)
            case "member_expression" if len(parts) > 1:
                owner, name = inner(parts[0]), self.text(parts[-1])
                if isinstance(owner, str) and name in ("pathname", "href"):
                    return owner
                return owner.get(name) if isinstance(owner, dict) else _KNOWN.get(self.text(node))
            case "binary_expression" if self.text(node.child_by_field_name("operator")) == "+":
                return _concatenated([inner(part) for part in parts])
            case "array":
                values = [(inner(part), part.type == "spread_element") for part in parts]
                spread = (value if is_spread and isinstance(value, list) else [value] for value, is_spread in values)
                return [item for items in spread for item in items][:_MAX_LENGTH]
            case "object":
                table: dict[str, Any] = {}
                for part in parts:
                    if entry := self.entry(part):
                        table[entry[0]] = inner(entry[1])
                    elif part.type == "spread_element" and isinstance(more := inner(part), dict):
                        table |= more
                return table
            case "call_expression" | "new_expression" if len(parts) > 1:
                arguments = [inner(argument) for argument in _parts(parts[-1])]
                return self._call(self.text(parts[0]), arguments, depth)
            case "template_substitution" | "spread_element" | "computed_property_name" | "return_statement":
                return inner(parts[0]) if parts else None
            case "statement_block" if len(parts) == 1:
                return inner(parts[0])
        return inner(parts[0]) if node.type in _WRAPPERS and parts else None

    def _fragment(self, node: Node) -> str:
        if node.type == "escape_sequence":
            return self.text(node)[1:]
        return self.text(node) if node.type == "string_fragment" else ""

    def _call(self, callee: str, arguments: list[Any], depth: int) -> Any:
        if (function := self._declared.get(callee)) is not None and function.type in _FUNCTIONS:
            lone, listed = function.child_by_field_name("parameter"), function.child_by_field_name("parameters")
            bound: dict[str, Any] = {}
            for at, parameter in enumerate([lone] if lone else _parts(listed) if listed else []):
                name = self.text(parameter.child_by_field_name("pattern") or parameter)
                bound[name.removeprefix("...")] = arguments[at:] if name[:1] == "." else [*arguments[at:], None][0]
            return self.of(function.child_by_field_name("body"), bound, depth + 1)
        flat = [item for argument in arguments for item in (argument if isinstance(argument, list) else [argument])]
        return _path_call(callee, flat) if all(isinstance(argument, str) for argument in flat) else None


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _concatenated(parts: list[Any]) -> str | None:
    is_known = all(isinstance(part, str) for part in parts) and sum(map(len, parts)) <= _MAX_LENGTH
    return "".join(parts) if is_known else None


def _path_call(callee: str, arguments: list[str]) -> str | None:
    """The result of one of Node's functions on paths."""
    name = callee.rpartition(".")[2]
    if callee == "process.cwd":
        return WORKING_FOLDER
    if callee in ("require.resolve", "import.meta.resolve") and arguments:
        return f"{CONFIG_FOLDER}/{arguments[0]}" if arguments[0].startswith(".") else arguments[0]
    if name == "resolve":
        start = max((at for at, part in enumerate(arguments) if is_path(part) or part[:1] == "/"), default=None)
        steps = [WORKING_FOLDER, *arguments] if start is None else arguments[start:]
        return _concatenated(["/".join(steps)]) if is_path(steps[0]) else None
    if name == "join":
        return _concatenated(["/".join(arguments)])
    if name == "URL" and len(arguments) == 2 and arguments[1] == _OWN_FILE:
        return f"{CONFIG_FOLDER}/{arguments[0]}"
    if name == "dirname" and len(arguments) == 1 and is_path(arguments[0]):
        return f"{arguments[0]}/.."
    return arguments[0] if name in _SAME_PATH and len(arguments) == 1 else None
