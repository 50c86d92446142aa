"""`codelake alert`."""

from datetime import UTC, datetime
from typing import Annotated

from typer import Option

from pipeline.cli.options import DEFAULT_LAKE, LakeOption
from pipeline.cli.output import note
from pipeline.errors import UsageError


def alert(
    test: Annotated[bool, Option("--test", help="Send a test message, to try the address.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the message, and send nothing.")] = False,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Send the night's alert to CODELAKE_ALERT_URL. It names the sources that failed, are stale or shrank."""
    from pipeline.alerts.nightly import night_message, send_alert, send_test
    from pipeline.lake.lake import Lake

    if test and dry_run:
        raise UsageError("--test sends a message, and --dry-run sends none: choose one")
    opened = Lake.open(lake)
    if test:
        send_test(opened)
        note("a test message was sent")
    elif not dry_run:
        note(send_alert(opened, datetime.now(UTC)))
    elif message := night_message(opened, datetime.now(UTC))[1]:
        print(message.title, message.bodies[0], sep="\n")
    else:
        note("all is well, so nothing would be sent")
