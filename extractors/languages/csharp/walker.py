"""The state of a walk over one C# file."""

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import CLASS_KINDS, Facts, Parameter
from extractors.languages.csharp.conditionals import with_all_branches
from extractors.writer import Dispatch, FactWriter


class CSharpWalker(FactWriter):
    """Besides variables, `locals` holds type parameters as `<T>`, and the `explicit Name` entries that `name` reads."""

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts, handlers: Dispatch) -> None:
        super().__init__(source, grammar, facts, handlers)
        self.conditional_owner = UNKNOWN  # the `a` of the innermost `a?.b`
        self.extension_receiver: Parameter | None = None  # the parameter of the enclosing `extension` block

    def write(self, root: Node) -> None:
        super().write(with_all_branches(self.source, root))

    def name(self, name: str, space: int = Space.VALUE) -> int:
        """Within an explicit implementation such as `IList.Add`, the name `Add` means the type's ordinary member."""
        return self.add(ex.Name(self.locals.get(f"explicit {name}", self.scope), name, space))

    def identifier(self, node: Node | None) -> str:
        """A name's text, without the `@` that lets a keyword be a name."""
        return self.text(node).removeprefix("@")

    def enclosing_type(self) -> int:
        scope = self.scope
        while scope and self.definitions[scope].kind not in CLASS_KINDS:
            scope = self.definitions[scope].parent
        return scope
