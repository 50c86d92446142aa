"""Runs the pipeline under Dagster: its assets, checks, partitions, schedules and sensors."""
