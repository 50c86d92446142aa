"""Logs what the resolver asks of a language's `Layout`, so that a later run can ask again and compare.

A layout may depend on any manifest, on the list of files and on their facts. Asking again finds out which files a
change of those really concerns, without knowing how the layout works.
"""

from collections.abc import Callable, Iterator, Set
from typing import Any, TypeVar, cast

from msgspec.msgpack import encode

from extractors.language import Layout
from pipeline.resolve.memo import Memo

F = TypeVar("F", bound=Callable[..., Any])
Query = tuple[Any, ...]  # a method's name and its arguments, of which the first is a path, a module's key or a name
Logged = dict[Query, bytes]  # each answer as MessagePack

_ABOUT_TWO_FILES = frozenset({"built_with", "sees", "may_use", "precedence", "reaches", "inclusion"})
_UNSET: Any = object()


class LayoutLog:
    """Has those of the layout's methods that evaluation uses. Each query is memoised, and reads its first argument."""

    def __init__(self, layout: Layout, memo: Memo) -> None:
        self._layout, self._memo = layout, memo
        self._answers: dict[Query, Any] = {}
        self.logged: Logged = {}
        self.hides_files = layout.hides_files
        self.candidates = self._logging(layout.candidates)
        self.outside = self._unless_constant(layout.outside)
        self.child = self._unless_constant(layout.child)
        self.ambient = self._unless_constant(layout.ambient)
        self.built_with = self._unless_constant(layout.built_with)
        self.sees = self._unless_constant(layout.sees)
        self.may_use = self._unless_constant(layout.may_use)
        self.precedence = self._unless_constant(layout.precedence)
        self.reaches = self._unless_constant(layout.reaches)
        self.inclusion = self._unless_constant(layout.inclusion)
        self.is_included = self._unless_constant(layout.is_included)
        self.implied_imports = self._unless_constant(layout.implied_imports)
        self.implied_definitions = self._unless_constant(layout.implied_definitions)
        self.undefined = self._unless_constant(layout.undefined)

    def replay(self, earlier: Logged, removed: Set[str]) -> Iterator[str]:
        """Asks an earlier run's queries again, and yields the first argument of each whose answer has changed.

        Queries about removed files are dropped, since whoever asked one has also read that file.
        """
        for query, answer in earlier.items():
            if query[1] in removed or (query[0] in _ABOUT_TWO_FILES and query[2] in removed):
                continue
            if query not in self.logged:
                self._ask(query)
            if self.logged[query] != answer:
                yield query[1]

    def _unless_constant(self, method: F) -> F:
        """The defaults in `Layout` depend only on their arguments, so they need no log."""
        name = method.__name__
        return method if getattr(type(self._layout), name) is getattr(Layout, name) else self._logging(method)

    def _logging(self, method: F) -> F:
        name, memo, answers = (method.__name__,), self._memo, self._answers

        def logged(*arguments: Any) -> Any:
            memo.reads.add(arguments[0])
            answer = answers.get(query := name + arguments, _UNSET)
            return self._ask(query) if answer is _UNSET else answer

        return cast(F, logged)

    def _ask(self, query: Query) -> Any:
        answer = getattr(self._layout, query[0])(*query[1:])
        if hasattr(answer, "__next__"):
            answer = tuple(answer)
        self._answers[query], self.logged[query] = answer, encode(answer)
        return answer
