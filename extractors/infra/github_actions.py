"""Reads a GitHub workflow's jobs or an `action.yml`, and links them to what they use and run."""

import re
from dataclasses import replace

from extractors.facts import Facts, Key, Link
from extractors.infra.data import Item, documents
from extractors.infra.outline import Outline
from extractors.infra.scripts import Scripts
from extractors.infra.shell import Command, inside
from extractors.registry import Extractor
from extractors.source import Source
from extractors.text import MalformedError

_EXPRESSION = re.compile(r"\$\{\{.{0,1000}?\}\}")
_WORKSPACE = re.compile(r"\$\{\{ *github\.workspace *\}\}/?")
_ROOT_FROM_WORKFLOW = "../.."


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    root = next(iter(documents(source)), Item())
    if root["jobs"].fields:
        _workflow(root, source, Outline(source, facts))
    elif "using" in root["runs"]:
        _action(root, source, Outline(source, facts))
    elif "on" in root and "jobs" in root:
        raise MalformedError(f"`jobs` is not a mapping of jobs at line {root.key_lines['jobs']}")
    else:
        return
    facts.format = "github_actions"


def _workflow(root: Item, source: Source, outline: Outline) -> None:
    name, triggers = root["name"].text or source.name, root["on"]
    workflow = outline.define(
        "workflow",
        f"{name}[workflow]" if name in root["jobs"] else name,
        root.line,
        root.end_line,
        name=name,
        signature="on: " + ", ".join(triggers.fields or [event.text for event in triggers.one_or_many()]),
        keys=[Key("github.uses", "", Key.THIS_FILE), Key("github.workflow", name, ".")],
    )
    Scripts(outline, workflow, source.deadline).variables(root["env"])
    for before in triggers["workflow_run"]["workflows"].one_or_many():
        outline.link(
            Link(workflow, "depends_on", before.line, before.text, (Key("github.workflow", before.text, "."),))
        )
    for name, line, job in root["jobs"].entries():
        keys = [Key("github.job", name, Key.THIS_FILE)]
        owner = outline.define("job", name, line, job.end_line, parent=workflow, doc=job["name"].text, keys=keys)
        folder = job["defaults"]["run"]["working-directory"] or root["defaults"]["run"]["working-directory"]
        _job(job, folder, Scripts(outline, owner, source.deadline))


def _job(job: Item, folder: Item, scripts: Scripts) -> None:
    for needed in job["needs"].one_or_many():
        key = Key("github.job", needed.text, Key.THIS_FILE)
        scripts.outline.link(Link(scripts.owner, "depends_on", needed.line, needed.text, (key,)))
    for container in (job["container"], *job["services"].fields.values()):
        scripts.image(container["image"] or container)
    scripts.variables(job["env"])
    scripts.variables(job["container"]["env"])
    environment = job["environment"]["name"] or job["environment"]
    if environment.text and "$" not in environment.text:
        scripts.link_shared("deploys", environment.line, "environment", environment.text)
    _uses(job, _ROOT_FROM_WORKFLOW, scripts)
    _steps(job["steps"], _ROOT_FROM_WORKFLOW, folder, scripts)


def _action(root: Item, source: Source, outline: Outline) -> None:
    name, runs = root["name"].text or source.name, root["runs"]
    keys = [Key("github.uses", "", ".")]
    action = outline.define("action", name, root.line, root.end_line, doc=root["description"].text, keys=keys)
    scripts = Scripts(outline, action, source.deadline)
    scripts.variables(runs["env"])
    for entry in filter(None, (runs["pre"], runs["main"], runs["post"], runs["image"])):
        if entry.text.startswith("docker://"):
            scripts.image(replace(entry, text=entry.text.removeprefix("docker://")))
        else:
            scripts.files("references", Command([], entry.line, "."), entry.text)
    _steps(runs["steps"], "/", Item(), scripts)


def _steps(steps: Item, root: str, default_folder: Item, scripts: Scripts) -> None:
    for step in steps.items:
        scripts.variables(step["env"])
        _uses(step, root, scripts)
        if step["run"].text and not step["shell"].text.startswith(("python", "node")):
            folder = inside(root, _WORKSPACE.sub("./", (step["working-directory"] or default_folder).text))
            scripts.read_items([replace(step["run"], text=_EXPRESSION.sub("${_}", step["run"].text))], folder)


def _uses(step: Item, root: str, scripts: Scripts) -> None:
    uses, inputs = step["uses"], step["with"]
    name = uses.text.partition("@")[0]
    if name.startswith("docker://"):
        scripts.image(replace(uses, text=name.removeprefix("docker://")))
    elif name.startswith("."):
        keys = (Key("github.uses", "", f"{root}/{name}".replace("//", "/")),)
        scripts.outline.link(Link(scripts.owner, "depends_on", uses.line, name, keys))
    elif name:
        scripts.link_shared("depends_on", uses.line, "dependency", name)
    if name == "docker/build-push-action":
        path = inputs["file"].text or f"{inputs['context'].text or '.'}/Dockerfile"
        scripts.files("depends_on", Command([], uses.line, root), path)
        if inputs["push"].text.lower() not in ("", "false"):
            scripts.files("deployed_by", Command([], uses.line, root), path)
