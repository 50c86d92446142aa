"""Links Vuex's `dispatch("cart/add")`, `commit`, `getters` and `mapActions` to the functions that they name."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import Role
from extractors.languages.typescript.layout import TypeScriptLayout
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.components import entries, function_of
from pipeline.frameworks.machinery.exports import exported
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.pages import package_folder
from pipeline.resolve.program import Module, Symbol, Unit
from pipeline.resolve.rows import is_node
from pipeline.resolve.values import own_symbol

_SECTIONS = {"dispatch": "actions", "commit": "mutations"}
_MAPPERS = {"mapActions": "actions", "mapMutations": "mutations", "mapGetters": "getters"}

StoreModule = Term | Unit  # an object, or a file that exports the parts of one


def link_stores(scan: Scan) -> None:
    stores = _Stores(scan)
    if stores.functions:
        stores.link_uses()


class _Stores:
    def __init__(self, scan: Scan) -> None:
        self._scan, self._flow, self._code = scan, scan.flow, scan.code
        self.functions: dict[tuple[str, str, str], list[Symbol]] = defaultdict(list)  # by package, section and name
        self._namespaces: dict[Symbol, str] = {}  # of each function
        self._seen: set[tuple[StoreModule, str]] = set()
        for site in self._code.matching(r"vuex\.(?:Store|createStore)|vuex(?:\.\w+)?\.registerModule"):
            call, package = Term.at(site), package_folder(self._code, site.unit.path)
            if self._code.is_test(site) or not (given := call.arguments()):
                continue
            for name in self._flow.constants(given[0]) if call.method_name() == "registerModule" else ():
                self._add_modules(package, given[1:2], "", name)
            self._add(package, given[0], "")
            if not any(any(entries(self._flow, table)) for table in self._part(given[0], "modules")):
                self._add_folder(posixpath.join(posixpath.dirname(site.unit.path), "modules"), only_marked=True)
        layout = self._flow.evaluator.program.layout
        for source in layout.nuxt_sources.values() if isinstance(layout, TypeScriptLayout) else ():
            self._add_folder(posixpath.join(source, "store"), only_marked=False)

    # Reading the stores

    def _add_folder(self, folder: str, *, only_marked: bool) -> None:
        """Adds the modules that are named by their files, as Nuxt 2 and `require.context` name them."""
        for path, unit in self._code.units.items():
            if path.startswith(f"{folder}/"):
                name = re.sub(r"(^|/)index$", "", posixpath.splitext(path[len(folder) + 1 :])[0])
                is_namespaced = name and (not only_marked or self._is_namespaced(unit))
                self._add(package_folder(self._code, path), unit, f"{name}/" if is_namespaced else "")

    def _add(self, package: str, module: StoreModule, namespace: str) -> None:
        if (module, namespace) in self._seen or len(self._seen) > BUDGET.declarations:
            return
        self._seen.add((module, namespace))
        for section in _MAPPERS.values():
            for member in (one for table in self._part(module, section) for one in self._members(table)):
                if is_node(function := function_of(self._flow, member)) and function not in self._namespaces:
                    self._namespaces[function] = namespace
                    self._scan.findings.entry_point(function, "store")
                    for name in self._names(member):
                        self.functions[package, section, namespace + name].append(function)
        for member in (one for table in self._part(module, "modules") for one in entries(self._flow, table)):
            if namespace.count("/") < BUDGET.nesting:
                self._add_modules(package, values_of(member), namespace, next(self._names(member), ""))

    def _add_modules(self, package: str, modules: list[Term], namespace: str, name: str) -> None:
        for module in (self._file(term) or term for term in modules):
            self._add(package, module, f"{namespace}{name}/" if self._is_namespaced(module) else namespace)

    def _is_namespaced(self, module: StoreModule) -> bool:
        flags = (origin for term in self._part(module, "namespaced") for origin in self._flow.origins(term))
        return any(ex.text_of(flag.expression) == "true" for flag in flags)

    def _file(self, term: Term) -> Unit | None:
        """The file that a value stands for, as after `import * as cart`."""
        denoted = self._flow.evaluator.denote(term.unit, term.id)
        return self._code.units.get(denoted.key) if type(denoted) is Module else None

    def _part(self, module: StoreModule, name: str) -> list[Term]:
        if isinstance(module, Term):
            return [
                value for one in entries(self._flow, module) if one.definition.name == name for value in values_of(one)
            ]
        defaults = (Term(module, one.value) for one in module.facts.bindings if one.exported and one.name == "default")
        own = [value for symbol in exported(self._flow, module, name) for value in values_of(symbol)]
        return own or [value for default in defaults for value in self._part(default, name)]

    def _members(self, table: Term) -> Iterator[Symbol]:
        file = self._file(table)
        return exported(self._flow, file, *file.module.names) if file else entries(self._flow, table)

    def _names(self, member: Symbol) -> Iterator[str]:
        """A member's name. That of `[types.ADD]` is the constant's value."""
        name, evaluator = member.definition.name, self._flow.evaluator
        if not name.startswith("["):
            yield name
            return
        first, *rest = name[1:-1].split(".")
        denoted = evaluator.scopes.lookup(member.unit.symbols[0], first, Space.VALUE)
        for step in rest:
            denoted = evaluator.members.of(evaluator.read(denoted), step, Space.VALUE, member.unit)
        if constant := own_symbol(denoted):
            yield from (text for value in values_of(constant) for text in self._flow.constants(value))

    # Linking their uses

    def link_uses(self) -> None:
        code, flow = self._code, self._flow
        for site in code.outside_calls(_SECTIONS):
            call = Term.at(site)
            if section := _SECTIONS.get(call.called_name()):
                is_root = flow.field(call.argument(2), "root") or flow.calls(call, r"(?:vuex|\$store)\..*")
                namespace = "" if is_root else self._namespace_at(site)
                for given in flow.field(call.argument(0), "type") or call.arguments()[:1]:
                    for name in flow.constants(given):
                        self._link(site, section, namespace + name, "calls")
        for site in code.outside_calls(_MAPPERS):
            if section := _MAPPERS.get(Term.at(site).called_name()):
                self._link_mapped(site, section)
        getters = {name.rpartition("/")[2] for _, section, name in self.functions if section == "getters"}
        for site in code.named(sorted(getters), Role.READ):
            if (
                type(read := site.expression) is ex.Member
                and ex.name_of(site.unit.expressions[read.owner]) == "getters"
            ):
                self._link(site, "getters", self._namespace_at(site) + read.name, "references")

    def _namespace_at(self, site: Site) -> str:
        around: Symbol | None = site.enclosing
        while around and around not in self._namespaces:
            around = around.parent
        return self._namespaces[around] if around else ""

    def _link_mapped(self, site: Site, section: str) -> None:
        """Links `mapActions("cart", ["add"])`, and the file's calls of `this.add()`."""
        flow, given = self._flow, Term.at(site).arguments()
        prefix = "".join(f"{name.rstrip('/')}/" for name in flow.constants(given[0])[:1]) if len(given) > 1 else ""
        members = [member for table in given[-1:] for member in entries(flow, table)]
        mapped = {one.definition.name: name for one in members for name in flow.listed_constants(*values_of(one))}
        mapped = mapped or {name: name for name in flow.listed_constants(*given[-1:])}
        for name in mapped.values():
            self._link(site, section, prefix + name, "references")
        for use in self._code.sites(site.unit):
            call = Term.at(use)
            on_self = (receiver := call.receiver()) is None or type(receiver.expression) is ex.This
            if on_self and (name := mapped.get(call.called_name(), "")) and not flow.own_callees(call):
                self._link(use, section, prefix + name, "calls")

    def _link(self, site: Site, section: str, name: str, edge_type: str) -> None:
        """Vuex runs every function of that name."""
        for function in self.functions.get((package_folder(self._code, site.unit.path), section, name), ()):
            self._scan.findings.link(site, function, edge_type)
