"""Copies the pipeline's log records into the log of the Dagster run."""

import logging
import os
from contextlib import AbstractContextManager

import dagster as dg

from pipeline import logs


class _RunLogHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        dg.get_dagster_logger().log(record.levelno, self.format(record))


def logging_to_run(level: int = logging.INFO) -> AbstractContextManager[None]:
    """DEBUG records are copied only under --verbose: each is a write to Dagster's database, and there are thousands."""
    handler = _RunLogHandler()
    handler.setFormatter(logs.MaskingFormatter("%(name)s: %(message)s"))
    return logs.sent_to(handler, logging.DEBUG if logs.VERBOSE_VARIABLE in os.environ else level)
