"""A program that was written against a release keeps working."""

from pathlib import Path

import pytest

from tests.compatibility.surface import MACROS, broken, from_text, surface

HERE = Path(__file__).parent
LISTED = from_text((HERE / "surface.txt").read_text())


def test_nothing_that_was_released_is_gone_or_changed(tmp_path):
    assert list(broken(LISTED, surface(tmp_path))) == []


@pytest.mark.parametrize(
    ("name", "gone", "new", "complaints"),
    [
        ("view edges", None, "weight DOUBLE", []),
        ("codelake callers", "requires #1", "--repo <text>", []),
        ("view edges", "line INTEGER", "line VARCHAR", ["view edges lost `line INTEGER`"]),
        ("tool search", None, "requires repo", ["tool search now requires repo"]),
    ],
)
def test_growth_is_told_from_a_break(name, gone, new, complaints):
    assert gone is None or gone in LISTED[name]
    changed = [fact for fact in LISTED[name] if fact != gone] + [new]
    assert list(broken(LISTED, LISTED | {name: changed, "view new": ["repo VARCHAR"]})) == complaints


def test_a_name_that_is_gone_is_a_break():
    rest = {name: facts for name, facts in LISTED.items() if name != "macro callers"}
    assert list(broken(LISTED, rest)) == ["macro callers is gone"]


def test_the_manual_names_the_public_macros():
    page = (HERE.parents[1] / "docs/compatibility.md").read_text()
    assert [name for name in MACROS if f"`{name}`" not in page] == []
