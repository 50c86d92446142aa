"""The option `--rules`, which gives `check` and `review` their rules in a file."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from pipeline.cli.inputs import read_text

if TYPE_CHECKING:
    from pipeline.rules.definitions import Tables

RulesOption = Annotated[
    str | None,
    Option("--rules", metavar="FILE", help="Take the rules from this TOML file, not from the lake; `-` is stdin."),
]


def read_rules(file: str | None) -> "Tables | None":
    from pipeline.rules.definitions import rules_in

    return None if file is None else rules_in(read_text(file), "stdin" if file == "-" else file)
