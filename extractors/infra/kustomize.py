"""A kustomization in; its inline patches and generators out, with the objects and variables that they configure."""

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.containers import set_variable
from extractors.infra.data import Item, documents, parse_yaml
from extractors.infra.outline import Outline
from extractors.registry import Extractor
from extractors.source import Source
from extractors.text import MalformedError


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    found = documents(source)
    facts.format, outline = "kustomize", Outline(source, facts)
    for document in found:
        entries = [entry for field in ("patches", "patchesStrategicMerge") for entry in document[field].items]
        for number, entry in enumerate(entries, 1):
            text = entry["patch"] or entry
            if "\n" in text.text:
                _patch(outline, f"patch#{number}", entry, text)
        for generator in (*document["configMapGenerator"].items, *document["secretGenerator"].items):
            for literal in generator["literals"].items:
                name, equals, _ = literal.text.partition("=")
                if equals and name.isupper():
                    set_variable(outline, FILE, name, literal.line)


def _patch(outline: Outline, symbol: str, entry: Item, text: Item) -> None:
    try:
        bodies = parse_yaml(text.text)
    except MalformedError as reason:
        outline.partial(f"the patch at line {text.line}: {reason}")
        return
    patch = outline.define("k8s_patch", symbol, entry.line, entry.end_line)
    for body in bodies:
        kind, named = (entry["target"] or body)["kind"].text, entry["target"] or body["metadata"]
        key = Key(f"kubernetes {kind}", f"{named['namespace'].text or 'default'}/{named['name'].text}")
        outline.link(Link(patch, "configures", entry.line, key.name, (key,), optional=True))
        for item in body.walk():
            added = item["value"].one_or_many() if "/env" in item["path"].text else []  # a JSON patch's operation
            for variable in (*item["env"].items, *added):
                if variable["name"].text and variable["$patch"].text != "delete":
                    set_variable(outline, patch, variable["name"].text, text.line + variable.line)
