"""The asset that finds entities: after the documents each night, and again when builds have been published."""

import dagster as dg

from assets.batches import AFTER_A_BATCH, failing_without_retry
from assets.names import Names
from pipeline.documents.layer import published_part
from pipeline.entities import INSTALL, is_installed
from pipeline.lake.lake import Lake
from pipeline.lake.schema.documents import DOCUMENTS
from pipeline.lake.schema.entities import ENTITIES
from pipeline.stages import STAGES


def entities_asset(lake: Lake, names: Names) -> dg.AssetsDefinition:
    @dg.asset(
        key=names.key(ENTITIES),
        deps=[names.key(DOCUMENTS), names.key(STAGES[-1])],
        description="The people and things that the documents name, their relations, and edges to the code.",
        group_name=names.name(DOCUMENTS),
        automation_condition=AFTER_A_BATCH,
    )
    def index() -> dg.MaterializeResult[None]:
        if not published_part(lake):
            return dg.MaterializeResult(metadata={"skipped": "the lake has no documents"})
        if not is_installed():
            return dg.MaterializeResult(metadata={"skipped": f"entities need more packages: {INSTALL}"})
        from pipeline.entities.layer import index_entities

        with failing_without_retry():
            return dg.MaterializeResult(metadata=index_entities(lake))

    return index
