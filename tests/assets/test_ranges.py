"""Ranges of days, launched by the UI's own mutations. Dagster's daemons take their turns in this process."""

import logging
from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest
from dagster._core.definitions.job_base import InMemoryJob
from dagster._core.execution import job_backfill
from dagster._core.execution.api import execute_run
from dagster._daemon.auto_run_reexecution.event_log_consumer import EventLogConsumerDaemon
from dagster._daemon.backfill import execute_backfill_iteration
from dagster_graphql.test.utils import execute_dagster_graphql

from assets import remedies
from assets.definitions import definitions, defs
from assets.health import SourceChecks
from assets.instance import write_settings
from assets.names import Names
from assets.partitions import REPO_TAG
from assets.ranges.tags import range_of
from assets.run_tags import END_TAG, START_TAG
from pipeline.lake.history import read_history
from pipeline.lake.lake import Lake
from pipeline.stages import STAGES, extraction
from tests.assets.ui import BACKFILL, backfill_params, workspace_of

CODE = {f"part{number}.py": f"def run{number}():\n    return {number}\n" for number in range(6)}
AGAIN = """mutation($id: String!) {
    reexecutePartitionBackfill(reexecutionParams: {parentRunId: $id, strategy: FROM_FAILURE}) {__typename}
}"""
RUN_AGAIN = """mutation($id: String!) {
    launchRunReexecution(reexecutionParams: {parentRunId: $id, strategy: FROM_ASSET_FAILURE}) {__typename}
}"""


def keys(repos, days):
    return [f"2024-01-{day:02}|{repo}" for day in days for repo in repos]


class Server:
    def __init__(self, space, workspace):
        self.lake, self.workspace, self.instance = Lake.open(space.lake), workspace, workspace.instance

    def ask(self, query, **variables):
        (answer,) = execute_dagster_graphql(self.workspace.create_request_context(), query, variables).data.values()
        assert answer["__typename"].endswith("Success")

    def launch(self, partitions, stages=STAGES, *, job=True):
        self.ask(BACKFILL, params=backfill_params(partitions, stages, job=job))
        self.turn()
        return self.queued()

    def turn(self):
        """Returns the status of the latest backfill."""
        assert not any(execute_backfill_iteration(self.workspace, logging.getLogger()))
        return self.instance.get_backfills()[0].status.name

    def queued(self):
        return self.instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.QUEUED]), ascending=True)

    def execute(self, run):
        job = defs().get_repository_def().get_job(run.job_name)
        job = job.get_subset(asset_selection=run.asset_selection, asset_check_selection=run.asset_check_selection)
        return execute_run(InMemoryJob(job), run.with_status(dg.DagsterRunStatus.STARTING), self.instance)

    def materialized(self, stage):
        return sorted(self.instance.get_materialized_partitions(dg.AssetKey(stage)))


@pytest.fixture
def server(space, monkeypatch):
    for repo in ("desk", "shop"):
        space.commit(CODE, "2024-01-02T12:00:00+00:00", repo)
        space.run("source", "add", space.folder / repo)
    with (space.lake / "codelake.toml").open("a") as file:
        file.write('\n[schedule]\nfirst_day = "2024-01-01"\n')
    monkeypatch.setenv("CODELAKE_LAKE", str(space.lake))
    write_settings(space.lake / "dagster")
    with dg.DagsterInstance.from_config(str(space.lake / "dagster")) as instance, workspace_of(instance) as workspace:
        yield Server(space, workspace)


@pytest.mark.parametrize("job", [True, False], ids=["job", "catalog"])
def test_each_repository_and_stretch_is_one_run_with_its_own_tag(server, monkeypatch, job):
    monkeypatch.setattr(job_backfill, "CHECKPOINT_COUNT", 1)
    monkeypatch.setattr(job_backfill, "CHECKPOINT_INTERVAL", 0)
    runs = server.launch(keys(["shop", "desk"], [1, 2]), job=job)  # Dagster alone would cut this by day
    assert sorted((run.tags[REPO_TAG], run.tags[START_TAG], run.tags[END_TAG]) for run in runs) == [
        (repo, *keys([repo], [1, 2])) for repo in ("desk", "shop")
    ]
    gaps = server.launch(keys(["shop"], [4, 5, 7]), STAGES[-1:], job=job)[len(runs) :]
    assert sorted(str(range_of(run.tags)) for run in gaps) == ["2024-01-04 to 2024-01-05", "2024-01-07"]


