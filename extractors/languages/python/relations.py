"""Gives types to both ends of a Django relation, which the source does not spell out.

`ForeignKey("shelf.Book", related_name="loans")` names its model in a string, and adds a member to that model.
"""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Binding, Flag
from extractors.languages.python.walker import PythonWalker

RELATIONS = frozenset({"ForeignKey", "OneToOneField", "ManyToManyField"})
_HEAD_BYTES = 10_000  # where the imports are
_USER = "AUTH_USER_MODEL"  # the setting that stands for the repository's own user model
_MODELS = "django_models"  # a namespace that all files share, since a string names a model without an import


def offer_model(walker: PythonWalker, cls: int, node: Node) -> None:
    """Lets other files name a class in a string, if it looks like a model."""
    definition = walker.definitions[cls]
    if definition.parent == FILE and definition.bases and b"django." in walker.source[:_HEAD_BYTES]:
        if not walker.model_namespace:
            walker.model_namespace = walker.define(_MODELS, "namespace", node, parent=FILE)
        is_user = re.search(r"\bAbstract(Base)?User\b", walker.field_text(node, "superclasses"))
        for name in (definition.name, _USER) if is_user else (definition.name,):
            walker.facts.bindings.append(
                Binding(walker.model_namespace, name, walker.add(ex.Defined(cls)), False, True)
            )


def read_relation(walker: PythonWalker, node: Node, kind: str, arguments: list[int], keywords: list[str]) -> None:
    """Replaces a model's name among a relation's arguments by the model, and gives that model its reverse member."""
    positions = {keyword: at for at, keyword in enumerate(keywords, len(arguments) - len(keywords))}
    at, cls = positions.get("to", 0), walker.enclosing_class
    if not cls or walker.scope != cls or len(arguments) == len(keywords) - ("to" in keywords):
        return
    if written := ex.text_of(walker.expressions[arguments[at]]):
        arguments[at] = _named_model(walker, written)
    elif ex.name_of(walker.expressions[arguments[at]]) == _USER:
        arguments[at] = walker.member(walker.add(ex.Module(_MODELS)), _USER)
    given = walker.expressions[arguments[positions["related_name"]]] if "related_name" in positions else None
    default = walker.definitions[cls].name.lower() + ("" if kind == "OneToOneField" else "_set")
    name = ex.text_of(given) if given else default
    if name and name.isidentifier() and arguments[at]:
        row = walker.instance(walker.add(ex.Defined(cls)))
        manager = walker.member(walker.add(ex.Module("django.db.models")), "Manager")
        impl = walker.define("", "impl", node, parent=FILE)
        walker.definitions[impl].type = walker.instance(arguments[at])
        member = walker.definitions[walker.define(name, "field", node, Flag.HIDDEN, impl)]
        member.type = row if kind == "OneToOneField" else walker.instance(manager, [row])


def _named_model(walker: PythonWalker, written: str) -> int:
    if written == "self":
        return walker.add(ex.Defined(walker.enclosing_class))
    app, _, name = written.rpartition(".")
    if not name.isidentifier():
        return UNKNOWN
    in_app = walker.member(walker.add(ex.Module(f"{app}.models")), name)
    nearest = in_app if app else walker.add(ex.Name(FILE, name, Space.VALUE))
    return walker.add(ex.First((nearest, walker.member(walker.add(ex.Module(_MODELS)), name))))
