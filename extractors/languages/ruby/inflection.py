"""Finds the class that a Rails or FactoryBot name stands for by convention: `line_items` for `LineItem`."""

from extractors import expressions as ex
from extractors.languages.ruby.constants import constant_named
from extractors.languages.ruby.walker import RubyWalker

_PLURALS = (("ies", "y"), ("sses", "ss"), ("uses", "us"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("s", ""))


def conventional_instance(walker: RubyWalker, derived: str) -> int:
    """An instance of a class that is named only by convention. If it is not found, it is not taken to be external."""
    constant = walker.expressions[constant_named(walker, derived)]
    assert type(constant) is ex.First
    return walker.instance(constant.alternatives[0])


def singular_of(name: str) -> str:
    return next((name.removesuffix(many) + one for many, one in _PLURALS if name.endswith(many)), name)


def camel_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))
