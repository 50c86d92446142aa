"""What the server prepares for the page to draw: charts, and two versions side by side."""

from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.lake.connection import Result
from pipeline.query.history.versions import Version
from pipeline.web.plots import plot_of
from pipeline.web.routes.charts import Lines, chart
from pipeline.web.side_by_side import side_by_side

ONE, TWO = date(2024, 1, 1), date(2024, 1, 2)


@given(*[st.lists(st.sampled_from("abc"), max_size=40)] * 2)
def test_the_pairs_account_for_every_line_of_both_versions(old, new):
    pairs, _ = side_by_side(Version("a.txt", 10, old), Version("a.txt", 20, new))
    for side, lines, number in (("before", old, 10), ("after", new, 20)):
        first = number
        for pair in pairs:
            if line := getattr(pair, side):
                assert (line.number, line.pieces) == (number, [("", lines[number - first])])
            number += pair.hidden + bool(line)
        assert number - first == len(lines)
    assert any(pair.kind == "changed" for pair in pairs) == (old != new)


@pytest.mark.parametrize(
    ("columns", "rows", "lines"),
    [
        (["week", "n"], [(datetime(2024, 1, 8), 2), (datetime(2024, 1, 1), None)], {"n": [None, 2]}),
        (["month", "a", "b"], [("2024-01", 1, 5.5)], {"b": [5.5], "a": [1]}),
        (["team", "day", "n"], [("x", ONE, 1), ("x", ONE, 2), (None, TWO, 4)], {"null": [None, 4], "x": [3, None]}),
        (["day", "commit", "n"], [(ONE, "ab12cd3", 1), (TWO, "ab12cd3", float("nan"))], {"n": [1, None]}),
        (["day", "repo", "n"], [(ONE, "lib", 4), (TWO, "shop", 19)], {"shop": [None, 19], "lib": [4, None]}),
        (["day", "name"], [(ONE, "no number")], None),
        (["version", "n"], [("2024-13", 1)], None),
    ],
)
def test_a_result_becomes_lines(columns, rows, lines):
    plot = plot_of(Result(columns, rows))
    assert (plot and {each.name: each.values for each in plot.series}) == lines


@pytest.mark.parametrize("values", [[0, 0], [7], [-3, None, 1e15], [1e-9, 2e-9], [1e15, 1e15], [0.5, 0.5]])
@pytest.mark.parametrize("unit", ["count", "share"])
def test_a_chart_has_a_dot_within_it_for_each_value(values, unit):
    days = [f"2024-01-0{number + 1}T00:00:00" for number in range(len(values))]
    shapes = [chart(Lines(days=days, lines=[values], unit=unit, width=400, height=200))]
    for shape in shapes:
        shapes += shape.children
    dots = [shape.attributes for shape in shapes if shape.tag == "circle"]
    assert len(dots) == len(values) - values.count(None)
    assert all(0 <= float(dot["cx"]) <= 400 and 0 <= float(dot["cy"]) <= 200 for dot in dots)
    labels = [shape.text for shape in shapes if shape.tag == "text"]
    assert len(days) < len(labels) == len(set(labels)) < 12
