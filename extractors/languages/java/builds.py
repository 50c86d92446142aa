"""Describes a module of a Java build in a form that suits both Maven and Gradle."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Dependency(NamedTuple):
    module: str  # its folder
    for_tests: bool = False  # only the tests have it
    passes_on: bool = True  # it is transitive: modules that depend on this one get it too
    with_tests: bool = False  # the other module's test classes come with it
    exclusions: frozenset[str] = frozenset()  # modules that it must not bring


@dataclass
class BuildModule:
    dependencies: list[Dependency] = field(default_factory=list)
    main_folders: list[str] = field(default_factory=list)
    test_folders: list[str] = field(default_factory=list)
    is_complete: bool = True  # all its dependencies and sources were understood
