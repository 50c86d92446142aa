"""Rails's views: which action, mailer or view renders each, and the pages that they make."""

import posixpath
import re
from collections import defaultdict

from inflection import pluralize, singularize, underscore

from extractors import expressions as ex
from extractors.paths import nearest
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import is_constant, is_partly_known, spell
from pipeline.frameworks.machinery.classes import declared_members, lineage
from pipeline.frameworks.machinery.conventions import subclasses_of
from pipeline.frameworks.machinery.findings import Place
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.names import fits_parts
from pipeline.frameworks.machinery.server_pages import add_page
from pipeline.frameworks.rails.routes import Action, read_routes
from pipeline.resolve.program import Symbol

_VIEW = re.compile(r"(?:.*/)?app/views/([^.]+)\..*")
_OWNER = re.compile(r"(?:.*/)?app/(?:controllers/(.+)_controller|mailers/(.+))\.rb")
_HTML = re.compile(r"[^.]*(\.html(\+\w+)?)?\.erb")
_RENDERERS = ("render", "render_to_string", "partial!")


def link_views(scan: Scan) -> None:
    views = _Views(scan)
    if views.by_name:
        views.link()


def _folder(cls: Symbol) -> str:
    """Where the views of a controller or mailer are, under `app/views`."""
    own = underscore(cls.definition.name).removesuffix("_controller")
    folder = (found[1] or found[2]) if (found := _OWNER.fullmatch(cls.unit.path)) else ""
    return folder if folder.replace("_", "").endswith(own.replace("_", "")) else own


class _Views:
    def __init__(self, scan: Scan) -> None:
        self.scan, self.flow, self.code, self.findings = scan, scan.flow, scan.code, scan.findings
        self.by_name: dict[str, list[str]] = defaultdict(list)  # one name has a file for each format
        for path in scan.code.units:
            if view := _VIEW.fullmatch(path):
                self.by_name[view[1]].append(path)
        self._rendered: dict[Symbol, list[str]] = defaultdict(list)
        self._layouts = {site.enclosing.whole: Term.at(site) for site in scan.code.outside_calls(["layout"])}

    def link(self) -> None:
        for site in self.code.outside_calls(_RENDERERS):
            self._link_render(site)
        for mailer in subclasses_of(self.scan, r"ActionMailer\.Base"):
            for method in declared_members(mailer, "method"):
                if self._link_implicit(Action(mailer, method.definition.name), method):
                    self._render(Site.of(method), self._layout(mailer))
        actions = self.scan.shared(read_routes)
        for route, url in self.scan.routes.served("rails"):
            if (action := actions.get(route)) and route.handler:
                is_written = route.handler.kind == "method"
                implicit = self._link_implicit(action, route.handler if is_written else None)
                named = self._rendered.get(route.handler, []) if is_written else []
                shown = [path for path in (*implicit, *named) if _HTML.fullmatch(posixpath.basename(path))]
                whole = [path for path in shown if not posixpath.basename(path).startswith("_")]
                layout = self._layout(action.controller) if whole else []
                for path in (*layout, *(() if is_written else implicit)):
                    self.findings.runs(route.node(url), Place(path, 1).enclosing, route.site)
                add_page(self.scan, route, url, [*whole, *layout])

    def _link_implicit(self, action: Action, method: Symbol | None) -> list[str]:
        """An action renders the view of its name, unless it renders or redirects by itself."""
        found = self._find(action.name, self._folders(action.controller), action.controller.unit.path)
        if method:
            self._render(Site.of(method), found)
        return found

    def _folders(self, cls: Symbol) -> list[str]:
        return [_folder(one) for one in lineage(self.code, cls) if one.kind == "class"]

    def _layout(self, cls: Symbol) -> list[str]:
        for one in (one for one in lineage(self.code, cls) if one.kind == "class"):
            given = self._layouts[one].argument(0) if one in self._layouts else None
            if given and ex.is_literal(given.expression, "FalseClass"):
                return []
            for name in (*self.flow.constants(given), _folder(one)):
                if found := self._find(f"layouts/{name}", [], cls.unit.path):
                    return found
        return []

    def _find(self, name: str, folders: list[str], near: str) -> list[str]:
        """The files of a view. A name without a slash is looked for in each of the folders."""
        names = [name.lstrip("/")] if "/" in name else [f"{folder}/{name}" for folder in folders]
        found = next(filter(None, (self.by_name.get(one.partition(".")[0]) for one in names)), [])
        return nearest(found, near, lambda path: path.partition("app/views/")[0] + "app/views/")

    def _render(self, site: Site, paths: list[str]) -> None:
        for path in paths:
            self.findings.link(site, Place(path, 1).enclosing, "renders")

    def _link_render(self, site: Site) -> None:
        call, view, holder = Term.at(site), _VIEW.fullmatch(site.unit.path), site.enclosing
        cls = holder.parent if holder.kind == "method" and holder.parent else holder
        is_controller = bool(_OWNER.fullmatch(site.unit.path)) or "/controllers/" in site.unit.path
        folders = [posixpath.dirname(view[1]), "application"] if view else self._folders(cls)
        # For each way to name a view, whether it names a partial.
        options = {"0": not is_controller, "partial": True, "template": False, "action": False, "layout": bool(view)}
        for selector, is_partial in options.items():
            for term in self.flow.select(call, selector):
                within = ["layouts"] if selector == "layout" and not view else folders
                found = self._named(site, term, within, "_" * is_partial)
                self._render(site, found)
                self._rendered[holder] += found if selector != "layout" else []

    def _named(self, site: Site, given: Term, folders: list[str], mark: str) -> list[str]:
        """The views that a value names. If it is partly unknown, or is a record, its candidates go to `unresolved`."""
        found, candidates = [], []
        for text in self.flow.texts(given):
            folder, slash, last = spell(text).rpartition("/")
            name = f"{folder}{slash}{mark}{last}"
            if is_constant(text):
                found += self._find(name, folders, site.unit.path)
            elif is_partly_known(text):
                whole = name if slash or not folders else f"{folders[0]}/{name}"
                parts = re.split(r"\{[^{}]*\}", whole)
                candidates += [
                    path for known, paths in self.by_name.items() if fits_parts(known, parts) for path in paths
                ]
        record = singularize((ex.name_of(given.expression) or given.called_name()).lstrip("@"))
        if record and not found:
            candidates += self.by_name.get(f"{pluralize(record)}/_{record}", [])
        if candidates:
            self.findings.unresolved(site, "render", "renders", "ambiguous", [f"{path}::" for path in candidates])
        return found
