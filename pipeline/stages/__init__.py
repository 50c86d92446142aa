"""The six stages. Each module's `run` takes the draft of a build, reads its tables and writes others."""

ROUNDS = (("discovery",), ("extraction",), ("postprocessing",), ("snapshot", "fts"), ("finalization",))
STAGES = tuple(stage for together in ROUNDS for stage in together)
