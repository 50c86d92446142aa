"""Reads the endpoints and schemas of an OpenAPI description, a JSON Schema or a part of one, and links each `$ref`.

A `$ref` is never followed, only matched against the pointers that files offer, so cycles do no harm.
"""

import re
from contextlib import suppress
from urllib.parse import unquote, urljoin

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.data import MISSING, Item, documents
from extractors.infra.outline import Outline
from extractors.masking.shapes import without_secrets
from extractors.registry import Extractor
from extractors.source import Source
from extractors.text import MalformedError

MAX_POINTER_STEPS = 12  # no node lies deeper than this

_DECLARED = re.compile(
    r"""^[ \t{]{0,8}["']?(?:(?:openapi|swagger)["']? *:\s*["']?[23]\.\d+(?:\.\d+)?["', ]*$"""
    r"""|\$schema["']? *: *["']?https?://json-schema\.org)""",
    re.MULTILINE,
)
_MARK = re.compile(r"""\$ref|json-schema\.org|(?:openapi|swagger|responses|enum|schema)["']? *:|: *["']?object\b""")
_METHODS = frozenset({"get", "put", "post", "delete", "options", "head", "patch", "trace", "query"})
_TYPES = frozenset({"object", "array", "string", "integer", "number", "boolean"})
_SCHEMA_GROUPS = ("schemas", "definitions", "$defs")
_COMPONENT_KINDS = {
    "parameters": "parameter",
    "responses": "response",
    "requestBodies": "request_body",
    "headers": "header",
    "securitySchemes": "security_scheme",
    "securityDefinitions": "security_scheme",
    "examples": "example",
    "links": "link",
    "callbacks": "callback",
    "pathItems": "path",
}
_DATA = frozenset({"example", "default", "const", "enum", "value"})
_NAMING = frozenset({"properties", "patternProperties", "examples", *_SCHEMA_GROUPS, *_COMPONENT_KINDS})


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    if facts.definitions or not _MARK.search(source.text):
        return
    try:
        root = next(iter(documents(source)), MISSING)
    except MalformedError:
        if _DECLARED.search(source.text):
            raise
        return
    is_api = (root["openapi"] or root["swagger"]).text[:1].isdigit() and any(
        key in root for key in ("info", "paths", "components")
    )
    is_schema = not is_api and ("json-schema.org" in root["$schema"].text or _is_schema(root))
    if is_api or is_schema or _is_part(root) or _holds_parts(root):
        facts.format = "json_schema" if is_schema else "openapi"
        _Description(root, Outline(source, facts)).read(source.name, is_api=is_api, is_schema=is_schema)


def _is_schema(item: Item) -> bool:
    if item["type"].text in _TYPES:
        return any(key in item for key in ("properties", "items", "enum", "additionalProperties", "format", "allOf"))
    return any("$ref" in part or "type" in part for key in ("allOf", "oneOf", "anyOf") for part in item[key].items)


def _is_part(item: Item) -> bool:
    """Whether the item is a path, operation, parameter or response, which may stand in a file of its own."""
    return (
        any("responses" in item[method] or "$ref" in item[method] for method in _METHODS)
        or any(code.isdigit() for code in item["responses"].fields)
        or ("name" in item and item["in"].text in ("query", "path", "header", "cookie", "body"))
        or any("/" in media and "schema" in body for media, body in item["content"].fields.items())
    )


def _holds_parts(root: Item) -> bool:
    if any(
        any(map(_is_schema, (root[group] or root["components"][group]).fields.values())) for group in _SCHEMA_GROUPS
    ):
        return True
    parts = root.fields.values()
    return all(part.fields for part in parts) and any(_is_schema(p) or _is_part(p) or p["$ref"].text for p in parts)


def _step(key: str) -> str:
    return "/" + key.replace("~", "~0").replace("/", "~1")


