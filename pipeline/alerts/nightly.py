"""Sends at most one alert a night to each address. The lake remembers which have got it."""

from contextlib import suppress
from datetime import datetime, timedelta

from msgspec import Struct

from pipeline.alerts.delivery import ADDRESS_VARIABLE, send, services
from pipeline.alerts.message import Message, alert_message
from pipeline.alerts.problems import Problem, problems_of
from pipeline.errors import InputError, UsageError
from pipeline.health import Health
from pipeline.lake import layout
from pipeline.lake.config import Schedule
from pipeline.lake.lake import Lake
from pipeline.lake.outcomes import one_line
from pipeline.nights import last_night


class _Alert(Struct, frozen=True):
    night: str
    delivered: tuple[int, ...] = ()  # the addresses, by their places in the variable
    error: str | None = None


def night_message(lake: Lake, now: datetime, schedule: Schedule | None = None) -> tuple[str, Message | None]:
    """The last night, and its alert unless all is well. Its runs must be over.

    Invalid settings fail every run, so they are an alert too. `schedule` then says which night it is.
    """
    try:
        health = Health(lake, now, grace=timedelta())
        night, problems = str(health.night), problems_of(health)
    except (InputError, UsageError) as error:
        night = str(last_night(schedule or Schedule(), now))
        problems = [Problem("the lake", "not checked", None, one_line(error))]
    return night, alert_message(problems, night, lake.location) if problems else None


def send_alert(lake: Lake, now: datetime, schedule: Schedule | None = None) -> str:
    """Send the night's alert to the addresses that lack it, and say what was done. Raises if one of them fails."""
    addresses = services()
    night, message = night_message(lake, now, schedule)
    with lake.lock("alert"):
        last = _last_alert(lake)
        delivered = list(last.delivered) if last and last.night == night else []
        waiting = [number for number in range(1, len(addresses) + 1) if number not in delivered]
        if message is None or not waiting:
            if last and last.error:
                lake.write_json(layout.LAST_ALERT, _Alert(last.night, last.delivered))
            return f"the alert for {night} was sent before" if message else f"all is well on {night}: nothing was sent"
        errors = []
        for number in waiting:
            if trouble := send(addresses[number - 1], message):
                errors.append(f"address {number}: {trouble}")
            else:
                delivered.append(number)
            lake.write_json(layout.LAST_ALERT, _Alert(night, tuple(delivered), "; ".join(errors) or None))
    if errors:
        raise _not_delivered(errors)
    return f"sent: {message.title}"


def send_test(lake: Lake) -> None:
    """Send a message to every address. It does not count as a night's alert."""
    body = "This address gets codelake's alerts."
    message = Message("codelake: a test", [f"{body} The lake is {lake.location}", body])
    troubles = [send(service, message) for service in services()]
    if any(troubles):
        raise _not_delivered([f"address {number}: {trouble}" for number, trouble in enumerate(troubles, 1) if trouble])


def undelivered(health: Health) -> list[Problem]:
    """A problem if the last night's alert has not reached an address."""
    last = _last_alert(health.lake)
    is_open = last and last.night >= str(health.night_past_grace)
    return [Problem("the alert", "not delivered", None, last.error)] if last and last.error and is_open else []


def _last_alert(lake: Lake) -> _Alert | None:
    with suppress(InputError):  # a damaged record must not silence the alerts
        return lake.read_json(layout.LAST_ALERT, _Alert)
    return None


def _not_delivered(errors: list[str]) -> InputError:
    return InputError(f"the alert was not delivered ({'; '.join(errors)}): check {ADDRESS_VARIABLE}, and try again")
