"""JavaScript that computes the name of what it uses: a member, as in `this["on" + kind]()`, or a file to load."""

import posixpath
import re
import sys
from bisect import bisect_left
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from itertools import islice

from extractors import expressions as ex
from extractors.facts import FILE, FUNCTION_KINDS, VARIABLE_KINDS
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import Text, is_constant, spell
from pipeline.frameworks.machinery.conventions import members_named
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.namespaces import exported_code, members_of
from pipeline.frameworks.machinery.object_literals import functions_of
from pipeline.resolve.program import Unit
from pipeline.resolve.rows import is_node
from pipeline.resolve.values import Instance, This

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


def computed_calls(scan: Scan) -> list[tuple[Site, Term, Term]]:
    """Each call of the form `owner[key]()`, with its owner and key. Use it through `scan.shared`."""
    found = []
    for unit in scan.code.units.values():
        written = unit.expressions
        if any(type(one) is ex.Call and one.line and type(written[one.callee]) is ex.Index for one in written):
            for site in scan.code.sites(unit):
                if type(callee := Term.at(site).callee().expression) is ex.Index:
                    found.append((site, Term(unit, callee.owner), Term(unit, callee.key)))
    return found


def link_computed_members(scan: Scan) -> None:
    """`owner[key]()` refers to each function of a class or an object literal that the key may name."""
    flow = scan.flow
    for site, owner, key in scan.shared(computed_calls):
        patterns = [_pattern(text) for text in flow.texts(key)] or ["*"]
        members = [(one.name, function) for one in members_of(flow, owner) for function in functions_of(flow, one)]
        if not members and isinstance(value := flow.value(owner), Instance | This) and value.cls.kind == "class":
            members = [(one.definition.name, one) for one in members_named(scan, value.cls, "(?!constructor$).*")]
        for name, member in members:
            is_code = member.kind in FUNCTION_KINDS and member is not site.enclosing and is_node(member)
            if is_code and any(fnmatchcase(name, pattern) for pattern in patterns):
                scan.findings.link(site, member, "references")


def link_registries(scan: Scan) -> None:
    """A top-level `Map`, `Set` or array runs the named functions that are put in it, also through a wrapper."""
    flow = scan.flow
    for site in scan.code.outside_calls(["set", "add", "push"]):
        call = Term.at(site)
        receiver, given = call.receiver(), call.argument(-1)
        if receiver is None or given is None or type(receiver.expression) is not ex.Name:
            continue
        table = flow.definition(receiver)
        if table and is_node(table) and table.kind in VARIABLE_KINDS and type(flow.value(receiver)) is Instance:
            for functions, at in flow.credited(site, partial(flow.functions, given), bool):
                for function in functions if not scan.code.is_test(at) else ():
                    if is_node(function):
                        scan.findings.runs(table, function, at)


def link_loaded_files(scan: Scan) -> None:
    """Code that loads files by a pattern, a folder or a URL refers to what they export."""
    for site, units in (*_imported(scan), *_globbed(scan), *_workers(scan)):
        for unit in (unit for unit in units if unit is not site.unit):
            if scan.code.is_test(site) or not scan.code.evaluator.program.is_test(unit.path):
                for symbol in (unit.symbols[FILE], *exported_code(scan.flow, unit)):
                    scan.findings.link(site, symbol, "references")


def _imported(scan: Scan) -> Iterator[tuple[Site, list[Unit]]]:
    """`import()` and `require` of a path that is partly known, or in a file that lists a folder."""
    loads: dict[Unit, Site] = {}
    for site in scan.code.outside_calls(["require", "import"]):
        call = Term.at(site)
        if call.receiver() or not (given := call.argument(0)):
            continue
        known = [text for text in scan.flow.texts(given) if text and text[0].path and spell(text).startswith(".")]
        patterns = [_pattern(text) for text in known if _pattern(text).strip("./*")]
        if not patterns:
            loads.setdefault(site.unit, site)
        for pattern in patterns:
            yield site, _matching(scan, site, [pattern, f"{pattern}.*", f"{pattern}/index.*"])
    for listing in scan.code.outside_calls(["readdirSync", "readdir"]) if loads else ():
        if listing.unit in loads and (folder := _own_folder(scan, Term.at(listing).argument(0))) is not None:
            yield loads[listing.unit], _matching(scan, listing, [f"{folder}/*", f"{folder}/*/index.*"])


