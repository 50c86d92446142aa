"""Reads the ways in which PHP's frameworks name classes and methods: `Cart::class`, strings and array callables."""

import re
from collections import defaultdict
from collections.abc import Iterator

from extractors import expressions as ex
from extractors.facts import CLASS_KINDS
from extractors.paths import nearest
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.classes import all_classes, lineage_members
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.types import type_key
from pipeline.resolve.program import Symbol
from pipeline.resolve.values import alternatives


def full_name(cls: Symbol) -> str:
    return f"{cls.definition.namespace}.{cls.definition.name}".lstrip(".").replace(".", "\\")


def _by_last_name(scan: Scan) -> dict[str, list[Symbol]]:
    found = defaultdict(list)
    for cls in scan.shared(all_classes):
        found[cls.definition.name.lower()].append(cls)
    return found


def class_named(scan: Scan, name: str, near: str, *, is_whole: bool = True) -> Symbol | None:
    """The one class with a full name, or else with a name that ends so. Of several, the one nearest to a path."""
    wanted = "\\" + name.lower().lstrip("\\")
    names = {cls: "\\" + full_name(cls).lower() for cls in scan.shared(_by_last_name).get(wanted.split("\\")[-1], ())}
    fitting = [cls for cls, own in names.items() if own == wanted or (not is_whole and own.endswith(wanted))]
    found = nearest(fitting, near, lambda cls: cls.unit.path)
    return found[0] if len(found) == 1 else None


def classes_of(scan: Scan, term: Term | None) -> list[Symbol]:
    """The repository's classes that a value names, or is an instance of."""
    if term is None:
        return []
    keys = (type_key(value) for value in alternatives(scan.flow.value(term)))
    found = [key for key in keys if type(key) is Symbol and key.kind in CLASS_KINDS and not key.unit.is_stub]
    named = (class_named(scan, name, term.unit.path) for name in ([] if found else scan.flow.constants(term)))
    return found or list(filter(None, named))


def method_named(scan: Scan, cls: Symbol | None, *names: str) -> Symbol | None:
    """A class's own or inherited method with the first of the names that it has, in any case."""
    methods = lineage_members(scan.code, cls, "method") if cls else []
    return next((one for name in names for one in methods if one.definition.name.lower() == name.lower()), None)


def named_method(scan: Scan, term: Term | None, *defaults: str) -> Symbol | None:
    """The function that a closure, `[Cart::class, 'add']` or `'Cart::add'` is. A bare class gives a default method."""
    flow = scan.flow
    for origin in flow.origins(term):
        if type(origin.expression) in (ex.Sequence, ex.Template) and 0 < len(parts := _parts(origin)) <= 2:
            names = [name.lstrip("@:") for part in parts[1:] for name in flow.constants(part)]
            for cls in classes_of(scan, parts[0]):
                return method_named(scan, cls, *(names if parts[1:] else defaults))
        for text in flow.constants(origin):
            owner, *names = re.split("@|::?", text)
            return method_named(scan, class_named(scan, owner, origin.unit.path), *(names or defaults))
        for function in flow.functions(origin) or classes_of(scan, origin):
            return method_named(scan, function, *defaults) if function.kind in CLASS_KINDS else function
    return None


def _parts(term: Term) -> list[Term]:
    written = term.expression
    return term.parts(written.items if type(written) is ex.Sequence else getattr(written, "parts", ()))


def entries(scan: Scan, term: Term | None) -> list[tuple[Term, Term]]:
    """The keys and values of an array."""
    return [pair for origin in scan.flow.origins(term) for pair in origin.pairs()]


def listed(scan: Scan, *terms: Term | None) -> Iterator[Term]:
    """The values in arrays, with or without keys. Any other term is its own value."""
    for term in terms:
        yield from [value for _, value in entries(scan, term)] or scan.flow.items(term)


def setting(scan: Scan, cls: Symbol, name: str) -> list[Term]:
    """The values of a property or constant, or what a method returns, in a class or else its nearest ancestor."""
    members = (one for one in lineage_members(scan.code, cls) if one.definition.name == name)
    return next(filter(None, map(values_of, members)), [])


def whole_chain(scan: Scan, site: Site) -> list[Term]:
    """The calls of the chain that a call is a part of, from the first to the last."""
    following, call = scan.shared(_following_calls), Term.at(site)
    if site.unit.path not in following:
        calls = (Term(site.unit, at) for at, one in enumerate(site.unit.expressions) if type(one) is ex.Call)
        following[site.unit.path] = {before: one for one in calls if (before := one.receiver()) and before.is_call}
    chain = [*reversed(list(call.chain())), call]
    while after := following[site.unit.path].get(chain[-1]):
        chain.append(after)
    return chain


def _following_calls(scan: Scan) -> dict[str, dict[Term, Term]]:
    return {}
