"""The class and method names that Maven Surefire and Gradle take, for JUnit, TestNG and Kotest."""

import posixpath
import re
from collections.abc import Sequence

from pipeline.query.runners.conventions import Conventions, Place
from pipeline.query.runners.suite import Node

_TEST = re.compile(r"\w*Test|TestFactory|TestTemplate|Theory|Property|Example")
_SET_UP = re.compile(r"(Before|After)\w*|Parameters|DynamicPropertySource|DataProvider|(Class)?Rule")
# A class with one of these has tests that are declared elsewhere.
_SUITES = frozenset({"Suite", "SuiteClasses", "CucumberOptions"})
_GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")


def _is_public_in_kotlin(function: Node) -> bool:
    return function.has_modifier("fun") and not any(map(function.has_modifier, ("private", "protected", "internal")))


class Java(Conventions):
    runners = ("maven", "gradle")
    runs_nested_classes = False

    def runner(self, file: Node) -> str:
        nearest = next(self.suite.above(file.path, "pom.xml", *_GRADLE_FILES), "pom.xml")
        return self.wanted or ("maven" if nearest.endswith("pom.xml") else "gradle")

    def folder(self, file: Node) -> str:
        builds = list(self.suite.above(file.path, *(["pom.xml"] if self.runner(file) == "maven" else _GRADLE_FILES)))
        return posixpath.dirname(builds[-1]) if builds else ""

    def collects(self, holder: Node) -> bool:
        is_local = any(outer.is_function for outer in holder.nesting)
        return holder.kind in ("class", "record") and not is_local and not holder.has_modifier("abstract")

    def is_test(self, function: Node) -> bool:
        cls = function.parent
        if function.kind != "method" or not cls or any(map(_SET_UP.fullmatch, function.marks)):
            return False
        if any(map(_TEST.fullmatch, function.marks)):
            return True
        if any(_TEST.fullmatch(mark) for member in function.overridden() for mark in member.marks):
            return True
        # TestNG's `@Test` on a class marks its public methods, and JUnit 3 goes by name.
        is_junit3 = any(base.endswith("TestCase") for one in cls.lineage for base in one.outside_bases)
        is_marked = any("Test" in one.marks for one in cls.lineage)
        return (function.has_modifier("public") or _is_public_in_kotlin(function)) and (
            is_marked or (is_junit3 and function.name.startswith("test"))
        )

    def hides_tests(self, holder: Node) -> bool:
        has_rules = any("ArchTest" in member.marks for member in holder.members)
        inherits = bool(holder.outside_bases) and holder.name.endswith(("Test", "Tests", "Spec"))
        return has_rules or inherits or not _SUITES.isdisjoint(holder.marks)

    def runs_for(self, node: Node) -> Sequence[Node]:
        if node.is_class or not node.parent:
            return [node]
        is_set_up = any(map(_SET_UP.fullmatch, node.marks)) or node.name in ("setUp", "tearDown")
        return [node.parent] if is_set_up or node.kind != "method" else []

    def widened(self, place: Place) -> Place:
        """JUnit 4's `Parameterized` adds `[0]` to each method's name, and TestNG's tests may depend on others."""
        marks = (mark for one in place[-2].all_members() for mark in one.marks) if place[1:] else ()
        return place[:-1] if place[-1].is_function and "Parameters" in marks else place

    def id(self, place: Place) -> str | None:
        classes = [node for node in place if node.is_class]
        if not classes:
            return None
        name = "$".join([classes[0].qualified_name, *(cls.name for cls in classes[1:])])
        separator = "#" if self.runner(place[0]) == "maven" else "."
        return f"{name}{separator}{place[-1].name}" if place[-1].is_function else name
