"""Sums up the repository's methods of each name, for the references whose receiver does not settle their target.

Most references need only the summary. One more method of a common name seldom changes it, and so affects few files.
"""

from collections.abc import Sequence

from msgspec import Struct

from extractors.facts import Flag
from pipeline.resolve.program import Symbol

_MAX_NAMESAKES = 50  # classes with a method of one name; with more, a call is taken to be virtual


class Namesakes(Struct, array_like=True, frozen=True, gc=False):
    are_several: bool
    are_too_many: bool
    has_property: bool

    @classmethod
    def of(cls, methods: Sequence[Symbol]) -> "Namesakes":
        has_property = any(one.kind == "property" or one.definition.flags & Flag.PROPERTY for one in methods)
        return cls(len(methods) > 1, len(methods) > _MAX_NAMESAKES, has_property)
