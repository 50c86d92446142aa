"""The asset that indexes the watched folders of documents, and its nightly run."""

from collections import Counter

import dagster as dg

from assets.batches import failing_without_retry
from assets.names import Names
from pipeline.documents import require_extra
from pipeline.lake.config import Config, read_config
from pipeline.lake.lake import Lake
from pipeline.lake.schema.documents import DOCUMENTS
from pipeline.lake.schema.entities import ENTITIES
from pipeline.nights import zone_of


def documents_asset(lake: Lake, names: Names) -> dg.AssetsDefinition:
    @dg.asset(
        key=names.key(DOCUMENTS),
        description="The texts, chunks, embeddings and BM25 postings of the folders of documents in codelake.toml.",
        group_name=names.name(DOCUMENTS),
    )
    def index(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        with failing_without_retry():
            require_extra()
            from pipeline.documents.indexing import index_documents

            summary = index_documents(lake)
        for folder in summary.missing_folders:
            context.log.warning(f"{folder} is missing; its documents stay until `codelake docs prune`")
        return dg.MaterializeResult(
            metadata={
                **Counter(entry.status for entry in summary.entries),
                "read": summary.read,
                "removed": summary.removed,
                "embedded": summary.embedded,
                "problems": {entry.path: entry.reason for entry in summary.entries if entry.is_problem},
                "missing_folders": dg.MetadataValue.json(summary.missing_folders),
            }
        )

    return index


def nightly_documents(lake: Lake, config: Config, names: Names) -> dg.ScheduleDefinition:
    """A schedule at the same time as `nightly`. It is separate because documents are not partitioned."""

    def request_run(_: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        return dg.RunRequest() if read_config(lake).documents.folders else dg.SkipReason("No folder is watched.")

    return dg.ScheduleDefinition(
        name=names.name("nightly_documents"),
        description="Indexes the changes in the watched folders of documents every night.",
        job=dg.define_asset_job(
            names.name("index_documents"),
            [names.key(DOCUMENTS), names.key(ENTITIES)],
            description="Index the watched folders of documents.",
            executor_def=dg.in_process_executor,
        ),
        cron_schedule=config.schedule.cron,
        execution_timezone=zone_of(config.schedule).key,
        execution_fn=request_run,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
