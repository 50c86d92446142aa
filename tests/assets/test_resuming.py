"""A stage that is materialized alone or on another machine, and what the page of a failed run says."""

import ast
import re
import shutil
from datetime import date, timedelta
from pathlib import Path

import dagster as dg
import pytest

from assets import remedies
from assets.definitions import defs
from assets.partitions import partition_key
from assets.run_tags import END_TAG, SCHEDULE_TAG, START_TAG
from pipeline.errors import InputError
from pipeline.lake.lake import Lake
from pipeline.lake.outcomes import read_failures
from pipeline.stages import STAGES, snapshot
from tests.assets.test_assets import FIRST, SECOND, build, load, metadata, ref, today

FLAG = re.compile(r"(?<![\w-])--[a-z]")
GIT_FLAGS = re.compile(r"`git [^`]*`|clone it without --filter")


@pytest.fixture
def shop(space, monkeypatch):
    monkeypatch.setattr(remedies, "FETCH_WAITS", (0,))
    space.commit(FIRST, "2024-01-01T12:00:00+00:00")
    space.commit(SECOND, "2024-01-03T12:00:00+00:00")
    space.run("source", "add", space.repo.as_uri())
    return space


def forget(space, *folders):
    for folder in folders:
        shutil.rmtree(space.lake / folder, ignore_errors=True)


def first_line(result):
    """The error of the run's last event, on which its page opens."""
    error = result.get_run_failure_event().job_failure_data.first_step_failure_event.step_failure_data.error
    assert error.cause is None and error.context is None and "Re-execute" in error.message
    return error.message.partition("\n")[0]


@pytest.mark.parametrize("is_past", [False, True], ids=["current", "past"])
def test_each_stage_alone_succeeds_for_a_built_day(shop, is_past):
    day = date(2024, 1, 2) if is_past else today()
    shop.run("backfill", "--from", day, "--to", day)
    built = ref(shop, f"days/{day}").build
    for stage in STAGES[1:]:
        forget(shop, "work")
        result = build(shop, day, [stage])
        assert result.success and {name: shown["build"] for name, shown in metadata(result).items()} == {stage: built}
    assert ref(shop, f"days/{day}").build == built and bool(ref(shop)) != is_past


@pytest.mark.parametrize(
    ("done", "lost"), [(1, "cache"), (2, "cache/facts"), (5, "cache"), (3, "work/shop/{day}/nodes.parquet")]
)
def test_a_draft_goes_on_without_its_cache_or_a_table(shop, done, lost):
    assert build(shop, today(), STAGES[:done]).success
    path = shop.lake / lost.format(day=today())
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert build(shop, today(), STAGES[done:]).success
    assert ("desk.py::book", "cart.py::pay") in shop.edges("calls")


def build_day():
    return defs().resolve_job_def("build_day")


def test_a_nightly_run_is_reexecuted_from_its_failure_on_another_machine(shop, monkeypatch):
    def failing(_):
        raise InputError("the disk is full")

    monkeypatch.setenv("CODELAKE_LAKE", str(shop.lake))
    day, job = today() - timedelta(2), dg.reconstructable(build_day)
    tags = {SCHEDULE_TAG: "nightly", **build_day().get_tags_for_partition_key(partition_key("shop", day), None)}
    with dg.instance_for_test() as instance:
        with monkeypatch.context() as patch:
            patch.setattr(snapshot, "run", failing)
            failed = dg.execute_job(job, instance, tags=tags)
        forget(shop, "work", "cache")
        del tags[SCHEDULE_TAG]  # as in the UI
        options = dg.ReexecutionOptions.from_failure(failed.run_id, instance)
        again = dg.execute_job(job, instance, tags=tags, reexecution_options=options)
    assert not failed.success and again.success and list(metadata(again)) == list(STAGES[3:])
    assert ref(shop).day == str(day) and ("desk.py::book", "cart.py::pay") in shop.edges("calls")


def test_a_draft_from_before_the_last_discovery_is_not_published(shop):
    def run(stages):
        selection, key = list(map(dg.AssetKey, stages)), partition_key("shop", today())
        job.execute_in_process(partition_key=key, asset_selection=selection, instance=instance)

    job, instance = load(shop).resolve_job_def("build_day"), dg.DagsterInstance.ephemeral()
    run(STAGES[:1])
    (shop.lake / "work").rename(shop.folder / "first machine")
    newer = shop.commit({"new.py": "x = 1\n"}, "2024-01-04T12:00:00+00:00")
    run(STAGES[:1])
    forget(shop, "work")
    (shop.folder / "first machine").rename(shop.lake / "work")
    run(STAGES[1:])
    assert ref(shop).commit == newer


@pytest.mark.parametrize("is_range", [False, True], ids=["day", "range"])
def test_a_missing_source_fails_with_its_cause_and_is_recorded(shop, is_range):
    shop.run("source", "add", shop.write(FIRST, "my.desk"))
    shutil.rmtree(shop.folder / "my.desk")
    key, job = partition_key("my.desk", today()), load(shop).resolve_job_def("build_day")
    which = {"tags": {START_TAG: str(key), END_TAG: str(key)}} if is_range else {"partition_key": key}
    result = job.execute_in_process(**which, raise_on_error=False)
    cause = 'my.desk does not exist: restore it, or correct `location` under [sources."my.desk"] in codelake.toml'
    assert first_line(result).endswith(cause) and sum(event.is_step_up_for_retry for event in result.all_events) == 1
    assert read_failures(Lake.open(shop.lake))["my.desk"].cause.endswith(cause)


def test_a_blocking_check_fails_with_its_cause_and_is_recorded(shop):
    shop.commit(dict.fromkeys(FIRST | SECOND), "2024-01-04T12:00:00+00:00")
    cause = "stopped by has_nodes, since no file could be indexed: check `branch`"
    assert cause in first_line(build(shop, today()))
    assert read_failures(Lake.open(shop.lake))["shop"].cause.startswith(cause)
    assert "no file could be indexed" in first_line(build(shop, today(), STAGES[-1:])) and ref(shop) is None


def test_no_message_of_a_build_names_a_flag_in_the_ui():
    def texts(file):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Raise | ast.Return) and FLAG.search(text := ast.unparse(node)) and ": " in text:
                yield GIT_FLAGS.sub("", text)

    pipeline = Path(__file__).parents[2] / "pipeline"
    files = [file for part in ("stages", "build", "sources", "enrich") for file in (pipeline / part).rglob("*.py")]
    messages = [text for file in files for text in texts(file) if re.search(r"[a-z`] `?--[a-z]", text)]
    assert len(messages) > 5
    assert [text for text in map(remedies.for_the_ui, messages) if FLAG.search(text)] == []
