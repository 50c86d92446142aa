"""The names from Dagster's private modules that only the cluster needs. Importing them loads Dagster's whole CLI."""

# Executes a stored run in this process. Its command, `dagster api execute_run`, is internal too.
from dagster._cli.api import _execute_run_command_body as execute_stored_run

# For this error alone, Dagster puts a run back into its queue and waits before it launches it again.
from dagster._core.errors import DagsterUserCodeUnreachableError

# The argument of a run launcher's `launch_run`.
from dagster._core.launcher import LaunchRunContext

__all__ = ["DagsterUserCodeUnreachableError", "LaunchRunContext", "execute_stored_run"]
