"""Lists every command under the heading that `--help` shows it in, and builds the Typer app from that list."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Exit, Option, Typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from pipeline.cli.staleness import noting_staleness
from pipeline.cli.verbose import VERBOSE

if TYPE_CHECKING:
    from typer._click import Context, HelpFormatter


class Group(NamedTuple):
    """A command with subcommands, such as `codelake docs`."""

    help: str
    commands: dict[str, str]
    alone: str | None = None  # what runs without a subcommand; its docstring is then the help


# Each command is the function `module.function` in `pipeline.cli.commands`.
COMMANDS: dict[str, dict[str, str | Group]] = {
    "Build the lake": {
        "index": "index.index",
        "watch": "watch.watch",
        "source": Group(
            "Choose the repositories that are built every night.",
            {"add": "source.add", "sync": "source.sync", "remove": "source.remove", "list": "source.list_"},
        ),
        "backfill": "backfill.backfill",
        "link": "link.link",
    },
    "Ask about code": {
        "search": "read.search",
        "context": "context.context",
        "query": "context.query",
        "explain": "questions.explain",
        "callers": "questions.callers",
        "callees": "questions.callees",
        "tree": "questions.tree",
        "path": "questions.path",
        "affected": "questions.affected",
        "review": "review.review",
        "check": "check.check",
        "flows": "flows.flows",
    },
    "Query and export the graph": {
        "sql": "read.sql",
        "cypher": "cypher.cypher",
        "schema": "analysis.schema",
        "catalog": "analysis.catalog",
        "report": "analysis.report",
        "export": "analysis.export",
    },
    "Check dependencies": {
        "advisories": Group(
            "Load security advisories, and see who is exposed to them.",
            {"load": "advisories.load", "exposures": "advisories.exposures"},
        ),
    },
    "Look at history": {"log": "history.log", "diff": "history.diff", "prove": "history.prove"},
    "Work with documents": {
        "docs": Group(
            "Index and search documents and notes.",
            {name: f"docs.{name}" for name in ("add", "remove", "dirs", "index", "prune", "search")},
        ),
        "entities": Group(
            "Browse the people and things that the documents name.",
            {"list": "entities.list_all", "show": "entities.show_one", "pages": "entities.pages"},
        ),
        "ask": "entities.ask",
    },
    "Serve a browser or an agent": {
        "serve": "serve.serve",
        "mcp": Group("", {"install": "mcp.install"}, alone="mcp.mcp"),
    },
    "Operate": {
        "status": "read.status",
        "alert": "alert.alert",
        "up": "up.up",
        "worker": "worker.worker",
        "verify": "history.verify",
        "gc": "gc.gc",
        "trust": "trust.trust",
    },
}
_BY_NAME = {name: command for commands in COMMANDS.values() for name, command in commands.items()}


def build_app(only: str = "") -> Typer:
    """If `only` names a command, the others are left out, which starts faster."""
    app = Typer(
        cls=_TopGroup,
        help="Turn repositories into a graph of code in Parquet, and ask it questions.",
        epilog="Start with `codelake index PATH`. `codelake COMMAND --help` describes a command.",
        callback=_top_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Rich would take longer to import than most commands take to run
    )
    for name in [only] if only in _BY_NAME else _BY_NAME:
        command = _BY_NAME[name]
        if isinstance(command, Group):
            if command.alone:
                group = Typer(
                    cls=_Group,
                    callback=_load(command.alone),
                    invoke_without_command=True,
                    subcommand_metavar="[COMMAND]",
                )
            else:
                group = Typer(cls=_Group, help=command.help, no_args_is_help=True)
            for subcommand, function in command.commands.items():
                group.command(subcommand, cls=_Command)(_load(function))
            app.add_typer(group, name=name)
        else:
            app.command(name, cls=_Command)(_load(command))
    return app


def _load(place: str) -> Callable[..., None]:
    module, _, name = place.partition(".")
    function: Callable[..., None] = getattr(import_module(f"pipeline.cli.commands.{module}"), name)
    return function


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"codelake {version('codelake')}")
        raise Exit


def _top_options(
    _: Annotated[bool, Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    """Declares the options that only stand before a command."""


def _verbose_option() -> TyperOption:
    return TyperOption(
        param_decls=["--verbose"],
        is_flag=True,
        default=False,
        expose_value=False,
        callback=lambda _context, _option, asked: VERBOSE.turn_on() if asked else None,
        help="Log each step on stderr, and show the traceback of an error.",
    )


class _Command(TyperCommand):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(_verbose_option())

    def invoke(self, ctx: "Context") -> Any:
        with noting_staleness():
            return super().invoke(ctx)


class _Group(TyperGroup):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.params.append(_verbose_option())


class _TopGroup(_Group):
    def format_commands(self, ctx: "Context", formatter: "HelpFormatter") -> None:
        width = max(map(len, self.commands))
        for heading, names in COMMANDS.items():
            shown = [name for name in names if name in self.commands]
            if shown:
                with formatter.section(heading):
                    formatter.write_dl([(name.ljust(width), summary(self.commands[name].help)) for name in shown])


def summary(help_text: str | None) -> str:
    """The first sentence of a command's help."""
    return " ".join((help_text or "").split()).partition(". ")[0].removesuffix(".") + "."
