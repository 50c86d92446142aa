"""Joins Doctrine's entities to their repositories, so that `getRepository` and `find` give the right types."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.facts import Flag
from extractors.languages.php.walker import PhpWalker

REPOSITORY = "the repository"  # a hidden member of an entity


def note_repository(walker: PhpWalker, node: Node, first_expression: int) -> None:
    """Read the class that has just been walked, whose expressions start at `first_expression`."""
    cls, parent = walker.definitions[walker.cls.index], walker.expressions[walker.cls.parent]
    for mark in cls.decorators:
        if type(call := walker.expressions[mark]) is ex.Call and "repositoryClass" in call.keywords:
            _define_repository(
                walker, node, call.arguments[len(call.positional) + call.keywords.index("repositoryClass")]
            )
    if type(parent) is not ex.Instance or parent.type_arguments:
        return
    if ex.name_of(walker.expressions[parent.cls]) == "ServiceEntityRepository":
        for call in walker.expressions[first_expression:]:  # `parent::__construct($registry, Post::class)`
            is_constructor = type(call) is ex.Call and ex.name_of(walker.expressions[call.callee]) == "__construct"
            if type(call) is ex.Call and is_constructor and len(call.arguments) == 2:
                typed = walker.instance(parent.cls, [walker.named_instance(call.arguments[1])])
                cls.bases = [typed if base == walker.cls.parent else base for base in cls.bases]


def _define_repository(walker: PhpWalker, node: Node, named: int) -> None:
    """The member's type is a subclass of the repository that also says which entity it finds."""
    generic = walker.instance(
        walker.global_name(["Doctrine", "ORM", "EntityRepository"]), [walker.class_instance("self")]
    )
    subclass = walker.define("", "class", node)
    walker.definitions[subclass].bases = [generic, walker.named_instance(named)]
    member = walker.define(REPOSITORY, "field", node, Flag.HIDDEN)
    walker.definitions[member].type = walker.instance(walker.add(ex.Defined(subclass)))
