"""Matching names that are only partly known."""

from pipeline.frameworks.machinery.names import fits_parts


def test_a_hole_does_not_span_a_separator_and_brackets_are_plain_text():
    assert fits_parts("mail/[new].html", ["mail/[", "].html"])
    assert not fits_parts("mail/old/new.html", ["mail/", ".html"])
    assert fits_parts("order.paid.late", ["order.", ""], separator="")


def test_many_holes_do_not_stall_the_match():
    assert not fits_parts("a" * 100, ["a"] * 40 + ["b"])
