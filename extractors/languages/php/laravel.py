"""Defines the members that Laravel derives from a class's methods: scopes, relations, accessors and facades.

They are hidden and only carry types. `pipeline/frameworks/laravel` draws the edges from their reads to the methods.
"""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag
from extractors.languages.php.declarations import define_alias
from extractors.languages.php.walker import PhpWalker

TO_ONE = frozenset({"hasOne", "belongsTo", "morphOne", "hasOneThrough", "morphTo"})
TO_MANY = frozenset({"hasMany", "belongsToMany", "morphMany", "morphToMany", "morphedByMany", "hasManyThrough"})
_SCOPE = re.compile(r"scope([A-Z])(\w*)")
_TAKES_QUERY = re.compile(r"^[^(]*+\(\s*+(?:[\w\\]*Builder |\$(?:q|query|builder)\b)")
_ELOQUENT = ["Illuminate", "Database", "Eloquent"]


def define_magic_members(walker: PhpWalker, index: int, node: Node) -> None:
    method = walker.definitions[index]
    scope = _SCOPE.fullmatch(method.name)
    if (scope or "#[Scope]" in walker.field_text(node, "attributes")) and _TAKES_QUERY.search(method.signature):
        if scope:
            define_alias(walker, scope[1].lower() + scope[2], node, walker.add(ex.Defined(index)))
        method.type = walker.instance(walker.global_name([*_ELOQUENT, "Builder"]), [walker.this()])
        for parameter in method.parameters[:1]:
            parameter.type = method.type
    elif method.name == "getFacadeAccessor":  # the class's static calls go to an instance of what it names
        named = (value for value in method.values if type(walker.expressions[value]) is ex.ClassOf)
        walker.definitions[walker.cls.index].bases += named
    elif len(method.values) == 1 and (relation := _relation(walker, method.values[0])):
        kind, related = relation
        method.type = walker.instance(walker.global_name([*_ELOQUENT, "Relations", "Relation"]), [related])
        many = walker.instance(walker.global_name([*_ELOQUENT, "Collection"]), [UNKNOWN, related])
        if (name := f"${method.name}") not in walker.cls.fields:
            field = walker.cls.fields[name] = walker.define(name, "field", node, Flag.HIDDEN)
            walker.definitions[field].type = many if kind in TO_MANY else related


def _relation(walker: PhpWalker, value: int) -> tuple[str, int] | None:
    """The kind of relation that a chain such as `$this->hasMany(Post::class)->latest()` makes, and its model."""
    while type(call := walker.expressions[value]) is ex.Call:
        member = walker.expressions[call.callee]
        if type(member) is not ex.Member:
            return None
        if member.owner == walker.this() and (member.name in TO_ONE or member.name in TO_MANY):
            given = call.arguments[0] if call.arguments and member.name != "morphTo" else UNKNOWN
            return member.name, walker.named_instance(given)
        value = member.owner
    return None
