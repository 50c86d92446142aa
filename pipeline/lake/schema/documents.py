"""The documents of the watched folders: one layer, which belongs to no repository."""

from pipeline.lake.schema.search import TERM
from pipeline.lake.table import Column, Table

DOCUMENTS = "documents"
OWNER = "_documents"  # what stands for `repo`; no repository can have this name

DOCUMENT_PATH = Column("path", "VARCHAR", "The document's absolute path.")
CHUNK_ID = Column("chunk_id", "VARCHAR", "Follows from the chunk's path and text, so it outlives edits elsewhere.")
_PLACED_TEXT = (
    Column("text", "VARCHAR", "The text, with `\\n` for line ends."),
    Column("unit", "VARCHAR", "What places in the file are counted in: `line`, `page`, `slide` or `paragraph`."),
    Column("starts", "INTEGER[]", "The offset in `text`, in characters from 0, at which each place starts."),
    Column("numbers", "INTEGER[]", "The number of each of those places, from 1."),
)

TABLES = (
    Table(
        "documents",
        "Every file of the watched folders, and each folder that was passed over.",
        (
            DOCUMENT_PATH,
            Column("folder", "VARCHAR", "The watched folder that holds it."),
            Column("status", "VARCHAR", "`indexed`, `skipped` or `failed`."),
            Column("reason", "VARCHAR", "Why it is not indexed.", nullable=True),
            Column("size_bytes", "BIGINT", "The file's size.", nullable=True),
            Column("modified_at", "TIMESTAMP", "When the file was last changed, in UTC.", nullable=True),
            Column("content_hash", "VARCHAR", "The SHA-256 of its bytes, if they were read.", nullable=True),
        ),
        key=("path",),
        scope=DOCUMENTS,
    ),
    Table(
        "document_texts",
        "The whole text of each indexed document.",
        (DOCUMENT_PATH, Column("content_hash", "VARCHAR", "The SHA-256 of the file's bytes."), *_PLACED_TEXT),
        key=("path",),
        scope=DOCUMENTS,
    ),
    Table(
        "document_chunks",
        "The overlapping pieces of each document, which a search ranks.",
        (
            CHUNK_ID,
            DOCUMENT_PATH,
            Column("start", "INTEGER", "Its offset in the document's text, in characters from 0."),
            *_PLACED_TEXT,
        ),
        key=("chunk_id",),
        scope=DOCUMENTS,
    ),
    Table(
        "document_vectors",
        "The embeddings of each chunk: one for each window that the model reads whole.",
        (
            CHUNK_ID,
            Column("window_start", "INTEGER", "The window's offset in the chunk's text."),
            Column("window_end", "INTEGER", "The offset after its last character."),
            Column("input_hash", "VARCHAR", "Follows from the model, the file's name and the window's text."),
            Column("vector", "FLOAT[]", "The embedding, of length 1."),
        ),
        scope=DOCUMENTS,
    ),
    Table(
        "document_postings",
        "What each stem adds to each chunk's BM25 score, sorted by stem.",
        (TERM, CHUNK_ID, Column("score", "FLOAT", "The BM25 weight of the stem in the file's name and the chunk.")),
        scope=DOCUMENTS,
    ),
    Table(
        "document_terms",
        "The stem of each word in the documents, so that plain SQL can stem a query.",
        (Column("word", "VARCHAR", "A word or whole identifier, in lower case."), TERM),
        key=("word",),
        scope=DOCUMENTS,
    ),
    Table(
        "document_settings",
        "One row: what the documents were indexed with.",
        (
            Column("model", "VARCHAR", "The embedding model's name on the hub, or its folder."),
            Column("model_hash", "VARCHAR", "Follows from the model's weights and tokenizer."),
            Column("chunk_size", "INTEGER", "The most tokens in a chunk."),
            Column("chunk_overlap", "INTEGER", "The most tokens that a chunk repeats from the one before."),
            Column("version", "VARCHAR", "Follows from the code that reads and splits documents."),
        ),
        scope=DOCUMENTS,
    ),
)
