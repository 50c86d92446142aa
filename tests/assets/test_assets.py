from datetime import UTC, date, datetime, timedelta

import dagster as dg
import polars as pl
import pytest

from assets import remedies
from assets.definitions import definitions
from assets.instance import fail_abandoned_runs, write_settings
from assets.partitions import REPO_TAG, partition_key
from pipeline.errors import InputError
from pipeline.lake.lake import Lake
from pipeline.lake.refs import read_ref
from pipeline.lake.schema import TABLES
from pipeline.stages import STAGES, postprocessing

FIRST = {"cart.py": "def total():\n    return 1\n\ndef pay():\n    return total()\n"}
SECOND = {"desk.py": "from cart import pay\n\ndef book():\n    pay()\n"}
ALL_HOLD = dict.fromkeys(["no_file_failed", "has_nodes", "rows_are_valid", "no_sudden_drop"], True)


def today():
    return datetime.now(UTC).date()


def load(space):
    return definitions(Lake.open(space.lake))


def build(space, day, stages=None, repo="shop", tags=None):
    return (
        load(space)
        .resolve_job_def("build_day")
        .execute_in_process(
            partition_key=partition_key(repo, day),
            asset_selection=stages and [dg.AssetKey(stage) for stage in stages],
            raise_on_error=False,
            tags=tags,
        )
    )


def metadata(result):
    return {
        event.asset_key.to_user_string(): {name: entry.value for name, entry in event.materialization.metadata.items()}
        for event in result.get_asset_materialization_events()
    }


def verdicts(result):
    return {check.check_name: check.passed for check in result.get_asset_check_evaluations()}


def ref(space, name="current"):
    return read_ref(Lake.open(space.lake), "shop", name)


def configure(space, schedule):
    with (space.lake / "codelake.toml").open("a") as file:
        file.write(f"\n[schedule]\n{schedule}\n")


@pytest.fixture
def shop(space):
    space.commit(FIRST, "2024-01-01T12:00:00+00:00")
    space.commit(SECOND, "2024-01-03T12:00:00+00:00")
    space.run("source", "add", space.repo)
    return space


def test_the_pipelines_log_records_reach_the_runs_log(shop):
    instance = dg.DagsterInstance.ephemeral()
    job = load(shop).resolve_job_def("build_day")
    run = job.execute_in_process(partition_key=partition_key("shop", date(2024, 1, 1)), instance=instance)
    said = "\n".join(entry.user_message for entry in instance.all_logs(run.run_id))
    assert "resolving all python files" in said and "committed the build" in said
    assert "git -C" not in said


def test_the_asset_graph(shop):
    graph = load(shop).resolve_asset_graph()
    assert {node.key.path[0]: sorted(key.path[0] for key in node.parent_keys) for node in graph.asset_nodes} == {
        "discovery": [],
        "extraction": ["discovery"],
        "postprocessing": ["extraction"],
        "snapshot": ["postprocessing"],
        "fts": ["snapshot"],
        "finalization": ["fts"],
        "analysis": ["finalization"],
        "projects": ["finalization"],
        "documents": [],
        "entities": ["documents", "finalization"],
    }
    assert {key.to_user_string(): graph.get_check_spec(key).blocking for key in graph.asset_check_keys} == {
        "extraction:no_file_failed": False,
        "postprocessing:has_nodes": True,
        "postprocessing:rows_are_valid": True,
        "postprocessing:no_sudden_drop": False,
        "finalization:sources_are_fresh": False,
        "finalization:no_run_failed": False,
    }
    (partitions,) = {node.partitions_def for node in graph.asset_nodes} - {None}
    assert partitions.get_last_partition_key() == f"{today()}|shop"


