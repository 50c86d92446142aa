"""The two extractors that every language has: one walks a source file, and one reads a build manifest."""

from dataclasses import replace
from functools import cache

from tree_sitter import Node

from extractors.facts import Facts
from extractors.machine_output import refuse_machine_output
from extractors.registry import Extractor, language
from extractors.shebangs import interpreted_by
from extractors.source import Source, grammar
from extractors.writer import Dispatch, dispatch_table


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    """Parse and walk a source file. One with syntax errors is walked too, and gets the status `partial`."""
    assert extractor.grammar
    if not source.requested:
        refuse_machine_output(source.name, source.text)
    root, described = source.tree(extractor.grammar).root_node, language(extractor.language)
    misparsed = root.has_error or described.misread(source.text)
    if misparsed and described.respell and (text := described.respell(source.text)) != source.text:
        root = Source(source.name, text, source.deadline).tree(extractor.grammar).root_node
    handlers = _handlers(extractor.language, extractor.grammar)
    described.walker(source.data, grammar(extractor.grammar), facts, handlers).write(root)
    if root.has_error:
        facts.status, facts.reason = "partial", f"syntax error at line {_first_error(root).start_point[0] + 1}"


def extract_script(extractor: Extractor, source: Source, facts: Facts) -> None:
    """Walk a file with the grammar that its shebang asks for."""
    interpreter = interpreted_by(source.text)
    assert interpreter
    extract(replace(extractor, grammar=interpreter[1]), source, facts)


def read_manifest(extractor: Extractor, source: Source, facts: Facts) -> None:
    read = language(extractor.language).read_manifest
    assert read
    try:
        facts.manifest = read(source.name.lower(), source.text)
    except ValueError as error:
        facts.status, facts.reason = "failed", f"not a valid manifest: {str(error).splitlines()[0][:200]}"


@cache
def _handlers(language_name: str, grammar_name: str) -> Dispatch:
    return dispatch_table(language(language_name).handlers, grammar(grammar_name))


def _first_error(node: Node) -> Node:
    while not node.is_error and (child := next((c for c in node.children if c.has_error), None)):
        node = child
    return node
