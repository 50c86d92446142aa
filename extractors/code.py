"""The two extractors that every language has: one walks a source file, and one reads a build manifest."""

from dataclasses import replace

from tree_sitter import Node

from extractors.bodies.code import note_bodies
from extractors.embedded_sql import note_table_uses
from extractors.facts import Facts
from extractors.language import Language
from extractors.machine_output import refuse_machine_output
from extractors.registry import Extractor, language
from extractors.shebangs import interpreted_by
from extractors.source import Source, grammar
from extractors.writer import Dispatch, dispatch_table

_HANDLERS: dict[tuple[type, str], Dispatch] = {}  # by walker and grammar


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    """Parse and walk a source file. One with syntax errors is walked too, and gets the status `partial`."""
    assert extractor.grammar
    if not source.requested:
        refuse_machine_output(source.name, source.text)
    if error := walk(language(extractor.language), extractor.grammar, source, facts):
        facts.status, facts.reason = "partial", f"syntax error at line {error[0]}"


def preprocessed(described: Language, source: Source) -> Source:
    """The text that the grammar is given. It has the same byte offsets."""
    if described.preprocess is None:
        return source
    parsed = Source(source.name, "", source.deadline)
    parsed.data = described.preprocess(source.data)
    return parsed


def syntax_tree(described: Language, grammar_name: str, source: Source) -> Node:
    """Parse a text. Valid code that the grammar misreads is respelled first, which keeps all offsets."""
    root = source.tree(grammar_name).root_node
    misparsed = root.has_error or described.misread(source.text)
    if misparsed and described.respell and (text := described.respell(source.text)) != source.text:
        root = Source(source.name, text, source.deadline).tree(grammar_name).root_node
    return root


def walk(described: Language, grammar_name: str, source: Source, facts: Facts) -> tuple[int, int] | None:
    """Fill in the facts of a text, and return the line and column of its first syntax error, if it has one."""
    parsed = preprocessed(described, source)
    root = syntax_tree(described, grammar_name, parsed)
    key = described.walker, grammar_name
    if key not in _HANDLERS:
        _HANDLERS[key] = dispatch_table(described.handlers, described.decisions, grammar(grammar_name))
    walker = described.walker(source.data, grammar(grammar_name), facts, _HANDLERS[key])
    walker.file_name = source.name
    walker.write(root)
    note_table_uses(root, parsed.data, facts, source.deadline)
    if source.bodies:
        note_bodies(root, grammar_name, parsed.data, facts)
    if not root.has_error:
        return None
    row, column = first_error(root).start_point
    return row + 1, column + 1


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


def first_error(node: Node) -> Node:
    while not node.is_error and (child := next((c for c in node.children if c.has_error), None)):
        node = child
    return node
