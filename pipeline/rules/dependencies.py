"""Finds the dependencies of one repository that break a rule, or that may be steps of a cycle."""

from collections.abc import Iterable

import polars as pl
from msgspec import Struct

from pipeline.rules.code import Code
from pipeline.rules.definitions import EDGE_TYPES, Rule
from pipeline.rules.outcomes import Violation
from pipeline.rules.selectors import Selector

Member = tuple[str, str]  # of a cycle: its repository, unless it may span several, and its name

# In these, code that runs needs an import that runs. What follows from a type-only import is then a type's use too.
_WITH_TYPE_IMPORTS = ("python", "typescript", "vue", "svelte", "astro")
_VERBS = {
    "decorates": "is decorated with",
    "type_hint_of": "names the type",
    "accesses_field": "uses the field",
    "references": "refers to",
}


class Step(Struct, frozen=True):
    """The first site at which one member uses another."""

    source: Member
    target: Member
    site: Violation


class Findings(Struct, frozen=True):
    """What one repository adds to a rule's outcome."""

    matched: list[str] = []  # the selectors that match its code, or a library that it uses
    matched_tests: list[str] = []  # those that match only its tests, which the rule leaves out
    members: list[Member] = []  # some of those between which it has no cycles
    error: str | None = None
    violations: list[Violation] = []
    steps: list[Step] = []
    used_exemptions: list[str] = []


def findings(rule: Rule, code: Code) -> Findings:
    matched, matched_tests = _matched(rule, code)
    if not rule.applies_to(code.repo):
        return Findings(matched, matched_tests)
    uses = code.uses.filter(~pl.col("is_test") | rule.tests)
    if rule.forbid:
        crossing, overlap = pl.concat(_forbidden(rule, code, uses, target) for target in rule.forbid), None
    elif rule.layers:
        crossing, overlap = _against_layers(rule, code, uses)
    else:
        crossing, overlap = _between_members(rule, code, uses)
    if not rule.type_imports:
        crossing = _without_type_imports(crossing, uses)
    crossing, used = _without_exemptions(rule, code, crossing.filter(pl.col("edge_type").is_in(rule.edge_types)))
    if rule.no_cycles:
        members = _members(rule, code).filter(repo=code.repo).select("scope", "member").unique().sort(pl.all())
        steps = _steps(rule, code, crossing)
        return Findings(matched, matched_tests, members.head(2).rows(), overlap, [], steps, used)
    first = _first_sites(crossing, "path", "source", "target_repo", "target_path", "target")
    violations = [_violation(rule, code, row, f"; {row['why']}") for row in first.iter_rows(named=True)]
    return Findings(matched, matched_tests, [], overlap, violations, [], used)


def _matched(rule: Rule, code: Code) -> tuple[list[str], list[str]]:
    matched, matched_tests = [], []
    for selector in rule.selectors:
        is_test = code.files_of(selector).filter(repo=code.repo)["is_test"]
        if selector.kind == "library":
            matched += [selector.text] * bool(code.units_of(selector).height)
        elif is_test.len() and is_test.all() and not rule.tests and selector in rule.users:
            matched_tests.append(selector.text)
        elif is_test.len():
            matched.append(selector.text)
    return matched, matched_tests


def _forbidden(rule: Rule, code: Code, uses: pl.DataFrame, target: Selector) -> pl.DataFrame:
    """Like the other two kinds, gives uses with the `side` that they lead to, and `why` they are wrong."""
    inside = code.units_of(target)
    to_target = uses.join(inside.rename({"unit": "used"}), on="used")
    found = []
    for source in rule.sources:
        own = code.units_of(source)
        users = code.files_of(source).filter(~pl.col("is_test") | rule.tests, repo=code.repo)["unit"].unique()
        crossing = to_target.filter(pl.col("user").is_in(users.implode()))
        holds_all = inside.filter(pl.col("unit").is_in(users.implode()))["member"].unique_counts().eq(users.len()).any()
        # Where the two sides overlap, the wider one stands for what is left of it.
        if holds_all:
            crossing = crossing.join(own, left_on="used", right_on="unit", how="anti")
        else:
            crossing = crossing.join(inside.rename({"unit": "user"}), on=["user", "member"], how="anti")
        if source.kind == "team":  # a team may use a file that it owns together with another
            shared = own.rename({"unit": "user"}).join(own.rename({"unit": "used"}), on="member")
            crossing = crossing.join(shared, on=["user", "used"], how="anti")
        who = "no code may" if source.text == "**" else f"{source.text} must not"
        side = pl.concat_str(pl.lit(f"{target.text} "), "member")
        found.append(crossing.with_columns(side=side, why=pl.lit(f"{who} use {target.text}")).drop("member"))
    return pl.concat(found)


