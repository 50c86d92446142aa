"""The definitions, checks and backfills as Dagster's UI asks for them."""

from dagster._core.remote_origin import InProcessCodeLocationOrigin
from dagster._core.types.loadable_target_origin import LoadableTargetOrigin
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import InProcessWorkspaceLoadTarget

CHECKS = """{assetNodes {assetChecksOrError {... on AssetChecks {checks {
    name
    executionForLatestMaterialization {
        status
        evaluation {metadataEntries {label ... on TextMetadataEntry {text}}}
    }
}}}}}"""
BACKFILL = "mutation($params: LaunchBackfillParams!) {launchPartitionBackfill(backfillParams: $params) {__typename}}"
ALL_HOLD = {
    name: []
    for name in (
        "no_file_failed",
        "has_nodes",
        "rows_are_valid",
        "no_sudden_drop",
        "sources_are_fresh",
        "no_run_failed",
    )
}


def workspace_of(instance):
    """The definitions of the lake in CODELAKE_LAKE, loaded in this process."""
    code = LoadableTargetOrigin(module_name="assets.definitions", attribute="defs")
    return WorkspaceProcessContext(
        instance, InProcessWorkspaceLoadTarget(InProcessCodeLocationOrigin(code, location_name="codelake"))
    )


def backfill_params(partitions, stages, *, job):
    """What **Materialize** sends from the page of the job `build_day`, or else from the asset catalog."""
    where = {"repositoryName": "__repository__", "repositoryLocationName": "codelake"}
    selector = {"selector": {"partitionSetName": "build_day_partition_set", "repositorySelector": where}} if job else {}
    return {"assetSelection": [{"path": [stage]} for stage in stages], "partitionNames": partitions, **selector}


def shown_problems(data):
    """By check: each source that it names, with the reason; or None where the UI shows no verdict."""
    shown = {}
    for node in data["assetNodes"]:
        for check in node["assetChecksOrError"]["checks"]:
            execution = check["executionForLatestMaterialization"] or {"status": None}
            entries = execution["evaluation"]["metadataEntries"] if execution["status"] == "FAILED" else None
            problems = entries and {entry["label"]: entry.get("text") for entry in entries}
            shown[check["name"]] = {} if execution["status"] == "SUCCEEDED" else problems
    return shown


def named_sources(shown):
    return {check: None if problems is None else sorted(problems) for check, problems in shown.items()}
