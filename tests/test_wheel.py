"""The built wheel works outside the checkout, beside folders named like its packages."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_is_whole_and_cannot_be_shadowed(space):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", space.folder], cwd=ROOT, check=True
    )
    home = space.folder / "venv"
    venv.create(home)
    install = ["install", "--quiet", "--no-deps", "--no-index", next(space.folder.glob("*.whl"))]
    subprocess.run([sys.executable, "-m", "pip", "--python", home / "bin/python", *install], check=True)
    # A path file lends the dependencies, but not the editable install, which is itself a path file.
    next(home.glob("lib/*/site-packages")).joinpath("dependencies.pth").write_text(sysconfig.get_path("purelib"))
    shadows = {f"{name}/__init__.py": "raise SystemExit('shadowed')" for name in ("pipeline", "assets", "extractors")}
    space.write(shadows | {"a.py": "class Cart:\n    def add(self): ...\n\nfor cart in [Cart()]:\n    cart.add()\n"})

    def codelake(*words):
        env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.check_output([home / "bin/codelake", *words], cwd=space.repo, env=env)

    static = Path("pipeline/web/static")
    installed = next(home.glob("lib/*/site-packages")) / static
    assert {file.relative_to(installed) for file in installed.rglob("*")} == {
        file.relative_to(ROOT / static) for file in (ROOT / static).rglob("*")
    }
    codelake("index")
    assert json.loads(codelake("search", "cart add", "--format", "json"))[0]["symbol"] == "Cart.add"
    called = "SELECT symbol FROM edges JOIN nodes ON node_hash = target_hash WHERE edge_type = 'calls'"
    assert {"symbol": "Cart.add"} in json.loads(codelake("sql", called, "--format", "json"))
    script = "import codelake; print(*codelake.connect().frame('calls')['callee'].sort().head(2))"
    assert subprocess.check_output([home / "bin/python", "-Ec", script], cwd=space.repo) == b"Cart Cart.add\n"
    methods = "MATCH (:File)-[:CALLS]->(m:Method) RETURN m.name AS name"  # needs the grammar's file
    assert {"name": "add"} in json.loads(codelake("cypher", methods, "--format", "json"))
