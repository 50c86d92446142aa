"""Sends a message through Apprise. An address is a secret, so no error or log record may hold a part of it."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from pipeline.alerts.message import Message
from pipeline.errors import UsageError

if TYPE_CHECKING:
    from apprise import NotifyBase

ADDRESS_VARIABLE = "CODELAKE_ALERT_URL"
MAX_CHARACTERS = 3500  # Slack folds or splits a longer message
_TIMEOUT_SECONDS = 20  # for one address; Dagster gives a sensor a minute
_LOGGERS = ("apprise", "urllib3", "requests_oauthlib", "oauthlib")  # these log URLs
_HTTP_STATUS = re.compile(r"error=([1-5]\d\d)\b")


def has_address() -> bool:
    return bool(os.environ.get(ADDRESS_VARIABLE, "").strip())


def services() -> "list[NotifyBase]":
    """One for each address in the environment."""
    if not has_address():
        raise UsageError(f"{ADDRESS_VARIABLE} is not set: set it to an Apprise URL, like slack://A/B/C")
    found = []
    with _unlogged():
        from apprise import Apprise

        for number, address in enumerate(os.environ[ADDRESS_VARIABLE].split(), 1):
            service = None
            with suppress(Exception):
                service = Apprise.instantiate(address)
            if service is None:
                raise UsageError(
                    f"address {number} in {ADDRESS_VARIABLE} is not one that Apprise knows: write it like"
                    " slack://A/B/C, mailtos://USER:PASSWORD@HOST or jsons://HOST/PATH"
                )
            found.append(service)
    return found


def send(service: "NotifyBase", message: Message) -> str | None:
    """Returns what went wrong, if the service did not take the message."""
    from apprise import Apprise, NotifyFormat, NotifyType

    status = None
    with _unlogged(), suppress(Exception):
        body = _fitting(service, message)
        result = Apprise(service).notify(
            body, message.title, NotifyType.WARNING, body_format=NotifyFormat.TEXT, timeout=_TIMEOUT_SECONDS
        )
        if result:
            return None
        status = _HTTP_STATUS.search(" ".join(entry.message for entry in result.logs()))
    return f"{service.service_name} " + (f"answered {status[1]}" if status else "was not reached, or refused it")


def _fitting(service: "NotifyBase", message: Message) -> str:
    from apprise import NotifyFormat
    from apprise.conversion import convert_between

    style, room = service.resolve_format(NotifyFormat.TEXT), service.body_maxlen - len(message.title) - 2
    for body in message.bodies:
        if len(body) <= MAX_CHARACTERS:
            escaped = convert_between(NotifyFormat.TEXT, style, body)  # type: ignore[no-untyped-call]
            if len(escaped) <= room:
                return body
    return message.bodies[-1]


@contextmanager
def _unlogged() -> Iterator[None]:
    """Keep the libraries' records from the handlers of the root logger, such as Dagster's."""
    loggers = {logger: logger.propagate for logger in map(logging.getLogger, _LOGGERS)}
    nowhere = logging.NullHandler()
    for logger in loggers:
        logger.propagate = False
        logger.addHandler(nowhere)
    try:
        yield
    finally:
        for logger, propagated in loggers.items():
            logger.propagate = propagated
            logger.removeHandler(nowhere)