def _against_layers(rule: Rule, code: Code, uses: pl.DataFrame) -> tuple[pl.DataFrame, str | None]:
    placed = [
        (part, {"rank": rank, "group": at if layer.is_independent else 0, "name": part.text})
        for rank, layer in enumerate(rule.layers)
        for at, part in enumerate(layer.parts)
    ]

    def with_places(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(
            frame.with_columns(**{name: pl.lit(value) for name, value in place.items()})
            for frame, (_, place) in zip(frames, placed, strict=True)
        )

    files = with_places(code.files_of(part) for part, _ in placed)
    units = with_places(code.units_of(part) for part, _ in placed).drop("member").unique()
    is_below = pl.col("rank") > pl.col("rank_used")
    crossing = (
        uses.join(units, left_on="user", right_on="unit")
        .join(units, left_on="used", right_on="unit", suffix="_used")
        .filter(is_below | ((pl.col("rank") == pl.col("rank_used")) & (pl.col("group") != pl.col("group_used"))))
        .with_columns(
            side="name_used",
            why=pl.when(is_below)
            .then(pl.format("the layer {} is below {}", "name", "name_used"))
            .otherwise(pl.format("{} and {} must not use each other", "name", "name_used")),
        )
    )
    return crossing, _overlap(rule, code, files.unique(["unit", "rank", "group"], keep="first"), "layers")


def _members(rule: Rule, code: Code) -> pl.DataFrame:
    """The files of the members. A folder or package of the same name in another repository is another member."""
    return pl.concat(
        code.files_of(one)
        .filter(~pl.col("is_test") | rule.tests)
        .with_columns(scope=pl.lit("") if one.kind in ("team", "repo") else "repo", name=pl.lit(one.text))
        for one in rule.no_cycles
    ).unique(["unit", "member"], keep="first")


def _between_members(rule: Rule, code: Code, uses: pl.DataFrame) -> tuple[pl.DataFrame, str | None]:
    files = _members(rule, code)
    units = pl.concat(code.units_of(one).with_columns(is_wide=one.kind in ("team", "repo")) for one in rule.no_cycles)
    units = units.unique().join(files, on="member", how="semi")
    crossing = (
        uses.join(units, left_on="user", right_on="unit")
        .join(units, left_on="used", right_on="unit", suffix="_used")
        .with_columns(
            scope=pl.when("is_wide").then(pl.lit("")).otherwise(pl.lit(code.repo)),
            scope_used=pl.when("is_wide_used").then(pl.lit("")).otherwise("target_repo"),
        )
        .with_columns(side=pl.format("{} {}", "scope_used", "member_used"))
    )
    # A file may be in several members, as when two teams own it. A use within any of them is not a step.
    within = crossing.filter(member=pl.col("member_used"), scope=pl.col("scope_used"))
    overlap = _overlap(rule, code, files.unique(["unit", "name"]), "members")
    return crossing.join(within, on=["user", "used"], how="anti"), overlap


def _overlap(rule: Rule, code: Code, files: pl.DataFrame, things: str) -> str | None:
    own = files.filter(~pl.col("is_test") | rule.tests, repo=code.repo)
    twice = own.filter(pl.col("unit").is_duplicated()).sort("path", "name")
    if twice.is_empty():
        return None
    first, second = twice["name"][:2]
    return f"the {things} {first!r} and {second!r} both hold {twice['path'][0]} of {code.repo}: narrow one of them"


def _without_type_imports(crossing: pl.DataFrame, uses: pl.DataFrame) -> pl.DataFrame:
    is_import = pl.col("edge_type") == "imports"
    modules = uses.filter(is_import, pl.col("language").is_in(_WITH_TYPE_IMPORTS))["user"]
    is_loaded = (is_import & ~pl.col("is_type_only")).any().over("user", "side")
    return crossing.filter(~pl.col("is_type_only"), is_loaded | ~pl.col("user").is_in(modules.implode()))


def _without_exemptions(rule: Rule, code: Code, crossing: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    def holds(end: str, selector: Selector | None) -> pl.Expr:
        return pl.col(end).is_in(code.units_of(selector)["unit"].implode()) if selector else pl.lit(value=True)

    exempt = {one.text: holds("user", one.source) & holds("used", one.target) for one in rule.exemptions}
    used = [text for text, is_exempt in exempt.items() if crossing.select(is_exempt.any()).item()]
    return crossing.filter(~pl.any_horizontal(exempt.values())) if exempt else crossing, used


def _first_sites(crossing: pl.DataFrame, *keys: str) -> pl.DataFrame:
    order = pl.col("edge_type").replace_strict(EDGE_TYPES, range(len(EDGE_TYPES)), return_dtype=pl.Int8)
    others = pl.exclude("path", "line", "source", "target")
    return crossing.sort("path", "line", order, "source", "target", others).unique(
        keys, keep="first", maintain_order=True
    )


def _steps(rule: Rule, code: Code, crossing: pl.DataFrame) -> list[Step]:
    return [
        Step((row["scope"], row["member"]), (row["scope_used"], row["member_used"]), _violation(rule, code, row, ""))
        for row in _first_sites(crossing, "scope", "member", "side").iter_rows(named=True)
    ]


def _violation(rule: Rule, code: Code, row: dict[str, str], ending: str) -> Violation:
    source, target, repo, path = row["source"], row["target"], row["target_repo"], row["target_path"]
    place = f" in {path}" * (path not in (None, target)) + f" of {repo}" * (repo not in (None, code.repo))
    message = f"{source} {_VERBS.get(row['edge_type'], row['edge_type'])} {target}{place}{ending}"
    line = int(row["line"])
    return Violation(code.repo, rule.name, row["path"], line, source, target, repo, path, row["edge_type"], message)
