"""Reads a Compose file's services, networks, volumes, configs and secrets, and links them within their project."""

import posixpath
import re

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.containers import host_digest, hosts, set_variable, use_image, with_defaults
from extractors.infra.data import Item
from extractors.infra.go_templates import template_documents
from extractors.infra.outline import Outline
from extractors.registry import Extractor
from extractors.source import Source

_NAME = re.compile(r"(?:docker-|podman-)?compose(?:[._-].*)?\.ya?ml", re.IGNORECASE)
_SERVICES = re.compile(r"^services:", re.MULTILINE)
_RUNS = re.compile(r"[ {](?:image|build):")
_SECTIONS = {"networks": "connects_to", "volumes": "depends_on", "configs": "configures", "secrets": "configures"}


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    by_name = _NAME.fullmatch(source.name)
    if facts.format or not (by_name or (_SERVICES.search(source.text) and _RUNS.search(source.text))):
        return
    for document in template_documents(source)[:1]:
        services = document["services"]
        runs = any(service["image"].text or service["build"] for service in services.fields.values())
        if not (runs or (by_name and (services.fields or any(document[key] for key in ("include", *_SECTIONS))))):
            return
        facts.format = extractor.name
        outline = Outline(source, facts)
        for section in _SECTIONS:
            for name, line, item in document[section].entries():
                kind, keys = f"compose_{section[:-1]}", [Key(f"compose {section}", name, ".")]
                outline.define(kind, f"{section}.{name}", line, item.end_line, name=name, keys=keys)
        for name, line, service in services.entries():
            _service(outline, name, line, service)
        entries = [(included["path"] or included).one_or_many() for included in document["include"].items]
        facts.manifest = [list(filter(None, (_local(path.text) for path in entry))) for entry in entries]
        for path in (path for entry in entries for path in entry):
            _file(outline, FILE, "imports", path.text, path.line)


def _service(outline: Outline, name: str, line: int, service: Item) -> None:
    ports = [port.text or port["target"].text for port in service["ports"].items]
    aliases = [alias.text for network in service["networks"].fields.values() for alias in network["aliases"].items]
    known_as = filter(None, (name, service["container_name"].text, service["hostname"].text, *aliases))
    keys = [Key("compose services", name, "."), Key("compose service of file", name, Key.THIS_FILE)]
    keys += [Key("compose host", host_digest(host), ".") for host in known_as]
    signature = with_defaults(f"ports {', '.join(ports)}") if ports else ""
    index = outline.define("compose_service", name, line, service.end_line, signature=signature, keys=keys)
    _link_dependencies(outline, index, service)
    _link_image_and_base(outline, index, service)
    variables = [(key, at, value.text) for key, at, value in service["environment"].entries()]
    for item in service["environment"].items:
        variable, _, text = item.text.partition("=")
        variables.append((variable, item.line, text))
    for variable, at, text in variables:
        set_variable(outline, index, variable, at)
        for host in hosts(variable, text):
            key = Key("compose host", host_digest(host), ".")
            outline.link(Link(index, "connects_to", at, variable, (key,), optional=True))


def _names(item: Item) -> list[tuple[str, int]]:
    """The names and lines in a mapping, a list of `name:more`, or a list of mappings with a `source`."""
    listed = [((one["source"] or one).text.partition(":")[0], one.line) for one in item.items]
    return [*listed, *item.key_lines.items()]


def _link_dependencies(outline: Outline, index: int, service: Item) -> None:
    fields = {"depends_on": "depends_on", "volumes_from": "depends_on", "links": "connects_to"} | _SECTIONS
    for field, edge_type in fields.items():
        space = f"compose {field if field in _SECTIONS else 'services'}"
        for name, line in _names(service[field]):
            if re.fullmatch(r"\w[\w.-]*", name):  # not a path on the host, and not computed
                link = Link(index, edge_type, line, name, (Key(space, name, "."),), backwards=edge_type == "configures")
                link.optional = (field, name) in (("networks", "default"), ("volumes_from", "container"))
                outline.link(link)
    mode = service["network_mode"]
    if (name := mode.text.removeprefix("service:")) != mode.text:
        outline.link(Link(index, "connects_to", mode.line, name, (Key("compose services", name, "."),)))


def _link_image_and_base(outline: Outline, index: int, service: Item) -> None:
    build, image, extends = service["build"], service["image"], service["extends"]
    # Beside `build`, `image` names what is built.
    use_image(outline, index, image.text, image.line, "references" if build else "depends_on")
    if build and "dockerfile_inline" not in build:
        path = posixpath.join(build.text or build["context"].text, build["dockerfile"].text or "Dockerfile")
        _file(outline, index, "depends_on", path, build.line)
    if base := extends["service"].text or extends.text:
        key = Key("compose service of file", base, with_defaults(extends["file"].text) or Key.THIS_FILE)
        outline.link(Link(index, "extends", extends.line, base, (key,)))


def _file(outline: Outline, owner: int, edge_type: str, path: str, line: int) -> None:
    if path := _local(path):
        outline.link(Link(owner, edge_type, line, path, (Key("file", "", path),)))


def _local(written: str) -> str:
    """A relative path. It is empty if absolute or computed, or if it is a URL, which may hold a token."""
    path = with_defaults(written)
    return "" if re.search(r"^/|[:$]", path) else path