def test_a_partition_is_the_commit_as_the_cli_builds_it_and_is_then_reused(shop, tmp_path):
    shop.write({"draft.py": "def uncommitted(): ...\n"})
    fresh = build(shop, today())
    shown = metadata(fresh)
    assert fresh.success and list(shown) == list(STAGES)
    assert verdicts(fresh) == ALL_HOLD
    assert (
        shown["postprocessing"]["dagster/row_count"]
        == len(shop.sql("SELECT edge_hash FROM edges WHERE edge_type <> 'authored_by'"))
        > 0
    )
    columns = shown["postprocessing"]["dagster/column_schema"].columns
    assert [column.name for column in columns] == [column.name for column in TABLES["edges"].columns]
    assert shown["extraction"]["parsed"] == 2 and "seconds/resolve" in shown["postprocessing"]
    assert set(shop.sql("SELECT stage FROM timings")) == {(stage,) for stage in STAGES}
    assert not list((shop.lake / "work" / "shop").iterdir())

    again = build(shop, date(2024, 1, 3))
    assert verdicts(again) == verdicts(fresh)
    assert "search index" in metadata(again)["fts"]["skipped"] and "rows/postings" not in metadata(again)["fts"]
    assert [each["finalization"]["stored"] for each in (shown, metadata(again))] == [
        "whole",
        "in the compacted history",
    ]
    for stage in ("extraction", "postprocessing", "snapshot", "finalization"):
        counts = {name: value for name, value in shown[stage].items() if name.startswith(("rows/", "files/"))}
        assert metadata(again)[stage].items() >= (counts | {"reused": True}).items()
    assert "seconds/resolve" not in metadata(again)["postprocessing"]

    shop.lake = tmp_path / "other"
    shop.index({"draft.py": None})
    assert ref(shop).snapshot_hash == shown["snapshot"]["snapshot_hash"] == shown["finalization"]["snapshot_hash"]


def test_stages_may_run_apart_and_an_old_day_leaves_current(shop):
    shop.index()
    current, day = ref(shop), date(2024, 1, 2)
    assert build(shop, day, STAGES[:3]).success and ref(shop, f"days/{day}") is None
    assert build(shop, day, STAGES[3:]).success
    assert ref(shop, f"days/{day}").commit == shop.git("rev-parse", "HEAD~")
    assert ref(shop) == current


def test_a_nightly_run_that_starts_after_the_next_midnight_moves_current_but_never_back(shop):
    day, nightly = today() - timedelta(2), {"dagster/schedule_name": "nightly"}
    assert build(shop, day).success and ref(shop) is None
    assert build(shop, day, tags=nightly).success and ref(shop).day == day.isoformat()
    assert build(shop, day - timedelta(1), tags=nightly).success and ref(shop).day == day.isoformat()


@pytest.mark.parametrize(
    ("kind", "reason"),
    [("git", "no commit by the end of"), ("folder", "only today"), ("subfolder", "no folder api")],
)
def test_a_day_with_nothing_is_skipped_and_says_so(space, kind, reason):
    if kind == "subfolder":
        space.commit(FIRST, "2023-01-01T12:00:00+00:00")
    (space.write if kind == "folder" else space.commit)({"api/main.py": "x = 1\n"})
    space.run("source", "add", space.repo, "--repo", "shop", *(["--subfolder", "api"] if kind == "subfolder" else []))
    result = build(space, date(2023, 12, 31))
    assert result.success and not metadata(result)
    (observation,) = result.asset_observations_for_node("discovery")
    assert reason in observation.metadata["skipped"].value


def test_a_branch_that_is_gone_fails_rather_than_skips(space):
    space.commit(FIRST)
    space.git("branch", "side")
    space.run("source", "add", space.repo, "--branch", "side")
    space.git("branch", "-D", "side")
    assert "no commit 'side'" in build(space, date(2024, 1, 2)).failure_data_for_node("discovery").error.message


def test_an_empty_build_is_blocked(shop):
    shop.index()
    good = ref(shop)
    shop.commit({"cart.py": None, "desk.py": None}, "2024-01-04T12:00:00+00:00")
    result = build(shop, today())
    assert not result.success and not verdicts(result)["has_nodes"]
    assert list(metadata(result)) == list(STAGES[:3]) and ref(shop) == good


def test_invalid_rows_are_blocked(shop, monkeypatch):
    def with_dangling_edges(draft, run=postprocessing.run):
        run(draft)
        draft.tables.write("edges", draft.tables.read("edges").with_columns(target_hash=pl.lit("nowhere")))

    monkeypatch.setattr(postprocessing, "run", with_dangling_edges)
    result = build(shop, today())
    assert not result.success and ref(shop) is None
    assert verdicts(result) == ALL_HOLD | {"rows_are_valid": False}


