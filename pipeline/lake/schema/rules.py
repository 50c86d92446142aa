"""The stored results of the rules. Their views are in `sql/views`, and leave out what is no longer up to date."""

from pipeline.lake.schema.graph import EDGE_TYPE, LINE, PATH, optional
from pipeline.lake.table import Column, Table

RULES = "rules"
OWNER = "_rules"  # stands for `repo` in the part that belongs to no repository
RULE = Column("rule", "VARCHAR", "The rule's name in codelake.toml.")

TABLES = (
    Table(
        "violations",
        "Each place that breaks a rule.",
        (
            RULE,
            optional(PATH),
            optional(LINE),
            Column("source", "VARCHAR", "What depends.", nullable=True),
            Column("target", "VARCHAR", "What it depends on.", nullable=True),
            Column("target_repo", "VARCHAR", "The target's repository.", nullable=True),
            Column("target_path", "VARCHAR", "The target's file.", nullable=True),
            optional(EDGE_TYPE),
            Column("message", "VARCHAR", "What is wrong."),
        ),
        scope=RULES,
    ),
    Table(
        "rule_status",
        "Each rule that was evaluated.",
        (
            RULE,
            Column("inputs", "VARCHAR", "A hash of the rule and of what it was evaluated on."),
            Column("error", "VARCHAR", "Why it has no result.", nullable=True),
            Column("capped", "VARCHAR[]", "The repositories in which it may have more violations than are stored."),
        ),
        key=("rule",),
        scope=RULES,
    ),
)
