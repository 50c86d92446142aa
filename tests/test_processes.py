"""The protocol between a process and its children."""

import logging
import os
import signal
import sys
from functools import partial

import polars  # noqa: F401 (this process has loaded it, and its children must not have)
import pytest

from pipeline.errors import UsageError
from pipeline.lake.lake import Lake
from pipeline.processes import Child, ChildDiedError, forked, reusable_child
from tests import child_functions as functions


@pytest.fixture(scope="module")
def child():
    with Child() as child:
        yield child


def test_results_and_streams_come_from_another_process(child):
    assert child.call(os.getpid) != os.getpid()
    assert child.call(bytes, 2**22) == bytes(2**22)
    assert list(child.stream(range, 3)) == list(child.stream_in_fork(range, 3)) == [0, 1, 2]


def test_what_a_child_prints_does_not_disturb_its_messages(child):
    assert child.call(print, "x" * 2**18, flush=True) is None


@pytest.mark.parametrize("error", [UsageError("wrong"), EOFError("wrong")])
def test_an_error_keeps_its_type_and_the_childs_traceback(child, error):
    with pytest.raises(type(error), match="wrong") as raised:
        child.call(functions.throw, error)
    assert "in throw" in raised.value.__notes__[0]


def test_an_error_that_cannot_be_pickled_is_still_described(child):
    with pytest.raises(RuntimeError, match="TwoPartError: a b"):
        child.call(functions.throw_two_part_error)


def test_log_records_reach_the_parent_from_a_fork_at_the_parents_level(child, caplog):
    child.call(functions.in_fork, partial(functions.log.debug, "hidden"))
    with caplog.at_level(logging.DEBUG, "pipeline"):
        child.call(functions.in_fork, partial(functions.log.debug, "shown %d", 1))
    assert [record.getMessage() for record in caplog.records if record.name == functions.log.name] == ["shown 1"]


def test_a_death_is_reported_with_its_cause(child):
    with pytest.raises(ChildDiedError, match="signal 9"):
        child.call(functions.in_fork, partial(signal.raise_signal, signal.SIGKILL))
    with Child() as doomed, pytest.raises(ChildDiedError, match="exit code 1 last words"):
        doomed.call(sys.exit, "last words")
    with Child() as doomed, pytest.raises(ChildDiedError, match="its fork ended with exit code 7"):
        list(doomed.stream_in_fork(os._exit, 7))


def test_a_process_that_has_loaded_polars_refuses_to_fork():
    with pytest.raises(RuntimeError, match="has loaded polars"), forked(os.getpid):
        pass


def test_a_child_inherits_no_lock(tmp_path):
    lake = Lake.open(tmp_path, create=True)
    with lake.lock("held"), Child() as child:
        assert not child.call(functions.has_open, tmp_path / "locks/held.lock")
        assert functions.has_open(tmp_path / "locks/held.lock")


def test_only_an_idle_child_is_reused():
    with reusable_child() as first:
        pid = first.call(os.getpid)
    with reusable_child() as second:
        assert second.call(os.getpid) == pid
        next(second.stream(range, 3))
    with reusable_child() as third:
        assert third.call(os.getpid) != pid


def test_a_killed_resolver_is_one_line_and_the_next_run_works(space, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("pipeline.build.resolving.resolve_languages", functions.die)
        outcome = space.attempt("index", space.write({"a.py": "a = 1"}))
    assert outcome.code == 3 and "the process that resolves shop was killed" in outcome.err
    assert "built" in space.index().err
