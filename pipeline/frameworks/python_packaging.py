"""The functions that a package's metadata names: its console scripts, and the plug-ins that it offers."""

from extractors.expressions import Space
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.resolve.values import Found, Value


def _link_entry_points(scan: Scan) -> None:
    evaluator = scan.code.evaluator
    units = sorted(scan.code.units.values(), key=lambda unit: unit.path)
    for path, manifest in evaluator.program.layout.manifests.items():
        folder = path.rpartition("/")[0]
        entries = manifest.get("entry_points", ())
        importer = next((unit for unit in units if unit.path.startswith(folder)), None) if entries else None
        for group, target in entries if importer else ():
            assert importer
            module, _, names = target.partition("[")[0].partition(":")
            found: Value = evaluator.modules.imported(importer, module.strip())
            for name in names.strip().split("."):
                found = evaluator.members.of(evaluator.read(found), name, Space.VALUE, importer) if found else None
            if type(found) is Found:
                scan.findings.entry_point(found.symbols[0], "script" if group.endswith("scripts") else "plugin")


FRAMEWORK = Framework(find=_link_entry_points)
