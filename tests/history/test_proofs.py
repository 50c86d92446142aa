import copy
import json
import shutil

import polars as pl
import pytest

FILES = {
    "app.py": "import lib\n\ndef run():\n    lib.used()\n    lib.also()\n",
    "lib.py": "def used(): ...\ndef also(): ...\ndef idle(): ...\ndef run(): ...\n",
    "zoo.py": "def animal(): ...\n",
}


def checked(space, proof, snapshot, encoding="utf-8"):
    file = space.folder / "proof.json"
    file.write_text(proof if isinstance(proof, str) else json.dumps(proof), encoding=encoding)
    return space.attempt("verify", "--proof", file, "--snapshot", snapshot, "--format", "json")


def test_presence_and_absence_are_checked_without_a_lake(space):
    space.index(FILES)
    snapshot = space.rows("log")[0]["snapshot_hash"]
    claims = {("app.run", "used"): "present", ("app.run", "idle"): "absent", ("lib.py::run", "animal"): "absent"}
    proofs = {pair: space.run("prove", *pair).out for pair in claims}
    assert "app.py::run, lib.py::run" in space.attempt("prove", "run", "used").err
    assert "did you mean 'idle'" in space.attempt("prove", "app.run", "idel").err
    shutil.rmtree(space.lake)
    for pair, claim in claims.items():
        outcome = checked(space, proofs[pair], snapshot, "utf-16")
        assert (json.loads(outcome.out)[0]["edge"], outcome.err) == (claim, "")
        assert checked(space, proofs[pair], "0" * 64).code == 3
        assert checked(space, proofs[pair][:-9], snapshot).code == 3


def test_a_forged_absence_fails(space):
    space.index(FILES)
    honest = json.loads(space.run("prove", "app.run", "used").out)
    package = honest["source"]["package"]

    def hide_in_a_name(proof):
        (name, first), (other, second), *rest = proof["packages"].items()
        proof.update(packages={f"{name}\0{first}\0{other}": second, **dict(rest)}, groups=[], group_hashes={})

    forgeries = {
        "opposite of its claim": lambda proof: None,
        "their group's hash": lambda proof: proof["groups"][0]["edges"].pop(),
        "leaves out the group": lambda proof: proof["groups"].clear(),
        "hash of the package": lambda proof: proof["group_hashes"][package].pop("calls"),
        "leaves out the source's package": lambda proof: proof.update(groups=[], group_hashes={}),
        "give the snapshot hash": lambda proof: proof["packages"].pop(package),
        "do not support": lambda proof: proof["target"].update(kind="method"),
        "NUL": hide_in_a_name,
    }
    for reason, forge in forgeries.items():
        proof = copy.deepcopy(honest) | {"present": False}
        forge(proof)
        outcome = checked(space, proof, honest["snapshot_hash"])
        assert (outcome.code, reason in outcome.err) == (3, True), outcome.err


def named_by_verify(space):
    outcome = space.attempt("verify", "--format", "json")
    assert outcome.code == 3
    return {space.lake / row["file"]: row["problem"] for row in json.loads(outcome.out)}


def test_verify_names_every_damaged_or_missing_file(space):
    space.commit(FILES)
    space.index()
    space.index({"zoo.py": "def plant(): ...\n"})
    assert space.rows("verify") == []
    build = space.rows("log")[0]["build"]
    files = [
        *space.lake.glob(f"tables/*/*/build={build}/*.parquet"),
        *space.lake.glob("tables/edge_events/*/*/*.parquet"),
    ]
    for file in files:
        content = bytearray(file.read_bytes())
        content[len(content) // 2] ^= 1
        file.write_bytes(content)
    files[0].unlink()
    (current := space.lake / "refs/shop/current.json").write_text("{")
    assert named_by_verify(space) == dict.fromkeys([*files, current], "damaged") | {files[0]: "missing"}


@pytest.mark.parametrize(("table", "column"), [("nodes", "body_hash"), ("edges", "provenance"), ("merkle", "hash")])
def test_verify_recomputes_hashes_where_a_checksum_is_gone(space, table, column):
    space.index(FILES)
    file = next(space.lake.glob(f"tables/{table}/*/*/data.parquet"))
    pl.read_parquet(file.read_bytes()).with_columns(pl.lit("x").alias(column)).write_parquet(file)
    file.with_suffix(".sha256").unlink()
    assert named_by_verify(space) == {file: "damaged"}
