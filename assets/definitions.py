"""Collects everything that Dagster loads. `defs` is the code location, for the lake in CODELAKE_LAKE."""

import dagster as dg

from assets.analysis import REANALYSE, analysis_asset
from assets.assets import stage_assets
from assets.documents import INDEX_DOCUMENTS, documents_asset, nightly_documents
from assets.entities import RETIE, entities_asset
from assets.partitions import repo_days
from assets.projects import RELINK, projects_asset
from assets.reporting import LAKE_CHECKS, freshness_sensor, lake_check
from assets.schedules import BUILD_DAY, nightly
from assets.sensors import reload_sensor
from pipeline.api import default_lake
from pipeline.lake.lake import Lake


def definitions(lake: Lake) -> dg.Definitions:
    reload = reload_sensor(lake, definitions)  # first, so that an edit while the rest loads is not missed
    return dg.Definitions(
        assets=[
            *stage_assets(lake, repo_days(lake)),
            projects_asset(lake),
            analysis_asset(lake),
            documents_asset(lake),
            entities_asset(lake),
        ],
        asset_checks=[lake_check(lake, spec) for spec in LAKE_CHECKS],
        jobs=[BUILD_DAY, INDEX_DOCUMENTS],
        schedules=[nightly(lake), nightly_documents(lake)],
        sensors=[reload, freshness_sensor(lake), RELINK, REANALYSE, RETIE],
        executor=dg.in_process_executor,  # a process for each step costs more than most steps; extraction has workers
    )


@dg.definitions
def defs() -> dg.Definitions:
    return definitions(default_lake())
