"""Joins the values that variables have at the ends of branches.

The variables are never copied: a branch changes them in place, and its changes are then taken back. So a branch costs
what it assigns, however many variables there are.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from extractors.languages.php.narrowing import widenings
from extractors.languages.php.walker import PhpWalker


class Branches:
    """The branches of one statement or expression."""

    def __init__(self, walker: PhpWalker) -> None:
        self._walker = walker
        self._ends = 0  # how many branches reach the code after them
        self._values: dict[str, list[int | None]] = defaultdict(list)  # at those ends; None if the variable is unset
        self._covered: dict[str, int] = {}  # how many of the ends a variable's values account for

    @contextmanager
    def branch(self, *, continues: bool = True) -> Iterator[None]:
        """Walk one branch. If it does not continue, as after `return`, its changes are dropped."""
        with self._walker.undoing() as changes:
            yield
        if continues:
            for name, value in changes.items():
                self._cover(name, self._walker.locals.get(name))
                self._values[name].append(value)
                self._covered[name] = self._ends + 1
            self._ends += 1

    @contextmanager
    def between(self) -> Iterator[None]:
        """Walk code whose changes only the later branches see, such as the condition of an `elseif`."""
        with self._walker.undoing() as changes:
            yield
        for name, value in changes.items():
            self._cover(name, self._walker.locals.get(name))
            self._walker.set_local(name, value)

    def join(self, *, exhaustive: bool = False) -> None:
        """Continue after the branches. Unless they are exhaustive, none of them may have been taken."""
        walker = self._walker
        for name, values in self._values.items():
            self._cover(name, current := walker.locals.get(name))
            walker.set_local(name, self._joined(name, values if exhaustive else [current, *values]))

    def _cover(self, name: str, value: int | None) -> None:
        """Note the value that a variable had at the ends since it last changed."""
        if self._covered.get(name, 0) < self._ends:
            self._values[name].append(value)
            self._covered[name] = self._ends

    def _joined(self, name: str, values: list[int | None]) -> int | None:
        """A variable that the branches narrowed in different ways has its former value again."""
        if None in values and not name[1:].isidentifier():  # a property or an item that only some branches have tested
            return None
        walker, others = self._walker, []
        joined, *rest = dict.fromkeys(walker.unset_value(name) if value is None else value for value in values)
        for value in rest:
            ours = widenings(walker, joined)
            if shared := [wider for wider in widenings(walker, value) if wider in ours]:
                joined = shared[0]
            else:
                others.append(value)
        for value in others:
            joined = walker.union((joined, value))
        return joined
