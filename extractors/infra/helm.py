"""Reads a Helm chart, its values and its named templates, and links each template to what it uses."""

import re
from collections.abc import Iterator

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.data import Item
from extractors.infra.go_templates import Action, scan, template_documents
from extractors.infra.outline import Outline
from extractors.registry import Extractor
from extractors.source import Source

_HELM_WORD = re.compile(r'\.(?:Values|Release|Chart|Capabilities)\b|\b(?:include|define|template) "')
_FIELDS = re.compile(r"(\$\w*)?((?:\.\w+)+|\.)")
# Values are offered in the chart's `templates` folder, and a template may lie some folders below it.
_TEMPLATES = (".", "..", "../..", "../../..")
Path = tuple[str, ...]


def read_template(extractor: Extractor, source: Source, facts: Facts) -> None:
    if "{{" in source.text and _HELM_WORD.search(source.text):
        facts.format = "helm"
        _template(Outline(source, facts), list(scan(source.text)))


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    if facts.format:  # a template, whatever its name
        return
    stem = source.name.lower().rpartition(".")[0]
    for document in template_documents(source)[:1]:
        if stem.startswith("values") and "apiVersion" not in document:
            facts.format = "helm"
            _values(Outline(source, facts), document, (), FILE, is_default=stem == "values")
        elif (document["name"].text and document["version"].text) or document["dependencies"].items:
            facts.format = "helm"
            _chart(Outline(source, facts), document)


def _chart(outline: Outline, chart: Item) -> None:
    owner = FILE
    if name := chart["name"].text:
        signature, doc = f"{name} {chart['version'].text}", chart["description"].text
        keys = Key("helm chart", "", "."), Key("helm chart", name, "..")
        owner = outline.define("chart", name, chart.line, chart.end_line, signature=signature, doc=doc, keys=keys)
    outline.facts.manifest = {"name": name, "dependencies": list(map(_subchart, chart["dependencies"].items))}
    for dependency in chart["dependencies"].items:
        name, repository = dependency["name"].text, dependency["repository"].text
        key = Key("helm chart", name, "charts")
        if repository.startswith("file://"):
            key = Key("helm chart", "", repository.removeprefix("file://") or ".")
        if name:
            outline.link(Link(owner, "depends_on", dependency.line, name, (key,), otherwise=("dependency", name)))
        for path in filter(None, map(str.strip, dependency["condition"].text.split(","))):
            value = Key("helm value", path, "templates")
            outline.link(Link(owner, "references", dependency["condition"].line, path, (value,), optional=True))


def _subchart(dependency: Item) -> tuple[str, str, str, list[tuple[str, str]]]:
    """A subchart's name, alias and folder, and each imported value's path in the subchart and in the parent."""
    repository = dependency["repository"].text
    folder = repository.removeprefix("file://") if repository.startswith("file://") else ""
    imports = [
        (f"exports.{entry.text}", "") if entry.text else (entry["child"].text, entry["parent"].text)
        for entry in dependency["import-values"].items
    ]
    return dependency["name"].text, dependency["alias"].text, folder, imports


def _values(outline: Outline, values: Item, above: Path, parent: int, *, is_default: bool) -> None:
    for name, line, value in values.entries():
        path = (*above, f'"{name}"' if "." in name or not name else name)
        symbol = ".".join(path)
        end_line = value.end_line if value.line >= line else line  # an alias's lines are its anchor's
        index = outline.define("helm_value", symbol, line, end_line, name=name, parent=parent)
        overridden = [Key("helm value", ".".join(path[1:]), f"charts/{path[0]}/templates")] if above else []
        if is_default:
            outline.offer(index, Key("helm value", symbol, "templates"))
        else:
            overridden.insert(0, Key("helm value", symbol, "templates"))
        if value.fields:
            _values(outline, value, path, index, is_default=is_default)
            continue
        if is_default:  # a user may put anything below a value such as `{}`
            outline.offer(index, Key("helm open value", symbol, "templates"))
        if overridden:
            outline.link(Link(index, "configures", line, symbol, tuple(overridden), optional=True))


def _template(outline: Outline, actions: list[Action]) -> None:
    ends = _block_ends(outline, actions)
    blocks: list[tuple[int, Path | None]] = [(FILE, None)]  # the enclosing definition, and the value that `.` is
    for action in actions:
        if not action.words:
            continue
        first, *rest = action.words
        if first == "else" and len(blocks) > 1:
            blocks[-1] = blocks[-1][0], blocks[-2][1]
        owner, dot = blocks[-1]
        paths = list(_value_paths(action.words, dot))
        for path in paths:
            _use_value(outline, owner, path, action.line)
        for word, following in zip(action.words, rest, strict=False):
            if word in ("include", "template", "block") and following.startswith('"'):
                name = following.strip('"')
                outline.link(Link(owner, "references", action.line, name, (Key("helm template", name),)))
        if first in ("define", "block") and rest:
            name, end_line = rest[0].strip('"`'), ends.get(action.start, action.line)
            keys = [Key("helm template", name)]
            blocks.append((outline.define("helm_template", name, action.line, end_line, keys=keys), None))
        elif first in ("if", "range", "with"):
            inner = paths[0] if first == "with" and len(rest) == len(paths) == 1 else None
            blocks.append((owner, dot if first == "if" else inner))
        elif first == "else" and rest[:1] == ["with"]:
            blocks[-1] = owner, paths[0] if len(rest) == 2 and paths else None
        elif first == "end" and len(blocks) > 1:
            blocks.pop()


def _block_ends(outline: Outline, actions: list[Action]) -> dict[int, int]:
    """The last line of each block, by the offset at which it starts."""
    ends, opened = {}, []
    for action in actions:
        first = action.words[0] if action.words else ""
        if not action.closed:
            outline.partial(f"the action at line {action.line} is never closed")
        if first in ("define", "block", "if", "range", "with"):
            opened.append(action)
        elif first == "end" and opened:
            ends[opened.pop().start] = action.line
    if opened:
        outline.partial(f"the `{opened[-1].words[0]}` at line {opened[-1].line} has no `end`")
    return ends


def _value_paths(words: list[str], dot: Path | None) -> Iterator[Path]:
    for position, word in enumerate(words):
        fields = _FIELDS.fullmatch(word)
        if not fields or (position and words[position - 1] == ")" and ".Values" not in word):
            continue
        path = tuple(filter(None, fields[2].split(".")))
        if "Values" in path:
            path = path[path.index("Values") + 1 :]
        elif dot is not None and not fields[1] and path:
            path = (*dot, *path)
        else:
            continue
        after = position + 1
        while position and words[position - 1] == "index" and after < len(words) and words[after].startswith('"'):
            path = (*path, words[after] if "." in words[after] else words[after].strip('"'))
            after += 1
        if path:
            yield path


def _use_value(outline: Outline, owner: int, path: Path, line: int) -> None:
    names = [("helm value", path), *(("helm open value", path[:size]) for size in range(min(len(path), 9) - 1, 0, -1))]
    keys = tuple(Key(space, ".".join(name), place) for place in _TEMPLATES for space, name in names)
    outline.link(Link(owner, "references", line, ".".join((".Values", *path)), keys))
