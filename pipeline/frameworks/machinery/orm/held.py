"""What a value has to do with a model: it may be its class, a query of it, or its rows."""

from enum import Enum
from typing import NamedTuple

from pipeline.resolve.program import Symbol

Model = Symbol | str  # a class or variable of the repository, or the name of a table that has none


class Open(NamedTuple):
    """A model that only a function's caller knows: by the argument at this position, or else by the receiver."""

    position: int | None = None


class Form(Enum):
    CLASS = "the model's class"
    QUERY = "a query, manager or repository"
    ROW = "an instance"
    ROWS = "a list of instances, or another wrapper"


class Held(NamedTuple):
    """What a value has to do with a model."""

    model: Model | Open
    form: Form
    through: str = ""  # the join table, if the value is a many-to-many relation
