"""One lake of documents alone, in every format, asked through the front door with the real model."""

import contextlib
import os
import shutil

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.documents.chunking import spans, windows
from pipeline.documents.model import WINDOW, load_model
from pipeline.documents.reading import read_text
from pipeline.lake.config import Documents
from tests.documents import samples
from tests.workspace import Workspace

FILLER = "The committee met again and went through the open points of the budget.\n"
FILES = {
    "adr/tokens.md": "# Sessions\n\nLogin tokens expire after an hour.\nWe rotate the signing key monthly.\n",
    "minutes.TXT": FILLER * 30 + "Penguins and seals live on the Antarctic ice.\n",
    "guide.rst": "Baking\n======\n\nKnead the dough, and bake the loaf in a hot oven.\n",
    "page.html": "<style>p {color: teal}</style>\n<p>Caf&eacute; hours</p>\n<p\n>Es<b>presso</b> is\nfree.</p>",
    "log.jsonl": '{"note": "Started"}\n\n{"event": {"note": "Zo\\u00eb moved the\\nqueue"}}\n{"note": "torn reco',
    "cart.py": "import math\n\n\ndef applyDiscount(price):\n    return price / 2\n",
    "report.pdf": samples.pdf("Summary of the year", "", "Turbines produced more electricity."),
    "policy.docx": samples.word(),
    "deck.pptx": samples.slides(),
    "kubernetes.md": "Drain the node first.\n",
    "copy/drain.md": "Drain the node first.\n",
}
BAD = {
    "locked.pdf": (samples.locked_pdf(), "encrypted"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    "scan.pdf": (samples.pdf(None), "scanned"),
    "torn.pdf": (b"%PDF-1.4\n1 0 obj", "corrupt"),
    "torn.pptx": (samples.slides()[:5000], "corrupt"),
    "bomb.docx": (samples.bomb(), "archive bomb"),
    "nothing.docx": (b"", "empty"),
    "blank.md": (" \n\n", "empty"),
    "binary.txt": (b"\x00\x01\x02" * 9, "binary"),
}
PASSED_OVER = {"photo.png": b"x", "~$policy.docx": b"x", ".gitignore": "private/\n", "private/pay.md": "Salaries"}


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("documents"))
    space.write(FILES | PASSED_OVER | {name: content for name, (content, _) in BAD.items()})
    os.utime(space.repo / "kubernetes.md", (1e9, 1e9))
    space.run("docs", "add", space.repo)
    space.report = space.run("docs", "index").err
    return space


def found(space, *words):
    return [(os.path.relpath(row["path"], space.repo), row["place"]) for row in space.rows("docs", "search", *words)]


@pytest.mark.parametrize(
    ("query", "path", "place"),
    [
        ("rotation", "adr/tokens.md", "line 4"),
        ("dough", "guide.rst", "line 4"),
        ("café", "page.html", "line 2"),
        ("espresso", "page.html", "line 4"),
        ("zoë queue", "log.jsonl", "line 3"),
        ("torn", "log.jsonl", "line 4"),
        ("discount", "cart.py", "line 4"),
        ("turbine", "report.pdf", "page 3"),
        ("trains", "policy.docx", "paragraph 3"),
        ("ferry", "policy.docx", "paragraph 4"),
        ("lisbon", "deck.pptx", "slide 2"),
        ("forklift", "deck.pptx", "slide 3"),
        ("kubernetes", "kubernetes.md", "line 1"),
    ],
)
def test_a_word_is_found_at_its_place(notes, query, path, place):
    assert found(notes, query, "--bm25") == [(path, place)]


def test_styles_deleted_words_and_ignored_files_are_not_found(notes):
    assert found(notes, "teal zeppelins salaries", "--bm25") == []
    reasons = dict(notes.sql("SELECT parse_filename(rtrim(path, '/')), reason FROM documents"))
    assert reasons["private"] == "ignored by .gitignore"
    assert reasons["photo.png"] == "no reader for this kind of file"


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_listed_with_its_reason(notes, name):
    assert f"{notes.repo / name}: {BAD[name][1]}" in notes.report
    assert f"{len(FILES)} indexed" in notes.report


def test_meaning_is_found_without_a_shared_word(notes):
    assert found(notes, "making bread")[0][0] == "guide.rst"
    assert found(notes, "making bread", "--bm25") == []


def test_the_words_of_a_question_weigh_less_than_its_subject(notes):
    assert found(notes, "can we bake", "--bm25")[1][0] == "adr/tokens.md"
    scores = [row["score"] for row in notes.rows("docs", "search", "can we knead", "--bm25")]
    assert scores[0] > 5 * scores[1]


