"""Pydantic: a field counts as its default."""

from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(packages="pydantic", rules=Rules(functions={Effect.FALLBACK: "pydantic.Field"}))
