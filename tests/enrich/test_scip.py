import gzip
import shutil
import subprocess

import pytest

from pipeline.enrich import scip_format
from pipeline.enrich.scip_format import message_types, span
from tests.servers import program
from tests.workspace import Workspace

MAIN = """\
import {
  Cart,
  total as sum,
} from './cart'
import type { Runner } from './cart'

type Unwrapped<T> = T extends Promise<infer U> ? U : never

export function pay(cart: Unwrapped<Promise<Cart>>) {
  const note = '🚀 é'; cart.add(note)
  return sum(cart)
}

export function make(): Runner {
  function run() {}
  run()
  return { run }
}

export const empty = () => new Cart()
"""
FILES = {
    "package.json": '{"name": "shop", "version": "1.0.0"}',
    "tsconfig.json": '{"compilerOptions": {"lib": ["es5"], "types": []}, "include": ["src"]}',
    "src/cart.ts": """\
        export interface Basket {
          add(item: string): void
        }
        export interface Runner {
          run(): void
        }
        export class Cart implements Basket {
          constructor() {}
          add(item: string) {}
        }
        export function total(cart: Cart) {
          return 0
        }
        """,
    "src/main.ts": MAIN,
    "src/windows.ts": b"\xef\xbb\xbfimport { total, Cart } from './cart'\r\nexport const f = (c: Cart) => total(c)\r\n",
    "script.ts": "function a() {}\nfunction b() { a() }\n",
}
EDGES = """
SELECT s.symbol AS source, edge_type, t.symbol AS target, provenance, confidence FROM edges
JOIN nodes s ON s.node_hash = source_hash JOIN nodes t ON t.node_hash = target_hash
"""
HIDDEN = ("pay", "calls", "Cart.add", "scip_resolved", 0.95)  # behind a conditional type


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A workspace whose lake was enriched with scip-typescript's index."""
    space = Workspace(tmp_path_factory.mktemp("scip"))
    space.scip = space.folder / "index.scip"
    command = [program("scip-typescript"), "index", "--output", space.scip]
    subprocess.run(command, cwd=space.write(FILES), check=True, capture_output=True)
    space.said = space.index({}, "--scip", space.scip).err
    return space


def rewritten(made, space, change):
    """The real index, with each document changed in place."""
    index = message_types()["Index"].FromString(made.scip.read_bytes())
    documents = [message_types()["Document"].FromString(data) for data in index.documents]
    for document in documents:
        change(document)
    index.documents[:] = [document.SerializeToString() for document in documents]
    (file := space.folder / "changed.scip").write_bytes(index.SerializeToString())
    return file


def refusal(space, files, file, code=3):
    outcome = space.attempt("index", space.write(files), "--scip", file)
    assert outcome.code == code, outcome.err
    assert not list(space.lake.rglob("edges/**/*.parquet"))
    return outcome.err.splitlines()[-1]


def test_occurrences_and_relationships_become_edges(made):
    edges = made.sql(EDGES)
    assert {edge[:3] for edge in edges if edge[3:] == ("scip_resolved", 0.95)} >= {
        HIDDEN[:3],
        ("pay", "calls", "total"),
        ("f", "calls", "total"),
        ("make", "calls", "make.run"),
        ("empty", "calls", "Cart.constructor"),
        ("Cart", "implements", "Basket"),
        ("Cart.add", "overrides", "Basket.add"),
    }
    assert len({edge[:3] for edge in edges}) == len(edges)
    assert ("b", "calls", "a", "ast_resolved", 0.85) in edges
    assert "covers 3 of the indexed files" in made.said


def test_an_import_is_not_a_reference_and_a_shorthand_keeps_its_variable(made):
    assert made.edges("references") == {("src/main.ts::make", "src/main.ts::make.run")}


def test_the_index_is_part_of_the_build(made, space):
    space.index(FILES)
    assert HIDDEN[:3] not in {edge[:3] for edge in space.sql(EDGES)}
    file = shutil.copy(made.scip, space.folder)
    space.index({}, "--scip", file)
    assert HIDDEN in space.sql(EDGES)
    shutil.copy(rewritten(made, space, lambda document: document.ClearField("occurrences")), file)
    space.index({}, "--scip", file)
    assert HIDDEN not in space.sql(EDGES)


