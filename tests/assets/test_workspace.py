"""codelake beside a team's own Dagster code, set up with the examples of its manual."""

import re
import runpy
from datetime import date
from pathlib import Path

import dagster as dg
import pytest
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget

from assets.definitions import definitions
from assets.partitions import DAY_TAG, REPO_TAG, partition_key
from assets.run_tags import END_TAG, START_TAG
from pipeline.errors import InputError
from pipeline.stages import STAGES
from tests.assets.test_assets import FIRST, today

MANUAL = (Path(__file__).parents[2] / "docs/dagster-workspace.md").read_text()
PREFIX = ["platform", "codelake"]
NAMESAKES = """

@dg.asset(group_name="projects")
def projects(): ...

@dg.asset(group_name="documents")
def documents(): ...

@dg.sensor(name="freshness")
def freshness(): ...

job = dg.define_asset_job("index_documents", [documents])
defs = dg.Definitions(
    [projects, documents, function_counts],
    schedules=[dg.ScheduleDefinition("nightly", job=job, cron_schedule="@daily")],
    sensors=[freshness],
    executor=dg.multiprocess_executor,
)
"""


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def ours(asset):
    return dg.AssetKey([*PREFIX, asset])


@pytest.fixture
def team(space, monkeypatch):
    space.commit(FIRST)
    space.run("source", "add", space.repo)
    with (space.lake / "codelake.toml").open("a") as file:
        file.write(examples("toml")[0])
    monkeypatch.setenv("CODELAKE_LAKE", str(space.lake))
    workspace, settings = examples("yaml")
    files = {"workspace.yaml": workspace, "dagster.yaml": settings, "team.py": examples("python")[0] + NAMESAKES}
    return space.write(files, "team")


@pytest.fixture
def instance(team):
    with dg.DagsterInstance.from_config(str(team)) as opened:
        yield opened


def test_two_code_locations_share_one_graph(team, instance):
    with WorkspaceProcessContext(instance, WorkspaceFileTarget([str(team / "workspace.yaml")])) as workspace:
        graph = workspace.create_request_context().asset_graph
        locations = {key: graph.get_repository_handle(key).location_name for key in graph.materializable_asset_keys}
        assert graph.get(dg.AssetKey("function_counts")).parent_keys == {ours("finalization")}
    assert {key.to_user_string() for key, location in locations.items() if location == "team"} == {
        "projects",
        "documents",
        "function_counts",
    }
    assert {tuple(key.path[:-1]) for key, location in locations.items() if location == "codelake"} == {tuple(PREFIX)}


def test_merged_definitions_build_and_start_the_teams_asset(team, instance):
    theirs = runpy.run_path(str(team / "team.py"))
    merged = dg.Definitions.merge(theirs["defs"], definitions())
    dg.Definitions.validate_loadable(merged)
    own = definitions()
    assert all(each.name.startswith("platform_codelake_") for each in (*own.jobs, *own.schedules, *own.sensors))
    documents = merged.resolve_job_def("platform_codelake_index_documents")
    assert documents.asset_layer.executable_asset_keys == {ours("documents"), ours("entities")}

    followers = dg.AssetSelection.assets("function_counts", ours("projects"), ours("analysis"))
    before = dg.evaluate_automation_conditions(merged, instance, followers)
    job = merged.resolve_job_def("platform_codelake_build_day")
    assert job.executor_def is dg.in_process_executor
    assert job.execute_in_process(partition_key=partition_key("shop", today()), instance=instance).success
    after = dg.evaluate_automation_conditions(merged, instance, followers, cursor=before.cursor)
    assert (before.total_requested, after.total_requested) == (0, 3)
    (counts,) = dg.materialize([theirs["function_counts"]]).asset_materializations_for_node("function_counts")
    assert counts.metadata["shop"].value == 2

    key = str(partition_key("shop", date(2024, 1, 2)))
    ranged = job.execute_in_process(tags={START_TAG: key, END_TAG: key}, instance=instance)
    assert [event.asset_key for event in ranged.get_asset_materialization_events()] == list(map(ours, STAGES))
    assert {check.asset_key for check in ranged.get_asset_check_evaluations()} == set(map(ours, STAGES[1:3]))


def test_the_teams_runs_are_left_alone_and_fail_no_check(instance):
    hours = {START_TAG: "2024-01-01-00:00", END_TAG: "2024-01-01-05:00"}
    alike = dict.fromkeys([START_TAG, END_TAG], f"{today()}|shop")
    for tags in (hours, alike, {DAY_TAG: str(today()), REPO_TAG: "shop"}):
        run = instance.create_run_for_job(dg.GraphDefinition("export").to_job(), tags=tags)
        assert run.tags == tags
        instance.report_run_failed(run)
    sensor = definitions().resolve_sensor_def("platform_codelake_freshness")
    results = sensor(dg.build_sensor_context(instance=instance)).asset_events
    assert {(result.asset_key, result.check_name) for result in results if not result.passed} == {
        (ours("finalization"), "sources_are_fresh")
    }


@pytest.mark.parametrize("prefix", ["a b", "/a", "a/", "a//b", "code-lake", "é"])
def test_a_mistake_in_the_prefix_is_named(space, team, prefix):
    sensor, settings = definitions().resolve_sensor_def("platform_codelake_settings"), space.lake / "codelake.toml"
    settings.write_text(settings.read_text().replace("platform/codelake", prefix))
    with pytest.raises(InputError, match=f"key_prefix '{prefix}': use letters"):
        sensor(dg.build_sensor_context())


def test_a_new_prefix_asks_for_a_reload(space, team):
    sensor, settings = definitions().resolve_sensor_def("platform_codelake_settings"), space.lake / "codelake.toml"
    settings.write_text(settings.read_text().replace("platform/codelake", "code"))
    assert "have changed" in sensor(dg.build_sensor_context()).skip_message
