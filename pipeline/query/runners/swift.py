"""The filters of `swift test` and the identifiers of `xcodebuild`, for XCTest and Swift Testing."""

import posixpath
import re
from collections.abc import Sequence

from extractors.paths import folders_above
from pipeline.query.runners.conventions import Conventions, Place
from pipeline.query.runners.suite import Node

_XCTEST = re.compile(r"\bfunc test\w*\(\s*\)")
_SET_UP = re.compile(r"(setUp|tearDown)(WithError)?|invokeTest|init|deinit")


class Swift(Conventions):
    runners = ("swift", "xcodebuild")
    runs_nested_classes = False

    def runner(self, file: Node) -> str:
        return self.wanted or ("xcodebuild" if self._package(file) is None else "swift")

    def _package(self, file: Node) -> str | None:
        return self.suite.folder_with(file.path, "Package.swift")

    def folder(self, file: Node) -> str:
        return self._package(file) or ""

    def collects(self, holder: Node) -> bool:
        return holder.kind in ("file", "class", "struct", "enum")

    def is_test(self, function: Node) -> bool:
        is_in_class = function.parent is not None and function.parent.kind == "class"
        is_plain = not function.has_modifier("private")
        return "Test" in function.marks or (is_in_class and is_plain and bool(_XCTEST.search(function.signature)))

    def hides_tests(self, holder: Node) -> bool:
        """Quick declares its examples in closures."""
        return any(base in ("QuickSpec", "AsyncSpec") for cls in holder.lineage for base in cls.outside_bases)

    def runs_for(self, node: Node) -> Sequence[Node]:
        if node.is_class or not node.parent:
            return [node]
        is_set_up = _SET_UP.fullmatch(node.name) or not node.is_function or self.hides_tests(node.parent)
        return [node.parent] if is_set_up else []

    def id(self, place: Place) -> str | None:
        """Both runners name a test by its target, its types and its function. A file has no name."""
        types, function = [node.name for node in place if node.is_class], place[-1] if place[-1].is_function else None
        if not types and not function:
            return None
        if self.runner(place[0]) == "swift":
            return rf"\.{'/'.join([*types, function.name] if function else types)}\b"
        if function:
            labels = re.findall(r"[(,]\s*(\w+)(?: \w+)?:", function.signature.partition("func ")[2])
            written = f"({''.join(f'{label}:' for label in labels)})" if "Test" in function.marks else ""
            types.append(function.name + written)
        return f"-only-testing:{'/'.join([_target(place[0]), *types])}"


def _target(file: Node) -> str:
    """Xcode names a test target's folder after it, as in `ShopTests`."""
    names = [posixpath.basename(folder) for folder in folders_above(file.path)][::-1]
    return next((name for name in names if name.endswith("Tests") and name != "Tests"), None) or "Tests"
