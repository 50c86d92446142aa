"""What Dagster does around the nightly builds: the sync before them, and the alert after them."""

from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest

from assets import alerts
from assets.names import Names
from assets.source_sync import source_sync_definitions
from pipeline.lake.config import read_config
from pipeline.lake.lake import Lake
from tests.stand_in import as_hosts, on_github, serving


@pytest.fixture
def host(monkeypatch):
    with serving() as stand_in:
        as_hosts(stand_in, monkeypatch)
        monkeypatch.setenv("CODELAKE_ALERT_URL", stand_in.url.replace("http", "json"))
        yield stand_in


def lake_with(space, settings):
    lake = Lake.open(space.lake, create=True)
    lake.store.put("codelake.toml", settings.encode())
    return lake


def loaded(define, lake):
    config = read_config(lake)
    return define(lake, config, Names.of(config))


@pytest.mark.parametrize(
    ("cron", "before"), [("0 2 * * *", "30 1 * * *"), ("10 0 * * 1", "40 23 * * *"), ("45 4,16 * * *", "15 4 * * *")]
)
def test_the_sync_is_scheduled_before_the_builds_if_there_is_one(space, cron, before):
    (schedule,) = loaded(source_sync_definitions, lake_with(space, f'schedule.cron = "{cron}"')).schedules
    assert schedule.cron_schedule == before
    assert "no sync" in schedule.evaluate_tick(dg.build_schedule_context()).skip_message


def test_the_job_syncs_and_its_failure_reaches_the_alert(space, host):
    lake = lake_with(space, 'dagster.key_prefix = "code"\n[syncs."github:acme"]\n')
    job = loaded(source_sync_definitions, lake).resolve_job_def("code_sync_sources")
    host.pages["/api/v3/orgs/acme/repos"] = [on_github(1, "shop")]
    assert job.execute_in_process().success and list(read_config(lake).sources) == ["shop"]
    host.scripted = [(401, {}, {})]
    assert not job.execute_in_process(raise_on_error=False).success
    space.run("alert")
    assert "not synced: github:acme" in host.requests[-1].body["message"]


def test_the_alert_waits_for_the_runs_or_the_grace_and_is_sent_once(space, host, monkeypatch):
    start = datetime.now(UTC) - timedelta(minutes=1)
    settings = f'schedule.cron = "{start.minute} {start.hour} * * *"\nsources.shop.location = "nowhere"'
    (sensor,) = loaded(alerts.alert_definitions, lake_with(space, settings)).sensors
    instance = dg.DagsterInstance.ephemeral()

    def tick(minutes, cursor=None):
        monkeypatch.setattr(alerts, "_now", lambda: start + timedelta(minutes=minutes))
        return sensor.evaluate_tick(dg.build_sensor_context(instance, cursor=cursor))

    assert "Waiting" in tick(10).skip_message  # the schedule has started nothing yet
    run = instance.add_run(dg.DagsterRun("build_day", tags={"dagster/schedule_name": "nightly"}))
    assert "Waiting" in tick(10).skip_message
    instance.report_run_failed(run)
    assert "Waiting" in tick(1).skip_message and host.requests == []  # a retry may follow

    host.scripted = [(503, {}, {})]
    with pytest.raises(dg.Failure, match="answered 503"):
        tick(10)
    cursor = tick(15).cursor
    assert "dealt with" in tick(20, cursor).skip_message and "sent before" in tick(25).skip_message
    assert len(host.requests) == 2
    assert "Waiting" in tick(29 * 60, cursor).skip_message
    assert "1 stale" in tick(30 * 60, cursor).skip_message and len(host.requests) == 3
    monkeypatch.delenv("CODELAKE_ALERT_URL")
    assert "is not set" in tick(60 * 60).skip_message
