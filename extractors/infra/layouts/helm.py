"""Follows values and named templates between a Helm chart, its subcharts and the charts that use it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from extractors.facts import Facts, Link
from extractors.infra.layouts.settled import Settled, Target
from extractors.paths import folders_above, joined, nearest
from extractors.traversal import levels, reachable

Path = tuple[str, ...]

_STEP = re.compile(r'"[^"]*"|[^.]+')
_GLOBAL = ("global",)
_MAX_NAMES = 100  # the paths that one value may have in a parent chart; each level of aliases can double them


@dataclass(eq=False)
class _Chart:
    name: str = ""
    values: dict[Path, Target] = field(default_factory=dict)
    leaves: dict[Path, Target] = field(default_factory=dict)  # a user may put anything below a value such as `{}`
    templates: dict[str, list[Target]] = field(default_factory=lambda: defaultdict(list))
    subcharts: list[tuple[str, "_Chart"]] = field(default_factory=list)  # each with the key of its values
    parents: list[tuple[str, "_Chart"]] = field(default_factory=list)
    imported: list[tuple[Path, "_Chart", Path]] = field(default_factory=list)  # a path here, and one in a subchart

    def below(self) -> list["_Chart"]:
        return [chart for _, chart in self.subcharts]

    def above(self) -> list["_Chart"]:
        return [chart for _, chart in self.parents]


def settle(outlines: Mapping[str, Facts]) -> Settled:
    files = {path: facts for path, facts in outlines.items() if facts.format == "helm"}
    charts = _charts(files)
    homes = {path: next((above for above in folders_above(path) if above in charts), None) for path in files}
    owned = {path: home for path, home in homes.items() if home is not None and _is_part(home, path)}
    for path, home in owned.items():
        for offer in files[path].offers:
            if offer.key.space == "helm template":
                charts[home].templates[offer.key.name].append((path, offer.definition))
            elif offer.key.space in ("helm value", "helm open value"):
                table = charts[home].values if offer.key.space == "helm value" else charts[home].leaves
                table[_path(offer.key.name)] = path, offer.definition
    settled: Settled = {}
    for path, home in owned.items():
        for index, link in enumerate(files[path].links):
            if link.keys and link.keys[0].space == "helm template":
                settled[path, index] = _templates(charts[home], link.name, path)
            elif link.keys and link.keys[0].space == "helm value":
                link.many = True  # each chart that uses this one gives it values
                settled[path, index] = _values(charts[home], link, path)
    return settled


def _is_part(home: str, path: str) -> bool:
    return posixpath.dirname(path) == home or path.startswith(f"{joined(home, 'templates')}/")


def _path(symbol: str) -> Path:
    return tuple(_STEP.findall(symbol))


def _charts(files: Mapping[str, Facts]) -> dict[str, _Chart]:
    manifests = [(posixpath.dirname(path), facts.manifest) for path, facts in files.items() if facts.manifest]
    charts = {folder: _Chart(manifest["name"]) for folder, manifest in manifests if manifest["name"]}
    vendored: dict[str, dict[str, _Chart]] = defaultdict(dict)  # by the parent's folder, and then by name
    for folder, chart in charts.items():
        if posixpath.basename(around := posixpath.dirname(folder)) == "charts":
            vendored[posixpath.dirname(around)][chart.name] = chart
    for folder, manifest in manifests:
        for name, alias, place, imports in manifest["dependencies"] if folder in charts else ():
            if subchart := (place and charts.get(joined(folder, place))) or vendored[folder].get(name):
                charts[folder].subcharts.append((alias or name, subchart))
                charts[folder].imported += [(_path(here), subchart, _path(there)) for there, here in imports]
    for folder, chart in charts.items():
        listed = chart.below()
        chart.subcharts += [(name, other) for name, other in vendored[folder].items() if other not in listed]
        for key, subchart in chart.subcharts:
            subchart.parents.append((key, chart))
    return charts


def _templates(chart: _Chart, name: str, path: str) -> list[Target]:
    """Find a named template. They are shared by all the charts of a release, and by no others."""

    def groups() -> Iterator[list[_Chart]]:
        yield from levels([chart], _Chart.below)
        yield from levels(reachable([chart], _Chart.above), _Chart.below)

    found = ([target for one in group for target in one.templates.get(name, ())] for group in groups())
    return nearest(next(filter(None, found), []), path, lambda target: target[0])


def _values(chart: _Chart, link: Link, file: str) -> list[Target]:
    path = _path(link.name.removeprefix(".Values."))
    if link.edge_type == "configures":
        own = chart.values.get(path)
        return [own] if own and own[0] != file else _overridden(chart, path)
    defaults = [chart.values[path]] if path in chart.values else []
    if path[:1] == _GLOBAL:  # a global value passes down from a parent, and never up
        return [*defaults, *_set_by_parents(chart, path)] or _leaf(chart, path, 1)
    return defaults or _overridden(chart, path) or _set_by_parents(chart, path) or _leaf(chart, path, 1)


def _overridden(chart: _Chart, path: Path) -> list[Target]:
    """The subcharts' defaults that a chart's value overrides."""

    def inward(place: tuple[_Chart, Path]) -> Iterator[tuple[_Chart, Path]]:
        one, steps = place
        if steps[:1] == _GLOBAL:
            yield from ((subchart, steps) for subchart in one.below())
        elif one is chart or steps not in one.values:
            yield from ((subchart, steps[1:]) for key, subchart in one.subcharts if steps[:1] == (key,))
            for here, subchart, there in one.imported if place == (chart, path) else ():
                yield from [(subchart, (*there, *steps[len(here) :]))] if steps[: len(here)] == here else ()

    return [one.values[steps] for one, steps in reachable([(chart, path)], inward)[1:] if steps in one.values]


def _set_by_parents(chart: _Chart, path: Path) -> list[Target]:
    """Where the charts that use this one set a value for it."""
    found, places, seen = list[Target](), [(chart, [path])], {chart}
    for one, paths in places:  # the list grows during the loop
        unset: dict[_Chart, list[Path]] = defaultdict(list)
        for key, parent in (pair for pair in one.parents if pair[1] not in seen):
            for outer in (*((key, *steps) for steps in paths), *(steps for steps in paths if steps[:1] == _GLOBAL)):
                given = [parent.values[outer]] if outer in parent.values else _leaf(parent, outer, 2)
                found += given
                unset[parent] += [] if given else [outer]
        seen.update(unset)
        places += [(parent, outer[:_MAX_NAMES]) for parent, outer in unset.items()]
    return found


def _leaf(chart: _Chart, path: Path, shortest: int) -> list[Target]:
    starts = (path[:size] for size in range(len(path) - 1, shortest - 1, -1))
    return [chart.leaves[start] for start in starts if start in chart.leaves][:1]
