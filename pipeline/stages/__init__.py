"""The six stages. Each module's `run` takes the draft of a build, reads its tables and writes others."""

STAGES = ("discovery", "extraction", "postprocessing", "snapshot", "fts", "finalization")
