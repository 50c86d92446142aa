"""Builds a range of days in one run for each repository.

Take a backfill of March for `desk` and `shop`, started in the UI:

1. `splitting` cuts it into the ranges `2024-03-01|desk ... 2024-03-31|desk` and the same for `shop`. Dagster makes a
   run for each, and `assets.backfills` gives it the tag by which a repository has one run at a time.
2. The run's first step reads its days with `tags`, and `assets.range_step` hands them to `pipeline.backfill`, which
   runs the stages in memory and publishes many days at once. The other steps have nothing to do.
3. `report` evaluates the checks after each stage. Once a day is published or has failed, it records the stages that
   the day passed as materializations of that day's partition.

No step of such a run has an output, because Dagster would take it as a materialization of every day.
"""
