"""What a second run does: with edits, other settings, missing folders and models, damage, and Dagster."""

import shutil
import sys

import dagster as dg
import pytest

from assets.definitions import definitions
from pipeline.documents import gathering
from pipeline.documents.model import Model, load_model, model_files
from pipeline.lake.config import Documents, Entities
from pipeline.lake.lake import Lake
from pipeline.lake.schema import tables_of

PARAGRAPHS = [f"Step {number} of the audit checks the ledger of branch {number} for gaps.\n\n" for number in range(6)]
FILES = {"audit.md": "".join(PARAGRAPHS), "cats.md": "Cats purr.\n", "dogs.txt": "Dogs bark.\n"}


@pytest.fixture
def notes(space):
    space.run("docs", "add", space.write(FILES))
    space.run("docs", "index", "--chunk-size", 24, "--chunk-overlap", 4)
    return space


def names(space):
    return {name for (name,) in space.sql("SELECT parse_filename(path) FROM document_chunks")}


def tables(space):
    return {table.name: space.sql(f"FROM {table.name}") for table in tables_of("documents")}


def test_unchanged_files_are_not_read_and_unchanged_chunks_not_embedded(notes, monkeypatch):
    embedded, embed = [], Model.embed
    monkeypatch.setattr(Model, "embed", lambda model, text: embedded.append(text) or embed(model, text))
    before = set(notes.sql("SELECT chunk_id FROM document_chunks"))
    shutil.rmtree(notes.lake / "cache")
    notes.write({"audit.md": FILES["audit.md"].replace("Step 5", "Stage 5")})
    assert "1 read, 0 removed, 1 windows embedded" in notes.run("docs", "index").err
    assert len(embedded) == 1 and "Stage 5" in embedded[0]
    assert len(before - set(notes.sql("SELECT chunk_id FROM document_chunks"))) == 1
    monkeypatch.delattr(gathering, "read_text")
    (notes.repo / "cats.md").touch()
    assert "0 read, 0 removed, 0 windows embedded" in notes.run("docs", "index").err


def test_after_edits_the_tables_equal_those_of_a_first_run(notes):
    notes.write({"audit.md": "".join(PARAGRAPHS[2:]), "cats.md": None, "dogs.txt": b"\0\0", "owls.md": "Owls hoot."})
    notes.run("docs", "index")
    assert names(notes) == {"audit.md", "owls.md"}
    updated = tables(notes)
    for folder in ("tables", "layers", "cache"):
        shutil.rmtree(notes.lake / folder)
    notes.run("docs", "index")
    assert tables(notes) == updated


def test_other_chunk_settings_rebuild_and_are_kept(notes):
    assert notes.attempt("docs", "index", "--chunk-overlap", 20).code == 2
    for flags in (["--chunk-size", 512], []):
        notes.run("docs", "index", *flags)
        assert notes.sql("SELECT count(*) FROM document_chunks") == [(3,)]


def test_filters_choose_among_new_files_and_leave_nothing_stale(notes):
    notes.write({"owls.md": "Owls hoot.", "bees.txt": "Bees hum.", "dogs.txt": "Dogs howl."})
    notes.run("docs", "index", "--ext", "md")
    assert names(notes) == {*FILES, "owls.md"}
    assert notes.rows("docs", "search", "bark", "--bm25") == []
    notes.run("docs", "add", notes.repo, "--glob", "!*.md")
    notes.run("docs", "index")
    assert names(notes) == {"bees.txt", "dogs.txt"}


def test_a_missing_folder_loses_nothing_until_prune(notes):
    shutil.rmtree(notes.repo)
    assert f"missing: {notes.repo}" in notes.run("docs", "index", "--chunk-size", 64).err
    assert [(row["present"], row["documents"]) for row in notes.rows("docs", "dirs")] == [(False, 3)]
    assert "cats.md" in notes.run("docs", "prune", "--dry-run").out
    assert names(notes) == set(FILES)
    notes.run("docs", "prune")
    assert notes.rows("docs", "search", "cats", "--hybrid") == []


