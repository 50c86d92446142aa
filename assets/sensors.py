"""The sensor that reloads Dagster's code location when the settings that the definitions depend on change."""

from collections.abc import Callable
from datetime import date

import dagster as dg

from assets.first_day import advance_first_day
from assets.internals import GrpcServerCodeLocationOrigin
from assets.names import Names
from pipeline.lake.config import Config, read_config
from pipeline.lake.lake import Lake


def _loaded_settings(config: Config, first_day: date) -> tuple[object, ...]:
    """The settings that the definitions depend on. A run reads a source's other settings when it starts."""
    return set(config.sources), config.schedule, config.dagster, config.rules, first_day


def reload_sensor(
    lake: Lake, loaded: Config, first_day: date, load: Callable[[Lake], dg.Definitions]
) -> dg.SensorDefinition:
    @dg.sensor(
        name=Names.of(loaded).name("settings"),
        description="Reloads the code location when the sources, schedule, rules, key prefix or first day change.",
        minimum_interval_seconds=10,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def reload(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        config = read_config(lake)
        day = advance_first_day(context, lake, config, first_day)
        if _loaded_settings(config, day) == _loaded_settings(loaded, first_day):
            return dg.SkipReason("The settings have not changed.")
        load(lake)  # a mistake in the file fails this tick, and leaves the working definitions in place
        origin = context.code_location_origin
        if not isinstance(origin, GrpcServerCodeLocationOrigin):
            return dg.SkipReason("The settings have changed: reload the code location under Deployment.")
        origin.create_client().reload_code(timeout=context.instance.code_server_reload_timeout)
        return dg.SkipReason("The settings had changed, and the code server was asked to load them again.")

    return reload
