"""The state of a walk over one Go file."""

from collections import Counter

from tree_sitter import Language as Grammar

from extractors.facts import Facts
from extractors.writer import Dispatch, FactWriter


class GoWalker(FactWriter):
    arguments_pick_target = False

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts, handlers: Dispatch) -> None:
        super().__init__(source, grammar, facts, handlers)
        self.import_aliases: set[str] = set()
        self.block_names: set[str] = set()  # the variables that the innermost block has declared
        self.defaulted: set[str] = set()  # variables that were read from the environment and then given a default
        self.function_counts: Counter[str] = Counter()  # by name, since `init` and `_` may be declared many times
