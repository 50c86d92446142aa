"""What Dagster's UI shows of the checks, read through the web server's own GraphQL schema."""

from datetime import UTC, datetime, time, timedelta

import dagster as dg
import pytest
from dagster_graphql.test.utils import execute_dagster_graphql

from assets import remedies
from assets.definitions import definitions
from assets.health import FRESH, SourceChecks
from assets.names import Names
from assets.partitions import partition_key
from assets.reporting import lake_check_specs
from pipeline.lake.lake import Lake
from tests.assets.ui import ALL_HOLD, CHECKS, named_sources, shown_problems, workspace_of

CODE = {f"part{number}.py": f"def run{number}():\n    return {number}\n" for number in range(6)}
MOST_OF_IT_GONE = dict.fromkeys(list(CODE)[1:])


def day(ago):
    return datetime.now(UTC).date() - timedelta(ago)


def noon(ago):
    return f"{day(ago)}T12:00:00+00:00"


class Deployment:
    """Runs in this process what the daemon would run, on a real instance."""

    def __init__(self, space, instance):
        self.space, self.instance = space, instance

    def add(self, *repos):
        for repo in repos:
            self.space.commit(CODE, noon(9), repo)
            self.space.run("source", "add", self.space.folder / repo)

    def load(self):
        return definitions(Lake.open(self.space.lake))

    def build(self, repo, ago):
        return self.run(partition_key(repo, day(ago)))

    def run(self, partition):
        job = self.load().resolve_job_def("build_day")
        return job.execute_in_process(partition_key=partition, instance=self.instance, raise_on_error=False)

    def night(self):
        repository = self.load().get_repository_def()
        with dg.build_schedule_context(scheduled_execution_time=datetime.now(UTC), repository_def=repository) as tick:
            for request in repository.get_schedule_def("nightly").evaluate_tick(tick).run_requests:
                self.run(request.partition_key)

    def sense(self):
        result = self.load().resolve_sensor_def("freshness")(dg.build_sensor_context(instance=self.instance))
        for event in result.asset_events:
            self.instance.report_runless_asset_event(event)
        return result.asset_events

    def shown(self):
        with workspace_of(self.instance) as workspace:
            return shown_problems(execute_dagster_graphql(workspace.create_request_context(), CHECKS).data)

    def named(self):
        return named_sources(self.shown())


@pytest.fixture
def deployment(space, monkeypatch):
    monkeypatch.setattr(remedies, "FETCH_WAITS", (0,))
    monkeypatch.setenv("CODELAKE_LAKE", str(space.lake))
    Lake.open(space.lake, create=True)
    with (space.lake / "codelake.toml").open("a") as file:
        file.write('\n[schedule]\ncron = "0 0 * * *"\n')  # so that today's tick has passed at any hour
    (space.folder / "home").mkdir()
    with dg.instance_for_test(temp_dir=str(space.folder / "home")) as instance:
        yield Deployment(space, instance)


def test_after_a_night_each_check_names_its_sources_whatever_ran_last(space, deployment):
    deployment.add("damaged", "emptied", "gone", "shrunk", "well")
    space.run("backfill", "--from", day(3), "--to", day(3))
    space.commit({"lost.py": "x = " + "[" * 10_000 + "\n" * 100 + "]" * 10_000}, noon(1), "damaged")  # too deep to read
    space.commit(dict.fromkeys(CODE), noon(1), "emptied")
    (space.folder / "gone").rename(space.folder / "moved")
    space.commit(MOST_OF_IT_GONE, noon(1), "shrunk")
    expected = ALL_HOLD | {
        "no_file_failed": ["damaged"],
        "has_nodes": ["emptied"],
        "no_sudden_drop": ["shrunk"],
        "no_run_failed": ["emptied", "gone"],
        "sources_are_fresh": ["emptied", "gone"],
    }

    deployment.night()
    deployment.sense()
    assert deployment.build("well", 1).success
    assert deployment.named() == expected
    shown = deployment.shown()
    assert "lost.py" in shown["no_file_failed"]["damaged"]
    assert f"on {day(3)}" in shown["no_sudden_drop"]["shrunk"]
    assert "stopped by has_nodes" in shown["no_run_failed"]["emptied"]
    assert str(space.folder / "gone") in shown["no_run_failed"]["gone"]
    assert not deployment.sense()

    for repo, ago in [("shrunk", 5), ("emptied", 5), ("shrunk", 0)]:
        assert deployment.build(repo, ago).success
    assert deployment.named() == expected

    for repo, ago in [("gone", 5), ("well", 20)]:  # one fails and one is skipped, so neither reports
        deployment.build(repo, ago)
        deployment.sense()
        assert deployment.named() == expected


def test_a_source_is_no_longer_named_once_it_is_mended_or_removed(space, deployment):
    deployment.add("by-hand", "removed", "retried")
    for repo in ("by-hand", "removed", "retried"):
        (space.folder / repo).rename(space.folder / f"{repo}.away")
    deployment.night()
    deployment.sense()
    assert deployment.named()["no_run_failed"] == ["by-hand", "removed", "retried"]

    for repo in ("by-hand", "retried"):
        (space.folder / f"{repo}.away").rename(space.folder / repo)
    deployment.build("retried", 1)
    assert deployment.named()["no_run_failed"] == ["by-hand", "removed"]
    space.run("source", "remove", "removed")
    space.run("backfill", "by-hand", "--from", day(1))
    deployment.sense()
    assert deployment.named() == ALL_HOLD


def test_a_drop_on_an_old_day_warns_in_its_run_only(space, deployment):
    deployment.add("shop")
    space.commit(MOST_OF_IT_GONE, noon(6), "shop")
    space.run("backfill", "--from", day(7), "--to", day(7))
    space.run("backfill", "--from", day(2))
    own = {check.check_name: check.passed for check in deployment.build("shop", 6).get_asset_check_evaluations()}
    assert not own["no_sudden_drop"]
    assert deployment.named() == ALL_HOLD


def test_a_damaged_ref_hides_no_other_source(space, deployment):
    deployment.add("damaged", "unbuilt", "well")
    space.run("backfill", "damaged", "--from", day(1))
    space.run("backfill", "well", "--from", day(1))
    (space.lake / "refs/damaged/current.json").write_text("{")
    deployment.sense()
    stale = deployment.shown()[FRESH]
    assert list(stale) == ["damaged", "unbuilt"] and "cannot be checked" in stale["damaged"]


def test_a_source_is_stale_once_it_has_missed_a_night(space, deployment):
    def stale(hours):
        now = datetime.combine(day(0), time(), UTC) + timedelta(hours=hours)
        checks = SourceChecks(deployment.instance, Lake.open(space.lake), Names(), now)
        checks.evaluate_changed()
        return checks.problems(FRESH)

    deployment.add("shop")
    space.run("backfill", "--from", day(5), "--to", day(5))
    assert "no current build" in stale(0)["shop"]
    space.run("backfill", "--from", day(1))
    assert not stale(24 + 5)
    assert f"{day(0)} is due" in stale(24 + 7)["shop"]


def test_the_checks_of_the_lake_can_be_executed_by_hand(deployment):
    deployment.add("shop")
    job = dg.define_asset_job("checks", dg.AssetSelection.checks(*(spec.key for spec in lake_check_specs(Names()))))
    loaded = dg.Definitions.merge(deployment.load(), dg.Definitions(jobs=[job]))
    result = loaded.resolve_job_def("checks").execute_in_process(instance=deployment.instance)
    found = {check.check_name: list(check.metadata) for check in result.get_asset_check_evaluations()}
    assert found == {FRESH: ["shop"], "no_run_failed": []}
