"""Every file's facts in, what each language's references and overlays add to the graph out."""

import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

from extractors import registry
from extractors.extract import extract
from extractors.facts import Facts
from pipeline.graph import Addition
from pipeline.overlays import apply_overlays
from pipeline.resolve.answers import answer_program
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.links import outlines_of
from pipeline.resolve.program import Program
from pipeline.resolve.rows import Rows
from pipeline.resolve.tables import tabulate
from pipeline.stages.kept_answers import KeptAnswers

T = TypeVar("T")
MAX_FRAMES = 40_000  # about 5,000 steps of inference in a row
_STACK_BYTES = 256 * 2**20


def resolve_languages(
    facts: Mapping[str, Facts], languages: Mapping[str, str], workers: int, kept: KeptAnswers
) -> list[Addition]:
    """`languages` gives each path's language. References never cross from one language to another."""
    sources: dict[str, dict[str, Facts]] = defaultdict(dict)
    manifests: dict[str, dict[str, Any]] = defaultdict(dict)
    for path, found in facts.items():
        if found.expressions:
            sources[languages[path]][path] = found
        elif found.manifest is not None:
            manifests[languages[path]][path] = found.manifest

    outlines = outlines_of(facts)

    def resolve(name: str) -> list[Addition]:
        program = Program(registry.language(name), sources[name], manifests[name], _stubs(name))
        evaluator = Evaluator(program)
        rows = Rows(evaluator)
        answers = answer_program(evaluator, rows, workers, kept.recall(name, sources[name], manifests[name]))
        kept.keep(name, answers, manifests[name])
        resolution = tabulate(evaluator, rows, answers)
        additions = [resolution.addition, apply_overlays(evaluator, resolution, outlines)]
        program.release()
        vars(evaluator).clear()
        return additions

    return _on_deep_stack(lambda: [part for name in sorted(sources) for part in resolve(name)])


@cache
def _stubs(name: str) -> dict[str, Facts]:
    """The language's outlines of its standard library, by module name."""
    folder, stubs = registry.language(name).stubs, {}
    for file in sorted(folder.glob("*.stub")) if folder else ():
        facts = extract(file.stem, file.read_bytes(), registry.matching(file.stem)[:1])
        if facts.status != "indexed":
            raise AssertionError(f"{file}: {facts.reason}")
        module = file.stem.rpartition(".")[0].replace("+", "/")
        stubs["" if module == "_" else module] = facts
    return stubs


def _on_deep_stack(work: Callable[[], T]) -> T:
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    limit, size = sys.getrecursionlimit(), threading.stack_size(_STACK_BYTES)
    sys.setrecursionlimit(MAX_FRAMES)
    try:
        # A daemon, so that Ctrl-C does not wait for it; in this context, so that what it forks is tethered.
        threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
        return outcome.result()
    finally:
        threading.stack_size(size)
        sys.setrecursionlimit(limit)
