"""Describes what linking has put together from several files, so that two runs can be compared.

That is each module, the parts of each type, the extensions and methods of each name, and the graph of wildcard
imports. All are built anew in every run, and an edit of one file can change them for the definitions of another.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.msgpack import encode

from pipeline.resolve import reads
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.namesakes import Namesakes
from pipeline.resolve.program import Module, Symbol
from pipeline.resolve.rows import Rows
from pipeline.resolve.wildcards import listed_names


class Linkage(Struct, array_like=True):
    """A piece is the same in two runs if its description is, and if its rows are the same unchanged definitions."""

    descriptions: dict[str, bytes] = {}  # by the read that stands for it
    rows: dict[str, list[int]] = {}  # likewise
    joined: dict[int, str] = {}  # by a scope's row: the key of its module, or of the type that it is a part of
    namesakes: dict[str, Namesakes] = {}  # by a method's name

    def add(self, read: str, description: Any, rows: Iterable[int] = ()) -> None:
        self.descriptions[read] = self.descriptions.get(read, b"") + encode(description)
        self.rows.setdefault(read, []).extend(rows)

    def differences(self, former: "Linkage", unchanged: Sequence[int | None]) -> Iterator[str]:
        """The reads whose description or rows differ. `unchanged` has the present row for each former one."""
        yield from self.descriptions.keys() - former.descriptions.keys()
        yield from (reads.namesakes_of(name) for name, _ in self.namesakes.items() ^ former.namesakes.items())
        for read, description in former.descriptions.items():
            rows = [unchanged[row] for row in former.rows[read]]
            if description != self.descriptions.get(read) or rows != self.rows[read]:
                yield read


def linkage_of(evaluator: Evaluator, rows: Rows) -> Linkage:
    program, linkage = evaluator.program, Linkage(namesakes=evaluator.namesakes)

    def add(read: str, symbols: Sequence[Symbol]) -> None:
        in_stubs = [(one.unit.path, one.index) if one.unit.is_stub else None for one in symbols]
        linkage.add(read, in_stubs, [rows.row(one) for one in symbols if not one.unit.is_stub])

    for module in program.modules.values():
        if module.scopes or module.is_open:  # any other is made on demand, for a key that the layout gives
            _add_module(linkage, module, evaluator, rows)
    for whole in program.wholes:
        add(whole.key, (whole, *whole.parts))
        for part in whole.parts:
            if part.key != whole.key:
                add(part.key, (part, whole))
                if not part.unit.is_stub:
                    linkage.joined[rows.row(part)] = whole.key
    for name, extensions in program.extensions.items():
        add(name, extensions)
    for lowercase, spellings in program.spellings.items():
        linkage.add(reads.spellings_of(lowercase), spellings)
    for name, impls in program.external_impls.items():
        add(name, impls)
    for trait, impls in program.loose_impls.items():
        add(trait.key, (trait, *impls))
    add(reads.WILDCARDS, evaluator.wildcards.classes())
    for read, description in evaluator.wildcards.descriptions():
        linkage.add(read, description)
    return linkage


def _add_module(linkage: Linkage, module: Module, evaluator: Evaluator, rows: Rows) -> None:
    own = [scope for scope in module.scopes if not scope.unit.is_stub]
    linkage.joined |= {rows.row(scope): module.key for scope in own}
    is_for_tests = all(scope.unit.language.is_test(scope.unit.path) for scope in own)
    place = rows.place(module) if own else None
    description = (module.is_open, listed_names(module), is_for_tests)
    if isinstance(place, int):
        linkage.add(module.key, description, [place])
    else:
        linkage.add(module.key, (*description, place))
