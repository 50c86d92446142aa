"""The indexer itself: the build stages, the lake, the queries and the command line. It does not depend on Dagster."""
