"""Reads the package and scripts of a `package.json`, and links them to dependencies and entry points."""

import re

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.data import Item, documents
from extractors.infra.outline import Outline
from extractors.infra.scripts import Scripts
from extractors.infra.shell import Command
from extractors.registry import Extractor
from extractors.source import Source

_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_ENTRY_POINTS = ("main", "module", "browser", "source", "types", "typings", "bin", "exports")
_ALIAS = re.compile(r"(?:npm|workspace):(@?[a-z][^@]*)(?:@.*)?")


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    """Read the file. `facts.format` stays unset, since the TypeScript layout finds its manifests by language."""
    if facts.status == "failed" or not source.text.strip():
        return
    root, outline = next(iter(documents(source)), Item()), Outline(source, facts)
    package, name = FILE, root["name"].text
    if name:
        keys = [Key("npm.package", name), Key("npm.package", "", ".")]
        package = outline.define("package", name, root.line, root.end_line, doc=root["description"].text, keys=keys)
    for section in _DEPENDENCIES:
        for dependency, line, version in root[section].entries():
            outline.link(_dependency(package, dependency, line, version.text))
    entries = Scripts(outline, package, source.deadline)
    for entry in (item for field in _ENTRY_POINTS for item in root[field].walk() if item.text):
        paths = (entry.text + ending for ending in ("", ".js", "/index.js"))
        entries.files("references", Command([], entry.line, "."), *paths)
    for script, line, text in root["scripts"].entries():
        keys = [Key("npm.script", script, "."), Key("npm.script", f"{name} {script}")]
        owner = outline.define("script", f"scripts.{script}", line, line, name=script, parent=package, keys=keys)
        Scripts(outline, owner, source.deadline).read(text.text.replace("\n", ";"), line, ".")
        for hook in (f"pre{script}", f"post{script}"):
            if hook in root["scripts"]:
                outline.link(Link(owner, "calls", line, hook, (Key("npm.script", hook, "."),)))


def _dependency(package: int, name: str, line: int, version: str) -> Link:
    """The link for a dependency. `layouts/npm.py` decides whether it leads to a package of the repository."""
    published = alias[1] if (alias := _ALIAS.fullmatch(version)) else name
    keys = (Key("npm.dependency", name),)
    return Link(package, "depends_on", line, published, keys, otherwise=("dependency", published))
