"""Reads the pages in Nuxt's `pages` folder, with their parents, layouts and middleware."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extractors import expressions as ex
from extractors.paths import folders_above
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.components import top_of
from pipeline.frameworks.machinery.exports import exported
from pipeline.frameworks.machinery.file_routes import bracket_paths, with_optional_rest
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.pages import Page
from pipeline.frameworks.machinery.path_syntax import PathSyntax
from pipeline.frameworks.vue.components import options_in
from pipeline.resolve.program import Symbol, Unit

SYNTAX = PathSyntax("nuxt", bracket_paths, drops_last_slash=True)


class Application(NamedTuple):
    root: str
    files: dict[str, Unit]  # by path from the root and from the source folder, without the suffix
    is_version_2: bool


def without_groups(path: str) -> str:
    return "/" + "/".join(step for step in path.split("/") if step and not step.startswith("("))


def add_pages(scan: Scan, application: Application) -> None:
    files = application.files
    everywhere = [name for name in files if re.fullmatch(r"middleware/[^/]+\.global", name)]
    for name, unit in files.items():
        if not name.startswith("pages/") or not _content(scan, unit) or f"{name}/index" in files:
            continue
        own = [unit, *(files[folder] for folder in folders_above(name) if "/" in folder and folder in files)]
        layouts = next(filter(None, (_setting(scan, one, "layout") for one in reversed(own))), ["default"])
        shown = [*own, *(files[key] for key in (*(f"layouts/{one}" for one in layouts), "app") if key in files)]
        middleware = [*everywhere, *(f"middleware/{key}" for one in shown for key in _setting(scan, one, "middleware"))]
        path = without_groups(re.sub(r"(/index)?(\.client|\.server)?$", "", name.removeprefix("pages"), count=1))
        path = _from_version_2(path) if application.is_version_2 else path
        page = Page(
            SYNTAX,
            with_optional_rest(path),
            top_of(unit),
            [symbol for one in shown for symbol in _content(scan, one)],
            name=next(iter(_setting(scan, unit, "name", in_options=False)), "") or _route_name(path),
            runs=[symbol for key in middleware for symbol in exported(scan.flow, files.get(key), "default")],
        )
        scan.pages.add([page])


def _from_version_2(path: str) -> str:
    """`_id` is a parameter, and `_` takes any path."""
    return re.sub(r"(?<=/)_(\w*)", lambda found: f"[{found[1] or '...pathMatch'}]", path)


def _route_name(path: str) -> str:
    return "-".join(re.sub(r"[\[\].]", "", step) for step in path.split("/") if step) or "index"


def _content(scan: Scan, unit: Unit) -> list[Symbol]:
    return [unit.symbols[0]] if unit.path.endswith(".vue") else list(exported(scan.flow, unit, "default"))


def _setting(scan: Scan, unit: Unit, key: str, *, in_options: bool = True) -> list[str]:
    """The strings that `definePageMeta`, or in Nuxt 2 a component's options, give for a key. `false` is one too."""
    terms = list(_settings(scan, unit, key, in_options=in_options))
    return scan.flow.listed_constants(*terms) or ["false" for term in terms if ex.text_of(term.expression) == "false"]


def _settings(scan: Scan, unit: Unit, key: str, *, in_options: bool) -> Iterator[Term]:
    for site in scan.shared(_page_metas).get(unit, ()):
        yield from scan.flow.field(site.argument(0), key)
    for options in options_in(unit) if in_options else ():
        members = (options.names or {}).get(key, ())
        yield from (value for member in members if type(member) is Symbol for value in values_of(member))


def _page_metas(scan: Scan) -> dict[Unit, list[Term]]:
    return {site.unit: [Term.at(site)] for site in scan.code.named(["definePageMeta"])}
