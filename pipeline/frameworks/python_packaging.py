"""The functions that a package's metadata names: its console scripts, and the plug-ins that it offers."""

import posixpath

from pipeline.frameworks.machinery.dotted_paths import definition_at
from pipeline.frameworks.machinery.framework import Framework, Scan


def _link_entry_points(scan: Scan) -> None:
    evaluator, units = scan.code.evaluator, scan.code.units
    scripts = {path: unit.facts.manifest for path, unit in units.items() if unit.facts.manifest}  # as `setup.py` is
    for path, manifest in {**evaluator.program.layout.manifests, **scripts}.items():
        entries, folder = manifest.get("entry_points", ()), posixpath.join(posixpath.dirname(path), "")
        importer = min((one for one in units if one.startswith(folder)), key=len, default=None) if entries else None
        for group, target in entries:
            if importer and (found := definition_at(evaluator, units[importer], target.partition("[")[0])):
                scan.findings.entry_point(found, "script" if group.endswith("scripts") else "plugin")


FRAMEWORK = Framework(find=_link_entry_points)
