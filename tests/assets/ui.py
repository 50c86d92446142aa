"""The definitions and checks as Dagster's UI asks for them."""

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
    return WorkspaceProcessContext(instance, InProcessWorkspaceLoadTarget(InProcessCodeLocationOrigin(code)))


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
