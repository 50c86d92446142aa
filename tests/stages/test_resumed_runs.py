"""Dagster runs each stage by itself, and anything may happen between two of them."""

import shutil
from datetime import timedelta

import pytest

from pipeline import indexing
from pipeline.build.draft import Draft
from pipeline.errors import InputError
from pipeline.lake.config import Source
from pipeline.lake.lake import Lake
from pipeline.stages import STAGES


def begin(space, days_ago, stages):
    lake = Lake.open(space.lake, create=True)
    day = indexing.today(lake) - timedelta(days_ago)
    draft = Draft.start(lake, "stopped", indexing.plan_day(lake, "shop", Source(str(space.repo)), day))
    for stage in stages:
        indexing.run_stage(draft, stage)
    draft.save()
    return day


def resume(space, stages):
    draft = Draft.resume(Lake.open(space.lake), "shop", "stopped")
    for stage in stages:
        indexing.run_stage(draft, stage)
    return draft


def functions(space, *flags):
    return space.sql("SELECT name FROM nodes WHERE kind = 'function'", *flags)


@pytest.mark.parametrize(("days_ago", "that_day"), [(1, "old"), (0, "new")])
def test_a_resumed_run_does_not_move_a_ref_back(space, days_ago, that_day):
    space.commit({"a.py": "def old(): ...\n"})
    day = begin(space, days_ago, STAGES[:3])
    space.index({"a.py": "def new(): ...\n"})
    assert "a later run" in resume(space, STAGES[3:]).state.notes[-1]
    assert functions(space) == [("new",)]
    assert functions(space, "--at", day) == [(that_day,)]
    space.run("verify")


def test_a_resumed_run_publishes_if_no_later_one_has(space):
    space.commit({"a.py": "def old(): ...\n"})
    space.index()
    space.commit({"a.py": "def new(): ...\n"})
    begin(space, 0, STAGES[:3])
    resume(space, STAGES[3:])
    assert functions(space) == [("new",)]


@pytest.mark.parametrize("done", [1, 5])
def test_a_repository_that_disappears_during_the_run_fails_it(space, done):
    space.commit({"a.py": "def old(): ...\n"})
    begin(space, 1, STAGES[:done])
    shutil.rmtree(space.repo)
    with pytest.raises(InputError, match="git"):
        resume(space, STAGES[done:])
    assert space.rows("status") == []


def test_a_folder_that_disappears_before_its_new_files_are_read_fails_the_run(space):
    space.index({"a.py": "def old(): ...\n"})
    space.write({"b.py": "def new(): ...\n"})
    begin(space, 0, STAGES[:1])
    shutil.rmtree(space.repo)
    with pytest.raises(InputError, match="disappeared during the run"):
        resume(space, STAGES[1:])
