"""Reads a kustomization: its inline patches, its generators, and the files and changes that make up its build."""

from typing import Any

from extractors.facts import FILE, Facts, Key
from extractors.infra.containers import set_variable
from extractors.infra.data import Item, documents, parse_yaml
from extractors.infra.outline import Outline
from extractors.registry import Extractor
from extractors.source import Source
from extractors.text import MalformedError

_GENERATORS = {"configMapGenerator": ("ConfigMap", "k8s_config_map"), "secretGenerator": ("Secret", "k8s_secret")}
_PATCHES = ("patches", "patchesStrategicMerge", "patchesJson6902")


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    document = next(iter(documents(source)), Item())
    facts.format, outline = "kustomize", Outline(source, facts)
    listed = (entry.text for field in ("resources", "bases", "components") for entry in document[field].items)
    facts.manifest = {
        "resources": [path for path in listed if path and ":" not in path],  # a URL may hold a token
        "namespace": document["namespace"].text,
        "prefix": document["namePrefix"].text,
        "suffix": document["nameSuffix"].text,
        "labels": _pod_labels(document),
        "patch_files": [],  # each with the selector of its targets, if it has one
        "inline_patches": [],  # each a definition, and the selector of its targets
    }
    for number, entry in enumerate((entry for field in _PATCHES for entry in document[field].items), 1):
        if entry["patch"] or "\n" in entry.text:
            _patch(outline, f"patch#{number}", entry, entry["patch"] or entry)
        elif path := (entry["path"] or entry).text:
            facts.manifest["patch_files"].append((path, _selector(entry["target"]) if entry["target"] else None))
    for field, (kind, role) in _GENERATORS.items():
        for generator in document[field].items:
            _generator(outline, generator, kind, role)


def _pod_labels(document: Item) -> list[str]:
    tables = [
        entry["pairs"]
        for entry in document["labels"].items
        if entry["includeSelectors"].is_true or entry["includeTemplates"].is_true
    ]
    return [
        f"{key}={value.text}" for table in (document["commonLabels"], *tables) for key, value in table.fields.items()
    ]


def _selector(target: Item) -> dict[str, Any]:
    by_label = bool(target["labelSelector"] or target["annotationSelector"])
    return {field: target[field].text for field in ("kind", "name", "namespace")} | {"by_label": by_label}


def _exact(kind: str, named: Item) -> dict[str, Any]:
    return {"kind": kind, "name": named["name"].text, "namespace": named["namespace"].text, "is_exact": True}


def _generator(outline: Outline, generator: Item, kind: str, role: str) -> None:
    if name := generator["name"].text:
        namespace, amends = generator["namespace"].text, generator["behavior"].text in ("merge", "replace")
        symbol = "/".join(filter(None, (namespace, kind, name)))
        index = outline.define("k8s_patch" if amends else role, symbol, generator.line, generator.end_line, name=name)
        if amends:
            outline.facts.manifest["inline_patches"].append((index, _exact(kind, generator)))
        else:
            outline.offer(index, Key(f"kubernetes {kind}", f"{namespace or 'default'}/{name}"))
    for literal in generator["literals"].items:
        variable, equals, _ = literal.text.partition("=")
        if equals and variable.isupper():
            set_variable(outline, FILE, variable, literal.line)


def _patch(outline: Outline, symbol: str, entry: Item, text: Item) -> None:
    try:
        bodies = parse_yaml(text.text)
    except MalformedError as reason:
        outline.partial(f"the patch at line {text.line}: {reason}")
        return
    patch = outline.define("k8s_patch", symbol, entry.line, entry.end_line)
    for body in bodies:
        if entry["target"] or (body["kind"].text and body["metadata"]["name"].text):
            selector = _selector(entry["target"]) if entry["target"] else _exact(body["kind"].text, body["metadata"])
            outline.facts.manifest["inline_patches"].append((patch, selector))
        for item in body.walk():
            added = item["value"].one_or_many() if "/env" in item["path"].text else []  # a JSON patch's operation
            for variable in (*item["env"].items, *added):
                if variable["name"].text and variable["$patch"].text != "delete":
                    set_variable(outline, patch, variable["name"].text, text.line + variable.line)
