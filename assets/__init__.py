"""The Dagster face of the pipeline: assets, checks, partitions and schedules."""
