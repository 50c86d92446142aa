from contextlib import suppress
from random import Random

import pytest

from extractors.text import MalformedError, NotSourceError
from pipeline.documents import reading
from pipeline.documents.reading import read_text
from pipeline.entities.sentences import sentences_of
from tests.damage import damaged

SAMPLES = {
    "a.md": "---\nowner: Ana\n---\n# Plan\n\nWe use [Redis](adr/1.md). See `x.y`.\n\n| a | b |\n|-|-|\n| ~~c~~ | d |\n",
    "a.html": '<!DOCTYPE html>\n<p class="a">One &amp; &#50;</p>\n<![if x]><pre>a\nb</pre>\n<script>1 < 2</script>\n',
    "a.jsonl": '{"author": "Ana", "text": "I own the cart"}\n{"tags": ["a b", 1, null], "more": {"c": "d e"}}\n',
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_document_gives_places_in_its_file_or_a_reason(name):
    random = Random(0)
    for content in (damaged(SAMPLES[name], random) for _ in range(200)):
        with suppress(NotSourceError):
            text = read_text(name, content.encode())
            assert 1 <= text.numbers[0] <= text.numbers[-1] <= content.count("\n") + 1
            assert all(1 <= found.line <= text.text.count("\n") + 1 for found in sentences_of(name, text.text))


def test_a_character_reference_of_thousands_of_digits():
    assert read_text("a.html", f"<p>a&#{'9' * 5000};b".encode()).text == "a\ufffdb"


def test_an_accent_that_is_kept_apart_joins_its_letter():
    assert read_text("a.md", "Zoe\u0308".encode()) == read_text("a.md", "Zoë".encode())


def test_the_limit_on_text_holds_for_plain_files(monkeypatch):
    monkeypatch.setattr(reading, "MAX_CHARACTERS", 100)
    assert len(read_text("a.txt", b"a" * 99).text) == 100
    for name, data in (("a.txt", b"a" * 100), ("a.jsonl", b'{"a_key_that_each_item_repeats": [1, 2, 3, 4]}')):
        with pytest.raises(MalformedError, match="over 100 characters"):
            read_text(name, data)