def test_each_day_of_a_range_has_its_own_outcome(space, server, monkeypatch):
    def crashing(draft, run=extraction.run):
        assert draft.job.day != "2024-01-05", "a bug"
        run(draft)

    monkeypatch.setattr(extraction, "run", crashing)
    space.commit(dict.fromkeys(CODE), "2024-01-03T12:00:00+00:00")
    space.commit({"part0.py": "x = 1\n"}, "2024-01-04T12:00:00+00:00")
    space.commit({"part0.py": "x = 2\n"}, "2024-01-05T12:00:00+00:00")
    space.commit(CODE, "2024-01-06T12:00:00+00:00")
    (run,) = server.launch(keys(["shop"], range(1, 7)))
    result = server.execute(run)

    assert "2 of 6 days failed" in result.failure_data_for_node("discovery").error.message
    assert list(read_history(server.lake, "shop").days) == ["2024-01-02", "2024-01-04", "2024-01-06"]
    assert [server.materialized(stage) for stage in ("discovery", "postprocessing", "finalization")] == [
        keys(["shop"], days) for days in ([2, 3, 4, 5, 6], [2, 3, 4, 6], [2, 4, 6])
    ]
    last = {
        event.asset_key.path[0]: event.materialization.metadata for event in result.get_asset_materialization_events()
    }
    assert last["postprocessing"]["reused"].value and "search index" in last["fts"]["skipped"].value
    checks = {check.check_name: list(check.metadata) for check in result.get_asset_check_evaluations()}
    assert checks["has_nodes"] == ["shop 2024-01-03"]
    assert checks["no_sudden_drop"] == ["shop 2024-01-03", "shop 2024-01-04"]  # the day before was not published yet
    assert any(
        "shop 2024-01-04 built (4/6, ETA" in entry.user_message for entry in server.instance.all_logs(run.run_id)
    )

    def failed(day):
        health = SourceChecks(server.instance, server.lake, Names(), datetime(2024, 1, day, 12, tzinfo=UTC))
        health.evaluate_changed()
        return [
            health.problems(check).get("shop", "").partition("failed: ")[2] for check in ("no_run_failed", "has_nodes")
        ]

    assert [why.partition(",")[0] for why in failed(3)] == ["stopped by has_nodes"] * 2
    assert "a bug" in failed(6)[0] and not failed(6)[1]
    assert failed(2) == failed(7) == ["", ""]  # skipped or built

    assert server.turn() == "COMPLETED_FAILED"
    server.ask(AGAIN, id=run.tags["dagster/backfill"])
    server.turn()
    assert [str(range_of(run.tags)) for run in server.queued()] == ["2024-01-01", "2024-01-03", "2024-01-05"]
    server.ask(RUN_AGAIN, id=run.run_id)
    assert server.queued()[-1].asset_selection == run.asset_selection


def test_a_lost_run_is_retried_whenever_the_daemons_take_their_turns(server, monkeypatch):
    def retry():
        list(EventLogConsumerDaemon().run_iteration(server.workspace))

    def store_and_look(event, store=server.instance.event_log_storage.store_event):
        store(event)
        if event.dagster_event and event.dagster_event.is_run_failure:
            assert server.turn() == "REQUESTED"
            retry()

    retry()  # it heeds only what fails after its first turn
    (lost,) = server.launch(keys(["shop"], [1, 2]))
    monkeypatch.setattr(server.instance.event_log_storage, "store_event", store_and_look)
    server.instance.report_run_failed(lost)
    (again,) = server.queued()
    assert again.tags[REPO_TAG] == "shop" and server.execute(again).success
    assert server.turn() == "COMPLETED_SUCCESS" and server.materialized("finalization") == keys(["shop"], [2])


def build(space, first, last, stages=STAGES):
    job = definitions(Lake.open(space.lake)).resolve_job_def("build_day")
    selection, tags = list(map(dg.AssetKey, stages)), {START_TAG: first, END_TAG: last}
    result = job.execute_in_process(asset_selection=selection, tags=tags, raise_on_error=False)
    return result, {(event.asset_key.path[0], event.partition) for event in result.get_asset_materialization_events()}


def test_a_range_reports_the_selected_stages_and_publishes_only_with_the_last(space):
    space.commit(CODE)
    space.run("source", "add", space.repo)
    today = datetime.now(UTC).date()
    span = [f"{day}|shop" for day in (today - timedelta(2), today - timedelta(1), today)]
    for stages, days in [(STAGES[1:2], 0), (("postprocessing", "finalization"), 3)]:
        result, materialized = build(space, span[0], span[-1], stages)
        assert result.success and materialized == {(stage, key) for stage in stages for key in span}
        assert len(read_history(Lake.open(space.lake), "shop").days) == days
    assert space.rows("source", "list")[0]["day"] == str(today)


def test_an_unreachable_source_is_retried_unless_the_run_has_others(space, monkeypatch):
    monkeypatch.setattr(remedies, "FETCH_WAITS", (0,))
    for repo in ("gone", "shop"):
        space.commit(CODE, repo=repo)
        space.run("source", "add", (space.folder / repo).as_uri())
    (space.folder / "gone").rename(space.folder / "moved")
    for last, retries, built in [("gone", 1, set()), ("shop", 0, {("discovery", "2024-01-02|shop")})]:
        result, materialized = build(space, "2024-01-02|gone", f"2024-01-02|{last}", STAGES[:1])
        assert not result.success and materialized == built
        assert sum(event.is_step_up_for_retry for event in result.all_events) == retries
