"""Masking does work in proportion to the text, however often the text repeats the start of a secret."""

import re
import sys

import pytest

from extractors import masking
from extractors.masking import Style, mask

VALUES = ["token", "key:", "key=", "key=(_", "token:a ", "token(", "token(a,", 'key="a"+', "key=\u201c", 'key="""']
BLOCKS = ['"auth":{', "secrets:\n", "[secrets]\na=", "secrets: | ", "kind: Secret\ndata: {", "kind: Secret data: "]
OTHERS = ["| token ", "| token |\n|--|\n", "name: token ", "key=<<A\n", "curl ", "://a:", "eyJ", "sk-", "a:b@tcp("]
each_style = pytest.mark.parametrize("style", [Style.CODE, Style.PROSE, Style.CONFIG])


class Meter:
    """Counts function calls, and the characters that masking's regular expressions pass over."""

    def __init__(self):
        self.calls = self.characters = 0

    def measure(self, text, style):
        self.calls = self.characters = 0
        outer = sys.getprofile()
        sys.setprofile(self.count_call)
        try:
            mask(text, style)
        finally:
            sys.setprofile(outer)
        return self.calls, self.characters

    def count_call(self, frame, event, argument):
        self.calls += 1


class MeteredPattern:
    """A compiled pattern that tells the meter how far each use has read. A failed `match` does not reveal that."""

    def __init__(self, pattern, meter):
        self.pattern, self.meter = pattern, meter

    def __getattr__(self, name):
        def method(text, start=0, end=sys.maxsize):
            found = getattr(self.pattern, name)(text, start, end)
            if isinstance(found, re.Match):
                self.meter.characters += found.end() - start
            elif name != "match":
                self.meter.characters += max(min(end, len(text)) - start, 0)
            return found

        return method


@pytest.fixture
def meter(monkeypatch):
    meter = Meter()
    for module in [module for name, module in sys.modules.items() if name.startswith(f"{masking.__name__}.")]:
        for name, value in list(vars(module).items()):
            if isinstance(value, re.Pattern):
                monkeypatch.setattr(module, name, MeteredPattern(value, meter))
    return meter


@each_style
def test_four_times_the_text_takes_about_four_times_the_work(meter, style):
    """Quadratic work would grow sixteen times."""
    for piece in VALUES + BLOCKS + OTHERS:
        short, long = (meter.measure(piece * (length // len(piece)), style) for length in (800, 3_200))
        assert all(0 < more < 8 * less for less, more in zip(short, long, strict=True)), (piece, short, long)


@pytest.mark.parametrize(("start", "filler"), [("secrets:", " "), ("| token |\n", " "), ("token", "a"), ("://a:", "a")])
@each_style
def test_no_pattern_backtracks_over_a_long_run(start, filler, style):
    """The meter cannot see inside a pattern. One that is quadratic in this run would need half a trillion steps."""
    text = start + filler * 1_000_000
    assert mask(text, style) == text