def test_text_beyond_the_models_window_is_found(notes):
    assert notes.sql("SELECT count(*) FROM document_chunks WHERE path LIKE '%minutes%'") == [(1,)]
    assert load_model(Documents().model).count(FILLER * 30) > WINDOW
    best = notes.rows("docs", "search", "Antarctic wildlife")[0]
    assert best["snippet"].startswith("Penguins") and best["place"] == "line 31" and best["score"] > 0.15


def test_hybrid_sums_reciprocal_ranks_of_three_times_the_candidates(notes):
    query, expected = ("docs", "search", "free hours for the first node"), {}
    for mode in ("--dense", "--bm25"):
        for rank, row in enumerate(notes.rows(*query, mode, "--limit", 6), 1):
            expected[row["chunk_id"]] = expected.get(row["chunk_id"], 0) + 1 / (60 + rank)
    rows = notes.rows(*query, "--hybrid", "--limit", 2)
    assert [row["score"] for row in rows] == pytest.approx(sorted(expected.values())[:-3:-1], abs=1e-5)
    assert [row["score"] for row in rows] == pytest.approx([expected[row["chunk_id"]] for row in rows], abs=1e-5)


@pytest.mark.parametrize(
    ("flags", "paths"),
    [
        (["--ext", ".PDF,txt"], {"report.pdf", "minutes.TXT"}),
        (["--glob", "adr/*"], {"adr/tokens.md"}),
        (["--glob", "*.md", "--since", "7d", "--hybrid"], {"adr/tokens.md", "copy/drain.md"}),
        (["--ext", "md", "--since", "2001-01-01", "--bm25"], {"kubernetes.md", "copy/drain.md"}),
        (["--ext", "xyz"], set()),
    ],
)
def test_filters_apply_before_ranking(notes, flags, paths):
    assert {path for path, _ in found(notes, "drain", "--limit", 2, *flags)} == paths


@pytest.mark.parametrize("flags", [["--since", "01/02/2024"], ["--bm25", "--hybrid"], ["--glob", "\\"]])
def test_a_mistake_is_one_line(notes, flags):
    outcome = notes.attempt("docs", "search", "drain", *flags)
    assert (outcome.code, outcome.err.count("\n")) == (2, 1)


def test_duplicates_are_reported(notes):
    assert f"duplicate text in: {notes.repo}/copy/drain.md, {notes.repo}/kubernetes.md\n" in notes.report


def test_a_copy_of_the_lake_is_searched_with_duckdb_alone(notes, tmp_path):
    with contextlib.chdir(shutil.copytree(notes.lake, tmp_path / "copy")):
        db = duckdb.connect().execute((notes.lake / "catalog.sql").read_text())
        rows = db.execute("SELECT parse_filename(path) FROM search_documents('expiring token')").fetchall()
    assert rows == [("tokens.md",)]


@pytest.mark.parametrize("name", ["adr/tokens.md", "page.html", "log.jsonl"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(name, encoding):
    text = FILES[name] + "\nGrüße"
    assert read_text(name, text.replace("\n", "\r\n").encode(encoding)) == read_text(name, text.encode())


def test_an_unclosed_tag_ends_a_page_as_in_a_browser():
    assert read_text("a.html", b"<![if IE]>Fish &amp; chips" + b"<a " * 20_000).text == "Fish & chips"
    assert read_text("a.html", b"<ul><li>AT&T<li>R&D").text == "AT&T\n\nR&D"


PIECES = st.sampled_from(["word ", "unpronounceable ", "日本語", "a.b(c) ", "End. ", "\n", "\n\n", "🙂", FILLER])


@settings(max_examples=25)
@given(st.lists(PIECES, max_size=150).map("".join), st.integers(16, 80), st.integers(0, 8))
def test_chunks_keep_their_size_and_lose_nothing(text, size, overlap):
    count = load_model(Documents().model).count
    cut = list(spans(text, count, size, overlap))
    covered = {offset for start, end in cut for offset in range(start, end)}
    assert all(character.isspace() or offset in covered for offset, character in enumerate(text))
    assert all(count(text[start:end]) <= size for start, end in cut)


def test_chunks_share_the_overlap_and_the_model_reads_every_window_whole():
    model, text = load_model(Documents().model), (FILLER * 8 + "\n") * 8
    (_, end), (start, _) = list(spans(text, model.count, 512, 50))[:2]
    assert model.count(text[start:end]) == 50
    inputs = [window.input for window in windows("/notes/budget.md", text[:end], model)]
    assert len(inputs) > 1 and all(each.startswith("budget.md\n\n") for each in inputs)
    assert max(map(model.count, inputs)) + 2 <= WINDOW
