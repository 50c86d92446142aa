"""Reads the stages and jobs of a GitLab pipeline or included file, and links them to what they need and run."""

import posixpath
import re
from collections.abc import Iterator

from extractors.facts import FILE, Facts, Key, Link
from extractors.infra.data import Item, documents
from extractors.infra.outline import Outline
from extractors.infra.scripts import Scripts
from extractors.masking.shapes import without_secrets
from extractors.registry import Extractor
from extractors.source import Source
from extractors.text import MalformedError

_MARK = re.compile(r"^(?: +(?:script|extends|trigger|local):|\.[\w-]+:|stages:| *- local:)", re.MULTILINE)
_GLOBAL = re.compile(r"stages|include|variables|default|workflow|spec|image|services|cache|(?:before|after)_script")
_JOB_KEYWORD = re.compile(
    r"(?:before_|after_)?script|allow_failure|artifacts|cache|coverage|dast_configuration|dependencies|environment"
    r"|except|extends|hooks|id_tokens|identity|image|inherit|interruptible|manual_confirmation|needs|only|pages"
    r"|parallel|release|resource_group|retry|rules|run|secrets|services|stage|start_in|tags|timeout|trigger"
    r"|variables|when"
)


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    is_named = "gitlab-ci" in source.name.lower()
    if not is_named and (facts.definitions or not _MARK.search(source.text)):
        return
    try:
        root = [Item(), *documents(source)][-1]  # a component's `spec` comes first
    except MalformedError:
        if is_named:
            raise
        return
    if root.fields and (is_named or _is_fragment(root)):
        facts.format = "gitlab_ci"
        _Pipeline(root, source, Outline(source, facts)).read()


def _jobs(root: Item) -> Iterator[tuple[str, int, Item]]:
    return (entry for entry in root.entries() if entry[2].fields and not _GLOBAL.fullmatch(entry[0]))


def _is_fragment(root: Item) -> bool:
    """Whether a file looks like part of a pipeline. An included file may have any name, so all its keys must fit."""
    has_pipeline_key = any("local" in include for include in root["include"].one_or_many())
    for name, value in root.fields.items():
        is_job = bool(value.fields) and all(map(_JOB_KEYWORD.fullmatch, value.fields))
        if not (is_job or name.startswith(".") or _GLOBAL.fullmatch(name)):
            return False
        has_pipeline_key |= is_job and (
            name.startswith(".") or any(key in value for key in ("script", "extends", "trigger"))
        )
    return has_pipeline_key


def _script_lines(item: Item) -> Iterator[Item]:
    if item.text:
        yield item
    elif item.tag != "!reference":
        for inner in item.items:
            yield from _script_lines(inner)


class _Pipeline:
    def __init__(self, root: Item, source: Source, outline: Outline) -> None:
        self.root, self.source, self.outline = root, source, outline

    def read(self) -> None:
        self._include(FILE, self.root["include"])
        for defaults in (self.root, self.root["default"]):
            self._settings(FILE, defaults)
        self._stages()
        for name, line, job in _jobs(self.root):
            kind = "job_template" if name.startswith(".") else "job"
            self._job(self.outline.define(kind, name, line, job.end_line, keys=_offered("gitlab.job", name)), job)

    def _stages(self) -> None:
        previous = None
        for name, line in {stage.text: stage.line for stage in _script_lines(self.root["stages"])}.items():
            keys = _offered("gitlab.stage", name)
            stage = self.outline.define("stage", f"stages.{name}", line, line, name=name, keys=keys)
            if previous:
                self.outline.link(Link(stage, "depends_on", line, name, (previous,)))
            previous = keys[0]

    def _job(self, owner: int, job: Item) -> None:
        self._settings(owner, job)
        self._include(owner, job["trigger"]["include"])
        if (project := job["trigger"]["project"] or job["trigger"]).text:
            self._link_external(owner, "depends_on", project)
        for base in job["extends"].one_or_many():
            self._link_by_name(owner, "extends", "gitlab.job", base)
        for need in (*job["needs"].one_or_many(), *job["dependencies"].items):
            if "project" in need:
                self._link_external(owner, "depends_on", need["project"])
            elif "pipeline" not in need and job["needs"].tag != "!reference":
                self._link_by_name(
                    owner, "depends_on", "gitlab.job", need["job"] or need, need["optional"].text == "true"
                )
        stage = job["stage"]
        self._link_by_name(
            owner, "member_of", "gitlab.stage", stage, stage.text in (".pre", "build", "test", "deploy", ".post")
        )
        for item in job.walk():
            if item.tag == "!reference" and item.items:
                self._link_by_name(
                    owner, "references", "gitlab.job", item.items[0], not item.items[0].text.startswith(".")
                )

    def _settings(self, owner: int, job: Item) -> None:
        scripts = Scripts(self.outline, owner, self.source.deadline)
        scripts.variables(job["variables"])
        for image in (job["image"], *job["services"].items):
            scripts.image(image["name"] or image)
        scripts.read_items([*_script_lines(job["before_script"]), *_script_lines(job["script"])], "/")
        scripts.read_items(_script_lines(job["after_script"]), "/")
        environment = job["environment"]["name"] or job["environment"]
        if environment.text and "$" not in environment.text and job["environment"]["action"].text in ("", "start"):
            scripts.link_shared("deploys", environment.line, "environment", environment.text)

    def _include(self, owner: int, includes: Item) -> None:
        for include in includes.one_or_many():
            outside = include["project"] or include["template"] or include["component"] or include["remote"]
            local = include["local"] or include
            if outside or "://" in local.text:
                self._link_external(owner, "imports", outside or local)
            elif local.text:
                place = "/" + local.text.lstrip("/")
                key = Key("gitlab.files", posixpath.normpath(place)[1:]) if "*" in place else Key("file", "", place)
                merges = owner == FILE  # a job's `trigger` starts a pipeline with names of its own
                self.outline.link(Link(owner, "imports", local.line, local.text, (key,), many=True, merges=merges))

    def _link_external(self, owner: int, edge_type: str, written: Item) -> None:
        name = without_secrets(written.text).partition("@")[0]
        self.outline.link(Link(owner, edge_type, written.line, name, otherwise=("dependency", name)))

    def _link_by_name(self, owner: int, edge_type: str, space: str, name: Item, optional: bool = False) -> None:
        if name.text:
            keys = (Key(space, name.text, Key.THIS_FILE),)
            self.outline.link(Link(owner, edge_type, name.line, name.text, keys, optional=optional))


def _offered(space: str, name: str) -> list[Key]:
    return [Key(space, name, Key.THIS_FILE)]