def test_removing_a_folder_keeps_what_a_folder_inside_it_holds(notes):
    notes.run("docs", "add", notes.write({"birds/owls.md": "Owls hoot."}) / "birds")
    assert "4 indexed" in notes.run("docs", "index").err
    notes.run("docs", "remove", notes.repo)
    assert names(notes) == {"owls.md"}
    assert notes.attempt("docs", "remove", notes.repo).code == 2


def test_a_model_in_a_folder_serves_and_its_loss_is_an_error(notes):
    folder = notes.write({}, "model")
    for file in model_files(Documents().model, ("onnx/model.onnx", "tokenizer.json"), ""):
        (folder / file.name).symlink_to(file)
    assert "0 windows embedded" in notes.run("docs", "index", "--model", folder).err
    assert notes.rows("docs", "search", "kitten")[0]["snippet"] == "Cats purr."
    (folder / "model.onnx").unlink()
    load_model.cache_clear()
    for command in (["index"], ["search", "cats"], ["search", "cats", "--hybrid"]):
        outcome = notes.attempt("docs", *command)
        assert (outcome.code, outcome.out) == (3, "") and "lacks model.onnx" in outcome.err
    assert len(notes.rows("docs", "search", "cats", "--bm25")) == 1


def test_a_run_that_dies_before_publishing_changes_nothing(notes, monkeypatch):
    before = tables(notes)
    notes.write({"cats.md": None, "owls.md": "Owls hoot."})
    with monkeypatch.context() as patch:
        patch.setattr("pipeline.lake.lake.Lake.write_json", lambda *_: sys.exit(9))
        assert notes.attempt("docs", "index").code == 9
    assert tables(notes) == before
    notes.run("docs", "index")
    assert "owls.md" in names(notes)


def test_gc_and_verify_know_the_layer_and_a_lost_table_is_made_again(notes):
    notes.write({"cats.md": None})
    notes.run("docs", "index")
    with (notes.lake / "codelake.toml").open("a") as file:
        file.write("\n[retention]\ngrace_minutes = 0\n")
    notes.run("gc")
    (vectors,) = notes.lake.glob("tables/document_vectors/*/*/data.parquet")
    notes.run("verify")
    vectors.write_bytes(vectors.read_bytes()[:-9])
    assert "document_vectors" in notes.attempt("verify").out
    assert "codelake verify" in notes.attempt("docs", "index", "--chunk-size", 64).err
    vectors.unlink()
    notes.run("docs", "index")
    notes.run("verify")
    assert notes.rows("docs", "search", "puppy")[0]["snippet"] == "Dogs bark."


def test_without_the_extra_the_commands_name_the_install_line(space, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    for command in (["add", space.folder], ["remove", "x"], ["dirs"], ["index"], ["prune"], ["search", "x"]):
        assert "pip install 'codelake[docs]'" in space.attempt("docs", *command).err
    space.index({"a.py": "def a(): ...\n"})


def test_the_nightly_run_indexes_a_lake_without_repositories(notes):
    notes.write({"owls.md": "Owls hoot."})
    loaded = definitions(Lake.open(notes.lake))
    schedule = loaded.resolve_schedule_def("nightly_documents")
    assert len(schedule.evaluate_tick(dg.build_schedule_context()).run_requests) == 1
    result = loaded.resolve_job_def(schedule.job_name).execute_in_process(asset_selection=[dg.AssetKey("documents")])
    assert result.asset_materializations_for_node("documents")[0].metadata["read"].value == 1
    assert "owls.md" in names(notes)


def test_the_default_models_are_pinned_and_another_may_be(monkeypatch):
    asked = []

    def download(model, file, revision):
        asked.append(revision)
        return f"/hub/snapshots/{'c0ffee' if revision in ('main', 'v2') else revision}/{file}"

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    for name in (Documents().model, Entities().model, "team/model@v2", "team/model"):
        model_files(name, ("onnx/a", "b"), "")
    assert [len(revision) for revision in asked[:4]] == [40] * 4
    assert asked[4:] == ["v2", "c0ffee", "main", "c0ffee"]
