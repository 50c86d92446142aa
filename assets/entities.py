"""The asset that finds entities: after the documents each night, and again when builds have been published."""

import dagster as dg

from assets.projects import AFTER_A_BATCH
from pipeline.documents.layer import published_part
from pipeline.entities import INSTALL, is_installed
from pipeline.errors import CodelakeError
from pipeline.lake.schema.documents import DOCUMENTS
from pipeline.lake.schema.entities import ENTITIES
from pipeline.lake.store import Lake
from pipeline.stages import STAGES

RETIE = dg.AutomationConditionSensorDefinition(
    "retie",
    target=dg.AssetSelection.assets(ENTITIES),
    description="Starts `entities` when builds have been published, so that documents are tied to the new code.",
    default_status=dg.DefaultSensorStatus.RUNNING,
)


def entities_asset(lake: Lake) -> dg.AssetsDefinition:
    @dg.asset(
        name=ENTITIES,
        deps=[DOCUMENTS, STAGES[-1]],
        description="The people and things that the documents name, their relations, and edges to the code.",
        group_name=DOCUMENTS,
        automation_condition=AFTER_A_BATCH,
    )
    def index() -> dg.MaterializeResult[None]:
        if not published_part(lake):
            return dg.MaterializeResult(metadata={"skipped": "the lake has no documents"})
        if not is_installed():
            return dg.MaterializeResult(metadata={"skipped": f"entities need more packages: {INSTALL}"})
        from pipeline.entities.layer import index_entities

        try:
            return dg.MaterializeResult(metadata=index_entities(lake))
        except CodelakeError as error:
            raise dg.Failure(str(error), allow_retries=False) from error

    return index
