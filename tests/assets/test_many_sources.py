"""The number of partitions, and of calls to the store, of a lake with many sources."""

from datetime import UTC, date, datetime, timedelta

import dagster as dg
import pytest
from dagster_graphql.test.utils import execute_dagster_graphql

from assets.definitions import definitions
from assets.first_day import EARLIEST, MAX_PARTITIONS, default_first_day
from assets.instance import write_settings
from assets.partitions import DAY_TAG, REPO_TAG, partition_key
from pipeline import health
from pipeline.lake import layout
from pipeline.lake.lake import Lake
from pipeline.lake.refs import current_refs
from pipeline.stages import STAGES
from tests.assets.test_assets import FIRST, build, configure, load, today
from tests.assets.test_ranges import Server
from tests.assets.test_resuming import build_day
from tests.assets.ui import workspace_of

HISTORY = """{
    runsOrError {... on Runs {results {status assets {id}}}}
    partitionBackfillsOrError {... on PartitionBackfills {results {
        status numPartitions partitionNames partitionStatusCounts {count} partitionStatuses {results {id}}
        assetBackfillData {rootTargetedPartitions {partitionKeys} assetBackfillStatuses {__typename}}
    }}}
    assetNodes {partitionStats {numMaterialized} assetPartitionStatuses {__typename} assetMaterializations {partition}}
}"""


def add_sources(space, numbers):
    with (space.lake / "codelake.toml").open("a") as file:
        file.writelines(f'\n[sources.r{number}]\nlocation = "file:///nowhere/r{number}"\n' for number in numbers)


def first_day(space):
    partitions = load(space).resolve_job_def("build_day").partitions_def
    return partitions.get_partitions_def_for_dimension("day").start.date()


@pytest.fixture
def shop(space):
    space.commit(FIRST)
    space.run("source", "add", space.repo)
    return space


@pytest.mark.parametrize(
    ("sources", "first"),
    [(0, "2020-01-01"), (39, "2020-01-01"), (40, "2025-05-01"), (200, "2026-09-01"), (5000, "2026-12-21")],
)
def test_the_default_first_day(sources, first):
    assert str(default_first_day(sources, date(2026, 12, 31))) == first


@pytest.mark.parametrize(("sources", "most_moves"), [(200, 13), (1000, 53), (5000, 53)])
def test_the_default_keeps_a_week_stays_within_dagsters_advice_and_seldom_moves(sources, most_moves):
    year = [date(2027, 1, 1) + timedelta(offset) for offset in range(365)]
    firsts = [default_first_day(sources, day) for day in year]
    assert all(7 <= (day - first).days < MAX_PARTITIONS / sources for day, first in zip(year, firsts, strict=True))
    assert firsts == sorted(firsts) and len(set(firsts)) <= most_moves


def test_a_first_day_in_the_settings_holds_for_any_number_of_sources(shop):
    add_sources(shop, range(200))
    Lake.open(shop.lake).store.put(layout.FIRST_DAY, b"{")
    assert first_day(shop) == default_first_day(201, today()) > EARLIEST
    configure(shop, 'first_day = "2021-03-04"')
    assert first_day(shop) == date(2021, 3, 4)


@pytest.mark.parametrize("job", [True, False], ids=["job", "catalog"])
def test_the_first_day_moves_once_nothing_needs_the_old_days_and_their_history_stays(shop, monkeypatch, job):
    def sense():
        load(shop).resolve_sensor_def("settings")(dg.build_sensor_context(instance=instance))
        return first_day(shop)

    monkeypatch.setenv("CODELAKE_LAKE", str(shop.lake))
    old_day = {"dagster/partition": "2024-01-02|shop", DAY_TAG: "2024-01-02", REPO_TAG: "shop"}
    write_settings(shop.lake / "dagster")
    with dg.DagsterInstance.from_config(str(shop.lake / "dagster")) as instance:
        assert sense() == EARLIEST
        with workspace_of(instance) as workspace:
            server = Server(shop, workspace)
            (run,) = server.launch(["2024-01-02|shop", "2024-01-03|shop"], job=job)
            add_sources(shop, range(200))
            assert first_day(shop) == sense() == EARLIEST
            assert server.execute(run).success and sense() == EARLIEST
            assert "COMPLETED_SUCCESS" in (server.turn(), server.turn())
        queued = instance.add_run(dg.DagsterRun("build_day", tags=old_day, status=dg.DagsterRunStatus.NOT_STARTED))
        assert sense() == EARLIEST
        instance.delete_run(queued.run_id)
        assert sense() == default_first_day(201, today())
        with workspace_of(instance) as workspace:
            shown = execute_dagster_graphql(workspace.create_request_context(), HISTORY).data
        assert server.execute(instance.create_run_for_job(build_day(), tags=old_day)).success
    assert shown["runsOrError"]["results"][0]["status"] == "SUCCESS"
    assert shown["partitionBackfillsOrError"]["results"][0]["status"] == "COMPLETED_SUCCESS"
    assert sum(len(node["assetMaterializations"]) for node in shown["assetNodes"]) == 2 * len(STAGES)


def test_in_a_bucket_the_requests_of_a_run_and_of_each_tick_do_not_grow_with_the_sources(space, s3):
    def count(action, *arguments, **options):
        with s3.recording() as sent:
            action(*arguments, **options)
        return sum(not request.key.startswith("team/lake/locks") for request in sent)  # leases renew by the clock

    def requests(others):
        names = "".join(f'[sources.r{number}]\nlocation = "file:///nowhere/r{number}"\n' for number in range(others))
        lake.store.put("codelake.toml", settings + names.encode())
        loaded = definitions(lake).get_repository_def()
        sensor, schedule = loaded.get_sensor_def("freshness"), loaded.get_schedule_def("nightly")
        tick = dg.build_schedule_context(scheduled_execution_time=datetime.now(UTC), repository_def=loaded)
        sensor(dg.build_sensor_context(instance=instance))
        run = loaded.get_job("build_day").execute_in_process
        return {
            "run": count(run, partition_key=partition_key("shop", today()), instance=instance),
            "schedule": count(schedule.evaluate_tick, tick),
            "idle": count(sensor, dg.build_sensor_context(instance=instance)),
        }

    space.commit(FIRST)
    space.run("source", "add", space.repo)
    lake = Lake.open(space.lake)
    settings = lake.store.get("codelake.toml")
    assert build(space, today()).success
    with dg.instance_for_test() as instance:
        few, many = requests(3), requests(20)
    assert 0 < many["run"] <= few["run"] and 0 < many["idle"] <= few["idle"] <= 5 and many["schedule"] == 0


def test_a_run_lists_the_current_refs_once_for_its_checks(shop, monkeypatch):
    listings = []
    monkeypatch.setattr(health, "current_refs", lambda lake: listings.append(lake) or current_refs(lake))
    assert build(shop, today()).success and len(listings) == 1


def test_a_lake_that_waits_for_its_first_sync_loads(space):
    Lake.open(space.lake, create=True)
    loaded = load(space)
    dg.Definitions.validate_loadable(loaded)
    assert loaded.resolve_schedule_def("nightly_sync") and loaded.resolve_sensor_def("alerts")
