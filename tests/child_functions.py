"""Functions that the tests run in child processes.

A patch does not reach a child, which is a new interpreter. But a function is sent to it by name, so a test can put one
of these in the place of the function that the parent sends.
"""

import logging
import os
import time

import psutil

from pipeline.build import extraction_worker, resolver_process
from pipeline.processes import forked
from pipeline.resolve import parallel

log = logging.getLogger("pipeline.tests")


def extract_but_die_on_poison(files):
    for file in files:
        if file.path == "poison.py":
            os._exit(1)
        yield from extraction_worker.extract_files([file])


def resolve_in_small_shares(job):
    parallel.MIN_SHARE = 1  # only in the fork that resolves this job
    return resolver_process.resolve_languages(job)


def hang(*_):
    log.warning("ready")
    time.sleep(600)


def hang_in_two_shares(_):
    return parallel.map_shares(hang, [[], []])


def resolved_paths(records):
    """The share that each file was resolved in, according to the log records of the resolver's process."""
    messages = (record.getMessage() for record in records if record.name == parallel.__name__)
    found = (message.removeprefix("resolving ").rpartition(" in share ") for message in messages)
    return {path: int(share) for path, _, share in found if path}


def die(*_):
    os._exit(1)


def throw(error):
    raise error


class TwoPartError(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} {second}")


def throw_two_part_error():
    raise TwoPartError("a", "b")


def in_fork(function):
    with forked(function) as wait_for_result:
        return wait_for_result()


def has_open(path):
    return str(path) in {file.path for file in psutil.Process().open_files()}


def throw_with_secrets(_):
    raise KeyError(f"https://hunter{1}@example.test/shop with DB_PASSWORD=hunter{2}")
