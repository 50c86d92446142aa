"""Resolves a few files of one language in this process, so that a test can ask the engine or a framework directly."""

import textwrap
from pathlib import PurePosixPath

from extractors import registry as extractors
from extractors.extract import extract
from extractors.packed import Packed
from pipeline.build.fact_cache import extract_stubs
from pipeline.dataflow.code import Code
from pipeline.dataflow.engine import Dataflow
from pipeline.frameworks import registry
from pipeline.resolve.columns import to_columns
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Program
from pipeline.resolve.resolution import resolve_program
from pipeline.resolve.rows import Rows


def resolve(files):
    """The first three arguments of `apply_frameworks`."""
    (language,) = {extractors.matching(path)[0].language for path in files}
    sources = {
        path: Packed.of(extract(PurePosixPath(path).name, textwrap.dedent(text).encode(), extractors.matching(path)))
        for path, text in files.items()
    }
    evaluator = Evaluator(Program(extractors.language(language), sources, {}, extract_stubs(language)))
    rows = Rows(evaluator)
    return evaluator, rows, to_columns(evaluator, rows, resolve_program(evaluator, rows, 1, None))


def code_of(files):
    return Code(*resolve(files), {})


def dataflow_of(files):
    """An engine with the rules of the frameworks that the files use."""
    code = code_of(files)
    return Dataflow(code, [one.rules for one in registry.for_language(code.language).values() if one.is_used(code)])
