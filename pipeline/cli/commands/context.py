"""`codelake context` and `query`."""

from typing import Annotated

from typer import Argument, Option

from pipeline.cli.options import DEFAULT_LAKE, AtOption, Format, FormatOption, LakeOption, LimitOption, connect
from pipeline.cli.output import note, show

TaskArgument = Annotated[str, Argument(help="What you want to do or understand, in plain words.")]
_DEFAULT_ROWS, _ROWS_UNDER_BUDGET = 20, 500


def context(
    task: TaskArgument,
    limit: Annotated[int | None, Option(min=1, help="The most rows to print; 20 unless there is a budget.")] = None,
    budget: Annotated[int | None, Option(min=1, help="The most tokens to print, at four characters each.")] = None,
    at: AtOption = None,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Rank the definitions that matter for a task, given in words."""
    from pipeline.query.context import context, within_budget

    ranked = context(connect(lake, at), task, limit or (_ROWS_UNDER_BUDGET if budget else _DEFAULT_ROWS))
    kept = within_budget(ranked, budget)
    show(kept, style)
    if left_out := len(ranked.rows) - len(kept.rows):
        note(f"{left_out} lower-ranked definitions did not fit {budget} tokens")


def query(
    task: TaskArgument,
    limit: LimitOption = _DEFAULT_ROWS,
    at: AtOption = None,
    style: FormatOption = Format.TABLE,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Like `context`, but also show the edges between the definitions."""
    from pipeline.query.context import context_graph

    show(context_graph(connect(lake, at), task, limit), style)
