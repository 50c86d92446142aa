"""Makes an error into a failure of the step, whose first line gives the cause and a remedy that works from the UI.

The pipeline words its remedies for the command line. A run takes no flags, so they are reworded as settings.
"""

import re

import dagster as dg

from pipeline.errors import CodelakeError, UsageError
from pipeline.logs import describe_failure

FETCH_WAITS = (3, 9, 21)  # seconds before each further try of a source that cannot be read

# `SOURCE` stands for the source's table in codelake.toml.
_REWORDINGS = (
    (r"name a repository's folder", "restore it, or correct `location` SOURCE"),
    (r"name a subfolder of the repository", "restore it, or correct `subfolder` SOURCE"),
    (r"name one that `git log` shows", "restore the branch, or correct `branch` SOURCE"),
    (r"pass --repo \S+, or another --url", "remove one of the two, or set another `url` SOURCE"),
    (r"add the source with --branch", "set `branch` SOURCE"),
    (r"pass --skip-blame", "set `blame = false` SOURCE"),
    (r"pass --no-enrich", "set `enrich = false` SOURCE"),
    (r"leave out --full", "set `full = false` SOURCE"),
    (r"try fewer --workers", "give the machine more memory"),
    (r"or pass --force", "or run `codelake source sync --force` in a terminal"),
    (r"with --model", "as `model` under [documents] in codelake.toml"),
    (r"(name another lake with|use another) --lake", "move the lake out of the repository"),
    (r": `--branch` reads all files from git", ": with `branch` SOURCE, all files are read from git"),
    (r"run `codelake check`", "see the checks of the asset `rules`"),
    (r"run `codelake index PATH`", "materialize a day of `build_day`"),
    (r"index it with all, or", "remove its `edge_types` in codelake.toml, or"),
    (r" \(--verbose shows the traceback\)", ""),
)


def source_settings(repo: str) -> str:
    name = f'"{repo}"' if "." in repo else repo
    return f"under [sources.{name}] in codelake.toml"


def for_the_ui(message: str, repo: str = "NAME") -> str:
    for pattern, remedy in _REWORDINGS:
        message = re.sub(pattern, remedy.replace("SOURCE", source_settings(repo)), message)
    return message


def step_failure(cause: str) -> dg.Failure:
    return dg.Failure(f"{cause}\nOnce that is mended, choose Re-execute.", allow_retries=False)


def explained(error: Exception, repo: str = "NAME") -> str:
    return for_the_ui(describe_failure(error), repo)


def retry_if_due(context: dg.AssetExecutionContext, error: CodelakeError | OSError, repo: str) -> None:
    """Ask for another try at reading a source, unless this was the last.

    A `RetryPolicy` would report the last try as "Exceeded max_retries", with the cause below a stack trace.
    """
    if not isinstance(error, UsageError) and context.retry_number < len(FETCH_WAITS):
        wait = FETCH_WAITS[context.retry_number]
        context.log.warning(f"Trying again in {wait} seconds: {explained(error, repo)}")
        raise dg.RetryRequested(max_retries=len(FETCH_WAITS), seconds_to_wait=wait) from None
