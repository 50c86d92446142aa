"""Indexes folders of documents into a layer of texts, chunks, embeddings and BM25 postings."""

from importlib.util import find_spec

from pipeline.errors import InputError

_EXTRA = (
    "docx",
    "huggingface_hub",
    "numpy",
    "onnxruntime",
    "pptx",
    "pypdfium2",
    "semantic_text_splitter",
    "tokenizers",
)


def require_extra() -> None:
    if not all(map(find_spec, _EXTRA)):
        raise InputError("documents need more packages: pip install 'codelake[docs]'")
