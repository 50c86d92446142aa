"""The state of a walk over one Python file."""

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import FILE, Facts
from extractors.writer import Dispatch, FactWriter


class PythonWalker(FactWriter):
    arguments_pick_target = False

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts, handlers: Dispatch) -> None:
        super().__init__(source, grammar, facts, handlers)
        self.enclosing_class = FILE
        self.assignment: Node | None = None  # the statement whose targets are being assigned
        self.imports: dict[str, int] = {}  # what the imports outside functions have bound so far
        self.importing_names = {"import_module", "__import__"}  # with the file's aliases of `import_module`
        self.model_namespace = FILE  # where the file's Django models are offered to other files, once there is one
        self.redefinitions: dict[tuple[int, str], int] = {}  # by a block's node id and a name: how often it is defined

        # By scope and name:
        self.bound: set[tuple[int, str]] = set()  # the names that the statements so far have bound
        self.variables: dict[tuple[int, str], int] = {}  # the definitions of variables and fields
        self.declared_types: dict[tuple[int, str], int] = {}  # the annotations of local variables
        self.globals: set[tuple[int, str]] = set()  # the names in `global` statements

    def in_function(self) -> bool:
        return self.scope not in (FILE, self.enclosing_class)

    def lookup(self, name: str) -> int:
        """The expression for a name.

        A class's names are seen only from its own body, not from its methods. The body sees the names bound above,
        and capitalised names anywhere, since an annotation may name a nested class that is defined below.
        """
        found = self.locals.get(name)
        if found is not None:
            return found
        scope = self.scope
        sees_class = scope and scope == self.enclosing_class and ((scope, name) in self.bound or name[:1].isupper())
        return self.add(ex.Name(scope if sees_class else FILE, name, Space.VALUE))
