"""The tags that Dagster puts on a run, or reads from it. It exports no constants for them."""

SCHEDULE_TAG = "dagster/schedule_name"
RETRY_STRATEGY_TAG, WILL_RETRY_TAG = "dagster/retry_strategy", "dagster/will_retry"
START_TAG, END_TAG = "dagster/asset_partition_range_start", "dagster/asset_partition_range_end"
