"""Collects everything that Dagster loads. `defs` is the code location, for the lake in CODELAKE_LAKE."""

import dagster as dg

from assets.alerts import alert_definitions
from assets.analysis import analysis_asset
from assets.assets import stage_assets
from assets.batches import batch_sensor
from assets.documents import documents_asset, nightly_documents
from assets.entities import entities_asset
from assets.first_day import first_day
from assets.names import Names
from assets.partitions import repo_days
from assets.projects import PROJECTS, projects_asset
from assets.reporting import freshness_sensor, lake_check, lake_check_specs
from assets.rules import rule_definitions
from assets.schedules import nightly
from assets.sensors import reload_sensor
from assets.source_sync import source_sync_definitions
from pipeline.api import default_lake
from pipeline.lake.config import read_config
from pipeline.lake.lake import Lake
from pipeline.lake.schema.analysis import ANALYSIS
from pipeline.lake.schema.entities import ENTITIES


def definitions(lake: Lake | None = None) -> dg.Definitions:
    """The definitions of a lake, by default CODELAKE_LAKE. They name no executor, so they merge with any others."""
    lake = lake or default_lake()
    config = read_config(lake)
    names, first = Names.of(config), first_day(lake, config)
    schedules = [nightly(lake, config, names, first), nightly_documents(lake, config, names)]
    builds = dg.Definitions(
        assets=[
            *stage_assets(lake, names, repo_days(config, first)),
            projects_asset(lake, names),
            analysis_asset(lake, names),
            documents_asset(lake, names),
            entities_asset(lake, names),
        ],
        asset_checks=[lake_check(lake, names, spec) for spec in lake_check_specs(names)],
        jobs=[schedule.job for schedule in schedules],
        schedules=schedules,
        sensors=[
            reload_sensor(lake, config, first, definitions),
            freshness_sensor(lake, names),
            batch_sensor(names, "relink", PROJECTS),
            batch_sensor(names, "reanalyse", ANALYSIS),
            batch_sensor(names, "retie", ENTITIES),  # so that documents are tied to the new code
        ],
    )
    syncs, alerts = source_sync_definitions(lake, config, names), alert_definitions(lake, config, names)
    return dg.Definitions.merge(builds, syncs, alerts, rule_definitions(lake, config, names))


@dg.definitions
def defs() -> dg.Definitions:
    # A process for each step costs more than most steps, and extraction has workers of its own.
    return dg.Definitions.merge(definitions(), dg.Definitions(executor=dg.in_process_executor))