def _own_folder(scan: Scan, term: Term | None, depth: int = 0) -> str | None:
    """A folder relative to the file's own, as `__dirname` and `path.join(__dirname, "plugins")` are."""
    if term is None or depth > BUDGET.wrappers:
        return None
    if (ex.name_of(term.expression) or "").strip("_").lower() == "dirname":
        return "."
    for origin in scan.flow.shallow_origins(term)[:1]:
        parts = origin.arguments() if origin.called_name() in ("join", "resolve") else []
        if type(template := origin.expression) is ex.Template:
            parts = [part for part in origin.parts(template.parts) if scan.flow.constants(part) != [""]]
        start = _own_folder(scan, parts[0], depth + 1) if parts else None
        steps = [scan.flow.constants(part) for part in parts[1:]]
        if start is not None and all(steps):
            return "/".join([start, *(step[0] for step in steps)])
    return None


def _globbed(scan: Scan) -> Iterator[tuple[Site, list[Unit]]]:
    """Vite's `import.meta.glob` and webpack's `require.context`, whose regular expression is not applied."""
    flow = scan.flow
    for site in scan.code.matching(r"import\.meta\.glob(Eager)?"):
        globs = [one for text in flow.listed_constants(Term.at(site).argument(0)) for one in _expanded(text)]
        left_out = set(_matching(scan, site, [glob[1:] for glob in globs if glob.startswith("!")]))
        yield site, [unit for unit in _matching(scan, site, globs) if unit not in left_out]
    for site in scan.code.matching(r"require\.context|import\.meta\.webpackContext"):
        call = Term.at(site)
        is_flat = (flag := call.argument(1)) is not None and flag.expression == ex.Literal("Boolean", "false")
        ending = "*" if is_flat else "**/*"
        yield site, _matching(scan, site, [f"{folder}/{ending}" for folder in flow.constants(call.argument(0))])


def _workers(scan: Scan) -> Iterator[tuple[Site, list[Unit]]]:
    """`new Worker(new URL("./work.ts", import.meta.url))`."""
    for site in scan.code.outside_calls(["Worker", "SharedWorker"]):
        for url in (url for given in Term.at(site).arguments()[:1] for url in scan.flow.shallow_origins(given)):
            if url.called_name() == "URL":
                yield site, _matching(scan, site, scan.flow.constants(url.argument(0)))


def _pattern(text: Text) -> str:
    """A glob for the strings that a text may be."""
    return spell(text) if is_constant(text) else "".join(piece.text if piece.path else "*" for piece in text)


def _expanded(glob: str) -> list[str]:
    """`a.js` and `a.ts` for `a.{js,ts}`."""
    globs = [glob]
    for one in islice(globs, BUDGET.paths):  # the list grows meanwhile
        if found := _ALTERNATIVES.search(one):
            globs += [one[: found.start()] + choice + one[found.end() :] for choice in found[1].split(",")]
    return [one for one in globs if "{" not in one]


def _sorted_paths(scan: Scan) -> list[str]:
    return sorted(path for path, unit in scan.code.units.items() if not unit.is_stub)


def _matching(scan: Scan, site: Site, globs: list[str]) -> list[Unit]:
    """The files that match globs which are relative to a site's file."""
    paths, found = scan.shared(_sorted_paths), list[str]()
    for glob in (glob for glob in globs if glob.startswith(".")):
        whole = posixpath.normpath(posixpath.join(posixpath.dirname(site.unit.path), glob))
        fixed, star, rest = whole.partition("*")
        for path in paths[bisect_left(paths, fixed) : bisect_left(paths, fixed + chr(sys.maxunicode))]:
            ending = path[len(fixed) :]
            is_deep_enough = "**" in whole or ending.count("/") == rest.count("/")
            if is_deep_enough and fnmatchcase(ending, (star + rest).replace("**/", "*")):
                found.append(path)
    return [scan.code.units[path] for path in dict.fromkeys(found)][: BUDGET.items]
