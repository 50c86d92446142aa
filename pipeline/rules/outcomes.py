"""What the evaluation of a rule gives."""

from msgspec import Struct

MAX_VIOLATIONS = 10_000  # that are kept of a rule in one repository, or of a query


class Violation(Struct, frozen=True):
    """A row of the view `violations`."""

    repo: str | None
    rule: str
    path: str | None
    line: int | None
    source: str | None
    target: str | None
    target_repo: str | None
    target_path: str | None
    edge_type: str | None
    message: str

    @property
    def site(self) -> str:
        return f"{self.path}:{self.line}" if self.path and self.line else self.path or ""


class Outcome(Struct, frozen=True):
    rule: str
    violations: list[Violation] = []
    error: str | None = None  # the cause and the remedy; the violations then do not count
    capped: list[str] = []  # the repositories that may have more violations
    notes: list[str] = []

    @property
    def problem(self) -> str:
        """The error as one line that names the rule."""
        return f"rule {self.rule}: {self.error}"
