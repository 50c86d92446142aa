"""Expands a regular expression that is used as a route into the paths that it serves."""

import re
from itertools import count, islice, product

from pipeline.dataflow.budget import BUDGET

# A parameter or an unknown part of a path stands between these two, so that no framework reads it as its own syntax.
HOLE_START, HOLE_END = "\ue000", "\ue001"
HOLE = f"{HOLE_START}[^{HOLE_END}]*{HOLE_END}"

_TOKEN = re.compile(
    rf"{HOLE}|\\.|\[(?:\\.|[^\]\\])*\]|\(\?[a-zA-Z]+\)|\(\?P?<\w+>|\(\?<[=!]"
    r"|\(\?[a-zA-Z-]*:|\(\?.|\{[\d,]+\}|.",
    re.DOTALL,
)
_NO_TEXT = re.compile(r"[\^$?]|\\[AZzbB]|\(\?[a-zA-Z]+\)")  # anchors and flags; what is optional is kept
_REPETITION = re.compile(r"[*+]|\{[\d,]+\}")
_CLASS = re.compile(r"\\[dDwWsS]|\[.*\]", re.DOTALL)
_ONE_CHARACTER = re.compile(r"\[\\?(\W)\]|\[(\w)\]")
_UNNAMED = "{rest}"


def regex_paths(pattern: str, *, captures: bool = True) -> list[str]:
    """`^(?:a|b)/(?P<id>[0-9]+)/?$` gives `a/{id}/` and `b/{id}/`.

    A group without a name is a numbered parameter, or with `captures=False` only a group.
    """
    return _Expansion(unescaped(pattern), captures).alternatives(0)


def unescaped(path: str) -> str:
    """Halves doubled backslashes, which some languages' facts keep as written. No URL holds a backslash."""
    return path.replace("\\\\", "\\")


class _Expansion:
    def __init__(self, pattern: str, captures: bool) -> None:
        self._tokens = iter(_TOKEN.findall(pattern))
        self._captures = captures
        self._numbers = count(1)

    def alternatives(self, depth: int) -> list[str]:
        """The paths that the tokens up to the end of the current group stand for."""
        branches: list[list[list[str]]] = [[]]
        for token in self._tokens:
            pieces = branches[-1]
            if token == ")" and depth:
                break
            if token == "|":
                branches.append([])
            elif _REPETITION.fullmatch(token):
                if pieces and pieces[-1] == ["."]:
                    pieces[-1] = [_UNNAMED]
            elif not _NO_TEXT.fullmatch(token):
                pieces.append(self._group(token, depth) if token.startswith("(") else [_text(token)])
        paths = ("".join(choice) for pieces in branches for choice in product(*pieces))
        merged = (re.sub(r"(\{rest\})+", _UNNAMED, path) for path in islice(paths, BUDGET.paths))
        return list(dict.fromkeys(merged))

    def _group(self, opening: str, depth: int) -> list[str]:
        is_plain = opening.endswith(":") or (opening == "(" and not self._captures)
        if is_plain and depth < BUDGET.nesting:
            return self.alternatives(depth + 1)
        self._skip_group()
        if opening == "(":
            return [f"{{arg{next(self._numbers)}}}"]
        named = re.fullmatch(r"\(\?P?<(\w+)>", opening)
        return [f"{{{named[1]}}}" if named else ""]  # a lookaround matches no text

    def _skip_group(self) -> None:
        depth = 1
        for token in self._tokens:
            depth += token.startswith("(") - token.endswith(")") * (token[0] in "()")
            if not depth:
                return


def _text(token: str) -> str:
    if single := _ONE_CHARACTER.fullmatch(token):
        return single[1] or single[2]
    return _UNNAMED if _CLASS.fullmatch(token) else token.removeprefix("\\")
