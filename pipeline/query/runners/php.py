"""The class and method names that PHPUnit's `--filter` takes, and the test files of Pest."""

import re
from collections.abc import Sequence

from pipeline.query.runners.conventions import Conventions, Place
from pipeline.query.runners.suite import Node

_SET_UP = re.compile(r"(?i:setUp|tearDown)\w*|assert(Pre|Post)Conditions|createApplication|__construct")
_SET_UP_MARKS = frozenset({"Before", "After", "BeforeClass", "AfterClass"})
_SET_UP_FILE = re.compile(r"(?:(.*)/)?(?:Pest|bootstrap)\.php")
_PROJECT_FILES = ("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml", "composer.json")


class Php(Conventions):
    runners = ("phpunit", "pest")

    def runner(self, file: Node) -> str:
        """Pest runs PHPUnit's classes too, but PHPUnit cannot run Pest's closures."""
        is_pests = any(member.is_function and self.is_test(member) for member in file.members)
        return "pest" if is_pests else self.wanted or ("pest" if self._has_pest(file) else "phpunit")

    def _has_pest(self, file: Node) -> bool:
        return self.suite.folder_with(file.path, "Pest.php") is not None

    def folder(self, file: Node) -> str:
        return self.suite.folder_with(file.path, *_PROJECT_FILES) or ""

    def collects(self, holder: Node) -> bool:
        is_runnable = holder.kind == "file" or (holder.kind == "class" and not holder.has_modifier("abstract"))
        return (
            is_runnable
            and holder.path.endswith("Test.php")
            and (holder.kind == "file" or bool(holder.bases or holder.outside_bases))
        )

    def is_test(self, function: Node) -> bool:
        if function.kind == "function":  # only the closure of a test is named and has no signature
            return not function.signature
        if function.has_modifier("private") or function.has_modifier("protected"):
            return False
        return function.name.startswith("test") or "Test" in function.marks or self._is_tagged(function)

    def _is_tagged(self, method: Node) -> bool:
        """Whether its docblock says `@test`. Without the file's text, any method that nothing uses may."""
        text = self.suite.text(method.path)
        if text is None:
            return not method.is_used and not _SET_UP.fullmatch(method.name)
        above = "\n".join(text.split("\n", method.line)[: method.line - 1]).rstrip()
        return above.endswith("*/") and bool(re.search(r"@test\b", above.rpartition("/**")[2]))

    def hides_tests(self, holder: Node) -> bool:
        """A file without classes may have tests of Pest's without closures. A library's class may bring tests too."""
        if holder.kind == "file":
            return not any(member.is_class for member in holder.members) and self._has_pest(holder)
        return any(not base.endswith("TestCase") and "Test" in base for base in holder.outside_bases)

    def runs_for(self, node: Node) -> Sequence[Node]:
        if node.kind == "file" and (found := _SET_UP_FILE.fullmatch(node.path)):
            return self.suite.files_below(found[1] or "")
        if node.is_class or not node.parent:
            return [node]
        is_set_up = _SET_UP.fullmatch(node.name) or not _SET_UP_MARKS.isdisjoint(node.marks)
        return [node.parent] if is_set_up or not node.is_function else []

    def widened(self, place: Place) -> Place:
        """Pest is given whole files. A test that depends on another is skipped unless that one runs too."""
        if self.runner(place[0]) == "pest":
            return place[:1]
        has_order = re.search(r"@depends\b|\bDepends\w*\(", self.suite.text(place[-1].path) or "")
        return place[:-1] if place[-1].is_function and has_order else place

    def id(self, place: Place) -> str | None:
        if self.runner(place[0]) == "pest":
            return place[0].path
        cls = next((node for node in place if node.is_class), None)
        if cls is None:
            return None
        name = cls.qualified_name.replace(".", "\\")
        return f"{name}::{place[-1].name}" if place[-1].is_function else name