@pytest.mark.parametrize(
    ("encoding", "codec", "width", "shape"),
    [(1, "utf-8", 1, "single_line"), (3, "utf-32-le", 4, "multi_line"), (0, "utf-8", 1, "range")],
)
def test_every_encoding_and_shape_of_range(made, space, encoding, codec, width, shape):
    def change(document):
        document.position_encoding = encoding
        lines = (made.repo / document.relative_path).read_text().split("\n")
        for occurrence in document.occurrences:
            line, start, end_line, end = span(occurrence)
            units = lines[line].encode("utf-16-le")
            if document.relative_path == "src/main.ts":
                start, end = (len(units[: 2 * at].decode("utf-16-le").encode(codec)) // width for at in (start, end))
            elif line == 0 and end and document.relative_path == "src/windows.ts":
                mark = len("\ufeff".encode(codec)) // width  # as an indexer that counts it would
                start, end = start + mark, end + mark
            occurrence.range[:] = [line, start, end_line, end] if shape == "range" else []
            if shape != "range":
                typed = getattr(occurrence, shape)
                typed.line, typed.start, typed.end = line, start, end
                if shape == "multi_line":
                    typed.end_line = end_line

    file = rewritten(made, space, change)
    file.write_bytes(gzip.compress(file.read_bytes()))
    space.index(FILES, "--scip", file)
    assert sorted(space.sql(EDGES)) == sorted(made.sql(EDGES))


def test_an_index_of_a_subfolder_or_of_more(made, space):
    space.commit({f"web/shop/{path}": content for path, content in FILES.items()})
    space.run("index", space.repo, "--commit", "HEAD", "--scip", made.scip, "--skip-blame")
    assert HIDDEN in space.sql(EDGES, "--at", space.git("rev-parse", "HEAD"))
    space.run("index", space.repo / "web/shop/src", "--repo", "inner", "--scip", made.scip, "--skip-blame")
    assert HIDDEN in space.sql(f"{EDGES} WHERE s.repo = 'inner'")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("// moved down\n" + MAIN, "has no name at"),
        (MAIN.replace("cart.add", "cart.sub"), "line 10 has sub, not add"),
        (MAIN.replace("function pay", "function buy"), "line 9 defines buy, not pay"),
        (MAIN[: MAIN.index("\n\nexport const")], "it has no line 20"),
        (None, "there is no such file"),
    ],
    ids=["moved", "reference", "definition", "cut", "deleted"],
)
def test_an_index_of_other_content_is_refused(made, space, text, cause):
    space.write(FILES)
    said = refusal(space, {"src/main.ts": text}, made.scip)
    assert "made from other content: src/main.ts: " in said
    assert cause in said


def test_a_documents_own_text_must_match(made, space):
    def with_text(document):
        document.text = (made.repo / document.relative_path).read_bytes()

    file = rewritten(made, space, with_text)
    assert "src/main.ts: the SCIP index was made from a different" in refusal(
        space, FILES | {"src/main.ts": MAIN + "f()\n"}, file
    )
    space.index(FILES, "--scip", file)
    assert HIDDEN in space.sql(EDGES)


def test_bad_files_are_refused(made, space, monkeypatch):
    data, file = made.scip.read_bytes(), space.folder / "bad.scip"
    assert "cannot read the SCIP index" in refusal(space, FILES, file)
    assert "not a regular file" in refusal(space, {}, space.folder)
    for content, cause in {
        b"": "is not a SCIP index",
        b'{"documents": []}': "is not a SCIP index",
        data[:-9]: "truncated",
        gzip.compress(data)[:-30]: "damaged gzip",
    }.items():
        file.write_bytes(content)
        assert cause in refusal(space, {}, file)
    file.write_bytes(gzip.compress(data))
    monkeypatch.setattr(scip_format, "MAX_BYTES", len(data) - 1)
    assert "holds over" in refusal(space, {}, made.scip, code=4)
    assert "holds over" in refusal(space, {}, file, code=4)