class _Description:
    def __init__(self, root: Item, outline: Outline) -> None:
        self.root, self.outline = root, outline
        self.base = (root["$id"] or root["id"]).text.partition("#")[0]
        self.owners: dict[str, int] = {}  # by pointer
        self.symbols: set[str] = set()

    def read(self, file_name: str, *, is_api: bool, is_schema: bool) -> None:
        root = self.root
        if is_schema:
            self._define("schema", root["title"].text or file_name.partition(".")[0] or file_name, "", root.line, root)
        else:
            self.outline.offer(FILE, Key("json.pointer", "", Key.THIS_FILE))
            self._components(root["components"], "/components")
            self._components(root, "")
            self._paths(root["paths"], "/paths")
            for name, _, item in root["webhooks"].entries():
                self._operations("webhook", name, item, f"/webhooks{_step(name)}")
        if not is_api and not is_schema:
            self._parts()
        self._walk(root, "", FILE, "")

    def _parts(self) -> None:
        self._operations("operation", "", self.root, "")
        self._paths(self.root, "")
        if _is_part(self.root):
            return
        for name, line, item in self.root.entries():
            if item.fields and name[:1] != "/" and name not in ("components", "paths", *_NAMING):
                self._define("component" if _is_part(item) else "schema", name, _step(name), line, item)

    def _components(self, holder: Item, pointer: str) -> None:
        for name, line, item in holder["schemas"].entries():
            self._define("schema", name, f"{pointer}/schemas{_step(name)}", line, item)
        for group, kind in _COMPONENT_KINDS.items():
            for name, line, item in holder[group].entries():
                part = self._define(kind, f"{group}.{name}", f"{pointer}/{group}{_step(name)}", line, item, name=name)
                self.outline.offer(part, Key(f"openapi.{kind}", name, Key.THIS_FILE))

    def _paths(self, paths: Item, pointer: str) -> None:
        for path, line, item in paths.entries():
            if path.startswith("/") and not self._operations("endpoint", path, item, pointer + _step(path)):
                self._define("path", path, pointer + _step(path), line, item)

    def _operations(self, kind: str, path: str, item: Item, pointer: str) -> bool:
        operations = [entry for entry in item.entries() if entry[0].lower() in _METHODS]
        for method, line, operation in operations:
            owner = self._define(kind, f"{method.upper()} {path}".strip(), f"{pointer}/{method}", line, operation)
            if pointer:
                self.outline.offer(owner, Key("json.pointer", pointer, Key.THIS_FILE))
            self._walk(item["parameters"], f"{pointer}/{method}/parameters", owner, "parameters")
            for requirement in (operation if "security" in operation else self.root)["security"].items:
                for name, at, _ in requirement.entries():
                    keys = (Key("openapi.security_scheme", name, Key.THIS_FILE),)
                    self.outline.link(Link(owner, "references", at, name, keys, optional=True))
        if operations:
            self.owners[f"{pointer}/parameters"] = -1
        return bool(operations)

    def _define(
        self,
        kind: str,
        symbol: str,
        pointer: str,
        line: int,
        item: Item,
        *,
        name: str | None = None,
        parent: int = FILE,
    ) -> int:
        keys = [Key("json.pointer", pointer, Key.THIS_FILE)]
        keys += [Key("json.id", f"{without_secrets(self.base)}#{pointer}")] if self.base else []
        self.owners[pointer] = self.outline.define(
            kind,
            f"{symbol}[#{pointer}]" if symbol in self.symbols else symbol,
            line,
            item.end_line,
            name=name or symbol,
            parent=parent,
            signature=item["operationId"].text or item["type"].text,
            doc="\n".join(filter(None, (item["summary"].text, item["description"].text))),
            keys=keys,
        )
        self.symbols.add(symbol)
        return self.owners[pointer]

    def _walk(self, item: Item, pointer: str, owner: int, keyword: str) -> None:
        """Find the references below an item.

        `keyword` is the item's key, or empty if the key is a name such as a property's.
        """
        if (owner := self.owners.get(pointer, owner)) < 0:  # a path's parameters, which its operations have read
            return
        for index, inner in enumerate(item.items if keyword != "examples" else ()):
            self._walk(inner, f"{pointer}/{index}", owner, "")
        for key, line, inner in item.entries():
            below = pointer + _step(key)
            if keyword in ("definitions", "$defs") and below not in self.owners:
                self._define("schema", key, below, line, inner, parent=owner)
            if keyword in _NAMING and not (key == "$ref" and inner.text):
                self._walk(inner, below, owner, "")
            elif inner.text:
                self._scalar(owner, key, inner, keyword)
            elif key not in _DATA:
                self._walk(inner, below, owner, key)

    def _scalar(self, owner: int, key: str, value: Item, keyword: str) -> None:
        if key in ("$ref", "$dynamicRef"):
            self._reference(owner, value.text, value.line)
        elif keyword == "mapping":
            is_name = not re.search(r"[#/]|\.(?:json|ya?ml)$", value.text)
            self._reference(owner, f"#/components/schemas/{value.text}" if is_name else value.text, value.line)
        elif key in ("$anchor", "$dynamicAnchor") or (key == "$id" and value.text.startswith("#")):
            self.outline.offer(owner, Key("json.pointer", value.text.lstrip("#"), Key.THIS_FILE))
        elif key == "$id" and value is not self.root["$id"]:
            self.outline.offer(owner, Key("json.id", f"{self._address(value.text)}#"))

    def _address(self, written: str) -> str:
        with suppress(ValueError):
            written = urljoin(self.base, written)
        return without_secrets(written)

    def _reference(self, owner: int, written: str, line: int) -> None:
        file, _, fragment = written.partition("#")
        steps = unquote(fragment).rstrip("/").split("/")
        pointers = ["/".join(steps[:count]) for count in range(min(len(steps), MAX_POINTER_STEPS), 1, -1)] or steps
        if steps[1:2] in (["properties"], ["items"], ["allOf"], ["oneOf"], ["anyOf"]):
            pointers.append("")
        is_remote = bool(re.match(r"[a-zA-Z][\w+.-]*:|//", file))
        place = (unquote(file) if file.startswith("/") else f"./{unquote(file)}") if file else Key.THIS_FILE
        keys = [] if is_remote else [Key("json.pointer", pointer, place) for pointer in pointers]
        if file:
            keys += [Key("json.id", f"{self._address(file)}#{pointer}") for pointer in pointers]
            keys += [] if is_remote or fragment else [Key("file", "", place)]
        name = without_secrets(file) if is_remote else written
        outside = ("dependency", name) if is_remote else None
        is_path = len(steps) > 1 and steps[-1].startswith("~1")  # it stands for each of its operations
        self.outline.link(Link(owner, "references", line, name, tuple(keys), many=is_path, otherwise=outside))
