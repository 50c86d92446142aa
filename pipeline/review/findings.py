"""What a review found. These structs are also its JSON."""

from typing import Literal

from msgspec import Struct

SymbolChange = Literal["added", "changed", "removed", "renamed", "moved"]
Change = Literal["added", "removed", "reached"]


class Symbol(Struct, frozen=True):
    symbol: str
    kind: str
    path: str
    line: int


class ChangedSymbol(Symbol, frozen=True):
    change: SymbolChange
    is_test: bool
    was: str | None = None  # the former symbol or path


class Use(Struct, frozen=True, order=True):
    """A reference that the change breaks."""

    possible: bool  # it may well mean something else
    repo: str
    path: str
    line: int
    symbol: str  # the definition around it
    reason: str = ""  # why a call does not fit


class Broken(Symbol, frozen=True):
    """A definition that is gone or different, placed in the base, with the references that still expect it."""

    change: Literal["removed", "renamed", "moved", "unexported", "signature"]
    now: str | None  # its new symbol, path or signature
    uses: list[Use]

    @property
    def is_certain(self) -> bool:
        return not all(use.possible for use in self.uses)


class Party(Struct, frozen=True, order=True):
    """Code or a manifest on one end of an interface."""

    repo: str
    role: str  # the type of its edge, such as `subscribes`
    path: str
    line: int
    symbol: str


class Interface(Struct, frozen=True):
    kind: str  # route, rpc, topic, table or env_var
    name: str
    change: Change
    via: str | None  # the nearest definition that leads to it
    depth: int  # the steps from the change
    possible: bool
    parties: list[Party]


class Page(Struct, frozen=True):
    repo: str
    url: str
    path: str
    line: int
    change: Change
    route: str | None  # the route through which the change reaches it
    depth: int
    possible: bool


class Service(Struct, frozen=True):
    """Another repository that the change reaches."""

    repo: str
    symbols: int
    nearest: str  # one of them, and its place
    path: str
    line: int


class Test(Struct, frozen=True):
    repo: str
    runner: str
    id: str
    path: str
    possible: bool


class Untested(Symbol, frozen=True):
    possibly_reached: bool  # a test may run it in a way that has no edge


class Owner(Struct, frozen=True):
    repo: str
    owner: str
    reason: Literal["changed", "broken", "reached"]
    files: list[str]


class Unread(Struct, frozen=True):
    path: str
    reason: str
    is_source: bool


class RuleViolation(Struct, frozen=True):
    """A violation that the base does not have. A rule's query may leave out any part of its site."""

    rule: str
    repo: str | None
    path: str | None
    line: int | None
    source: str | None
    target: str | None
    message: str
    reason: str | None


class RuleError(Struct, frozen=True):
    rule: str
    error: str


class Rules(Struct, frozen=True):
    checked: list[str] = []  # the names of those that apply to the repository
    violations: list[RuleViolation] = []
    errors: list[RuleError] = []
    known: int = 0  # the violations that the base has too
    fixed: int = 0  # those that only the base has


class Review(Struct, frozen=True):
    repo: str
    base: str
    head: str | None  # None for the working tree
    files: list[str]
    symbols: list[ChangedSymbol]
    broken: list[Broken]
    interfaces: list[Interface]
    pages: list[Page]
    services: list[Service]
    tests: list[Test]
    untested: list[Untested]
    owners: list[Owner]
    cycles: list[list[str]]  # each as `path:line` of its imports, starting with a new one
    rules: Rules
    unread: list[Unread]
    notes: list[str]  # what the review could not see

    def count(self, finding: str) -> int:
        """How many certain findings there are of a kind that `--fail-on` takes."""
        if finding == "broken":
            return sum(one.is_certain for one in self.broken)
        if finding == "rules":
            return len(self.rules.violations)
        return sum(not one.possibly_reached for one in self.untested)
