from hypothesis import example, given, settings
from hypothesis import strategies as st

from extractors.text import NotSourceError, decode

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff\ufffe"))


@settings(max_examples=300)
@given(TEXT, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
@example("name: Тиво Тодоги\n", "utf-8")
@example("x = '░▒▓█ ☃☃ \x1b[0m ÃÂÃÂÃÂ'\n", "utf-8")
def test_unicode_is_read_as_it_was_written(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


@given(st.text("aé ñ€“\n").map("x = 'é' {}".format))
def test_windows_1252_is_read_where_utf_8_cannot_be(text):
    assert decode(text.encode("cp1252")) == text


@settings(max_examples=300)
@given(st.binary())
def test_any_bytes_give_text_or_a_reason(data):
    try:
        assert "\0" not in decode(data)
    except NotSourceError as reason:
        assert "binary" in str(reason)
