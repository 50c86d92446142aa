"""Files that are loaded by a computed path, a pattern, a folder or a worker's URL."""

import posixpath
import re
import sys
from bisect import bisect_left
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice

from extractors import expressions as ex
from extractors.facts import FILE
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import spell
from pipeline.frameworks.machinery.exports import exported_code
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.names import glob_of
from pipeline.resolve.program import Unit

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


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
        patterns = [glob_of(text) for text in known if glob_of(text).strip("./*")]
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
