"""Rewrites valid Ruby that the grammar cannot parse. The result has the same length, so positions stay."""

import re

_HEREDOC = re.compile(r"<<[~-]?([\"']?)([A-Z][A-Z_0-9]*)\1")
_SIGN_AS_SYMBOL = re.compile(r"(?<=[\s(\[,]:)[^\x00-\x7f]+")


def respell(text: str) -> str:
    text = _SIGN_AS_SYMBOL.sub(lambda found: _filled(found[0], "x"), text)
    return "\n".join(_without_inner_heredocs(text.split("\n")))


def _filled(text: str, filler: str) -> str:
    return filler * len(text.encode(errors="replace"))


def _without_inner_heredocs(lines: list[str]) -> list[str]:
    """Replace each heredoc inside another heredoc's interpolation with an empty string."""
    outer = inner = None  # the terminators that are awaited
    interpolates = False
    for number, line in enumerate(lines):
        opener = _HEREDOC.search(line)
        if inner:
            lines[number], inner = _filled(line, " "), None if line.strip() == inner else inner
        elif not outer:
            outer, interpolates = opener and opener[2], False
        elif line.strip() == outer:
            outer = None
        else:
            before = line[: opener.start()] if opener else line
            if "#{" in before or "}" in before:
                interpolates = before.rfind("#{") > before.rfind("}")
            if opener and interpolates:
                lines[number], inner = before + '""'.ljust(len(opener[0])) + line[opener.end() :], opener[2]
    return lines
