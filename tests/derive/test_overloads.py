"""How `overrides` tells namesakes apart, on a graph written by hand so that no one language decides."""

from dataclasses import replace

import polars as pl
import pytest

from extractors import registry
from extractors.facts import Flag
from pipeline.derive.overrides import overrides
from pipeline.graph import ANCESTRY, DEFINITIONS, Addition, Graph, conform


def overridden(own, inherited, flags=0):
    """Pairs of variants, where `Child` has the methods `own` and its ancestor `Base<Item>` has `inherited`."""
    rows = [{"id": 0, "name": "Child"}, {"id": 1, "name": "Base", "signature": "class Base<Item extends A<B>, Key>"}]
    for parent, variants in enumerate((own, inherited)):
        for variant in variants:
            method = {"name": "put", "kind": "method", "language": "python", "flags": 0 if parent else flags}
            rows.append(method | {"id": len(rows), "parent": parent, "variant": variant, "arity": variant.count(",")})
    ancestry = pl.DataFrame([(0, 1, 1)], ANCESTRY, orient="row")
    graph = Graph.of([Addition(definitions=conform(pl.DataFrame(rows), DEFINITIONS), ancestry=ancestry)], {})
    return {(rows[a]["variant"], rows[b]["variant"]) for a, b, *_ in overrides(graph).sites.rows()}


@pytest.fixture
def overloading(monkeypatch):
    language = replace(registry.language("python"), overloads=True)
    monkeypatch.setattr(registry, "language", lambda _: language)


@pytest.mark.usefixtures("overloading")
@pytest.mark.parametrize(
    ("own", "inherited", "expected"),
    [
        (["(int)", "(String)"], ["(int)", "(long)"], {("(int)", "(int)")}),
        (["(String,int)"], ["(Item,int)", "(Item,long)", "(Item)"], {("(String,int)", "(Item,int)")}),
        (["(List<String>)"], ["(List<Key>)"], {("(List<String>)", "(List<Key>)")}),
        (["(String)", "(Date)"], ["(Item)"], set()),
        (["(int,String)"], ["(String,int)"], set()),
    ],
)
def test_overloads_match_by_parameters(own, inherited, expected):
    assert overridden(own, inherited) == expected


@pytest.mark.usefixtures("overloading")
@pytest.mark.parametrize("flag", [Flag.STATIC, Flag.NO_OVERRIDE])
def test_hiding_is_not_overriding(flag):
    assert overridden(["(int)"], ["(int)"], flag) == set()


def test_a_variant_may_name_the_ancestor():
    assert overridden(["[Display]", "[paint::Base<u8>]"], [""]) == {("[paint::Base<u8>]", "")}
