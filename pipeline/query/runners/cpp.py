"""The patterns of GoogleTest's `--gtest_filter`. Other tests of C and C++ are named by their file."""

import re
from collections.abc import Sequence

from pipeline.query.runners.conventions import Conventions, Place
from pipeline.query.runners.suite import Node

_TEST = re.compile(r"(\w+)\((\w+), (\w+)\)")
_PATTERNS = {
    "TEST": "{}.{}",
    "TEST_F": "{}.{}",
    "TEST_P": "*{}.{}/*",
    "TYPED_TEST": "{}/*.{}",
    "TYPED_TEST_P": "*{}/*.{}",
}
_SET_UP = re.compile(r"(SetUp|TearDown)(TestSuite|TestCase)?|~\w+")


class Cpp(Conventions):
    runners = ("gtest", "native")

    def runner(self, file: Node) -> str:
        return "gtest" if _holds_tests(file) else "native"

    def folder(self, file: Node) -> str:
        return ""

    def collects(self, holder: Node) -> bool:
        is_header = holder.path.endswith((".h", ".hh", ".hpp", ".hxx"))
        return _holds_tests(holder) or (holder.kind == "file" and not is_header)

    def is_test(self, function: Node) -> bool:
        return _pattern(function) is not None

    def hides_tests(self, holder: Node) -> bool:
        return holder.kind == "file" and not _holds_tests(holder)

    def runs_for(self, node: Node) -> Sequence[Node]:
        if not _holds_tests(node.nesting[0]) and not (node.parent and any(map(_holds_tests, node.parent.family))):
            return node.nesting[:1]
        if node.kind == "file" or node.is_class:
            return [node]
        is_set_up = node.kind in ("constructor", "field") or _SET_UP.fullmatch(node.name) or node.name == "main"
        return [node.parent] if is_set_up and node.parent else []

    def may_run_unnamed(self, helper: Node) -> bool:
        return helper.kind != "function"

    def id(self, place: Place) -> str | None:
        return _pattern(place[-1]) if _holds_tests(place[0]) else place[0].path


def _pattern(function: Node) -> str | None:
    written = _TEST.fullmatch(function.signature)
    form = written and _PATTERNS.get(written[1].removeprefix("GTEST_"))
    return form.format(written[2], written[3]) if written and form else None


def _holds_tests(holder: Node) -> bool:
    return any(_pattern(member) or _holds_tests(member) for member in holder.members)
