"""The sensor that reloads Dagster's code location when the sources or the schedule in codelake.toml change."""

from collections.abc import Callable

import dagster as dg
from dagster._core.remote_origin import GrpcServerCodeLocationOrigin

from pipeline.lake.config import Schedule, read_config
from pipeline.lake.lake import Lake


def _loaded_settings(lake: Lake) -> tuple[set[str], Schedule]:
    """The settings that the definitions depend on. A run reads a source's other settings when it starts."""
    config = read_config(lake)
    return set(config.sources), config.schedule


def reload_sensor(lake: Lake, load: Callable[[Lake], dg.Definitions]) -> dg.SensorDefinition:
    loaded = _loaded_settings(lake)

    @dg.sensor(
        name="settings",
        description="Reloads the code location when the sources or the schedule in codelake.toml change.",
        minimum_interval_seconds=10,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def reload(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        if _loaded_settings(lake) == loaded:
            return dg.SkipReason("The sources and the schedule have not changed.")
        load(lake)  # a mistake in the file fails this tick, and leaves the working definitions in place
        origin = context.code_location_origin
        if not isinstance(origin, GrpcServerCodeLocationOrigin):
            return dg.SkipReason("codelake.toml has changed: reload the code location under Deployment.")
        origin.create_client().reload_code(timeout=context.instance.code_server_reload_timeout)
        return dg.SkipReason("codelake.toml had changed, and was loaded again.")

    return reload
