"""The six stages of a build. Each module has a function `run(draft)`, which reads from the draft and adds to it.

`pipeline.indexing` runs them in the order of `ROUNDS`, and the stages of one round side by side. The code that they
share is in `pipeline.build`.
"""

ROUNDS = (("discovery",), ("extraction",), ("postprocessing",), ("snapshot", "fts"), ("finalization",))
STAGES = tuple(stage for together in ROUNDS for stage in together)
