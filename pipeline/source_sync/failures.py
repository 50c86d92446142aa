"""Remembers why each sync last failed, until it succeeds, so that the alert and a monitor can say so."""

import logging
from collections.abc import Collection, Mapping
from contextlib import suppress

from pipeline.errors import InputError
from pipeline.lake import layout
from pipeline.lake.lake import Lake

log = logging.getLogger(__name__)


def read_sync_failures(lake: Lake) -> dict[str, str]:
    with suppress(InputError):  # a damaged record is replaced by the next failure
        return lake.read_json(layout.SYNC_FAILURES, dict[str, str]) or {}
    return {}


def record_syncs(lake: Lake, tried: Collection[str], causes: Mapping[str, str]) -> None:
    """It never raises, so that it hides no error of the sync itself."""
    try:
        if not causes and not read_sync_failures(lake):
            return
        with lake.shared_lock():
            before = read_sync_failures(lake)
            after = {name: cause for name, cause in before.items() if name not in tried} | dict(causes)
            if after != before:
                lake.write_json(layout.SYNC_FAILURES, after)
    except Exception as error:
        log.warning("the outcome of the sync was not recorded: %s", error)
