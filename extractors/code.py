"""The extractors that every language shares: its walker over the parse, and its manifest reader."""

from tree_sitter import Node

from extractors.facts import Facts
from extractors.machine_output import refuse_machine_output
from extractors.registry import Extractor, language
from extractors.source import Source, grammar


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    assert extractor.grammar
    if not source.requested:
        refuse_machine_output(source.name, source.text)
    root, described = source.tree(extractor.grammar).root_node, language(extractor.language)
    doubtful = root.has_error or described.misread(source.text)
    if doubtful and described.respell and (text := described.respell(source.text)) != source.text:
        root = Source(source.name, text, source.deadline).tree(extractor.grammar).root_node
    described.writer(source.data, grammar(extractor.grammar), facts).write(root)
    if root.has_error:
        facts.status, facts.reason = "partial", f"syntax error at line {_first_error(root).start_point[0] + 1}"


def read_manifest(extractor: Extractor, source: Source, facts: Facts) -> None:
    read = language(extractor.language).read_manifest
    assert read
    try:
        facts.manifest = read(source.name.lower(), source.text)
    except ValueError as error:
        facts.status, facts.reason = "failed", f"not a valid manifest: {str(error).splitlines()[0][:200]}"


def _first_error(node: Node) -> Node:
    while not node.is_error and (child := next((c for c in node.children if c.has_error), None)):
        node = child
    return node