def test_a_failed_file_warns_and_the_build_is_published(shop):
    shop.commit({"deep.py": "x = " + "[" * 10_000 + "\n" * 100 + "]" * 10_000}, "2024-01-04T12:00:00+00:00")
    result = build(shop, today())
    assert result.success and not verdicts(result)["no_file_failed"] and ref(shop)


def test_a_sudden_drop_warns_once_and_is_published(shop):
    shop.commit({"cart.py": None}, "2024-01-04T12:00:00+00:00")
    shop.run("backfill", "--from", "2024-01-03", "--to", "2024-01-03")
    result = build(shop, date(2024, 1, 4))
    assert result.success and verdicts(result) == ALL_HOLD | {"no_sudden_drop": False}
    assert verdicts(build(shop, date(2024, 1, 5))) == ALL_HOLD


def test_an_unreachable_source_is_retried_and_fails_alone(shop, monkeypatch):
    monkeypatch.setattr(remedies, "FETCH_WAITS", (0,) * len(remedies.FETCH_WAITS))
    shop.commit(FIRST, repo="far")
    shop.run("source", "add", (shop.folder / "far").as_uri())
    (shop.folder / "far").rename(shop.folder / "moved")
    result = build(shop, today(), repo="far")
    assert "cannot fetch" in result.failure_data_for_node("discovery").error.to_string()
    assert sum(event.is_step_up_for_retry for event in result.all_events) == 3
    assert build(shop, today()).success


def test_a_mistake_in_the_settings_is_not_loaded(shop):
    sensor = load(shop).resolve_sensor_def("settings")
    assert "have not changed" in sensor(dg.build_sensor_context()).skip_message
    configure(shop, 'cron = "nightly"')
    with pytest.raises(InputError, match="cron line"):
        sensor(dg.build_sensor_context())


def test_the_schedule_asks_for_each_finished_day_in_its_zone(shop):
    shop.run("source", "add", shop.write(FIRST, "plain"))
    shop.run("source", "add", shop.write(FIRST, "gone"))
    (shop.folder / "gone").rename(shop.folder / "moved")
    configure(shop, 'cron = "30 1 * * *"\ntimezone = "Asia/Tokyo"')
    repository = load(shop).get_repository_def()
    schedule = repository.get_schedule_def("nightly")
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("30 1 * * *", "Asia/Tokyo")
    assert schedule.default_status == dg.DefaultScheduleStatus.RUNNING
    tick = datetime(2024, 3, 9, 16, 30, tzinfo=UTC)
    with dg.build_schedule_context(scheduled_execution_time=tick, repository_def=repository) as context:
        requests = schedule.evaluate_tick(context).run_requests
    assert {request.tags[REPO_TAG]: request.tags["dagster/partition/day"] for request in requests} == {
        "gone": "2024-03-09",
        "plain": "2024-03-10",
        "shop": "2024-03-09",
    }


@pytest.mark.parametrize(
    "setting",
    ['cron = "nightly"', 'timezone = "Mars/Base"', 'first_day = "soon"', f'first_day = "{today() + timedelta(9)}"'],
)
def test_a_mistake_in_the_schedule_is_named(shop, setting):
    configure(shop, setting)
    with pytest.raises(InputError, match=setting.split('"')[1]):
        load(shop)


def test_the_instance_limits_runs_and_frees_the_slot_of_a_dead_one(shop, tmp_path):
    write_settings(tmp_path / "home")
    with dg.DagsterInstance.from_config(str(tmp_path / "home")) as instance:
        assert not instance.telemetry_enabled
        (limit,) = instance.get_concurrency_config().run_queue_config.tag_concurrency_limits
        assert limit == {"key": REPO_TAG, "value": {"applyLimitPerUniqueValue": True}, "limit": 1}
        for status in (dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING, dg.DagsterRunStatus.SUCCESS):
            instance.add_run(dg.DagsterRun("build_day", status=status))
        fail_abandoned_runs(instance)
        assert {run.status.name for run in instance.get_runs()} == {"FAILURE", "CANCELED", "SUCCESS"}
