"""The `codelake` command. Each module of `commands` adds its commands, and imports lazily what they need."""

import os
import pkgutil
import sys
from importlib import import_module

import typer

from pipeline.cli import commands
from pipeline.errors import CodelakeError, InputError


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Turn repositories into a graph of code in Parquet, and ask it questions.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main() -> None:
    try:
        build_app()(prog_name="codelake")
    except CodelakeError as error:
        _fail(str(error), error.exit_code)
    except BrokenPipeError:  # as in `codelake sql ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _fail(f"{error.strerror or error}: {error.filename}" if error.filename else str(error), InputError.exit_code)


def _fail(message: str, exit_code: int) -> None:
    print(f"codelake: {message}", file=sys.stderr)
    sys.exit(exit_code)
