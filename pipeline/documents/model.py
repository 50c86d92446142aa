"""Loads the embedding model, which counts tokens and embeds text. It stays loaded for the life of the process."""

import hashlib
from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from pipeline.errors import InputError
from pipeline.identity import key

WINDOW = 256  # tokens: what all-MiniLM-L6-v2 is specified to read, although its tokenizer.json cuts at 128

_FILES = ("onnx/model.onnx", "tokenizer.json")
# The default models' commits, so that every machine gets the same vectors and tags.
_REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "dslim/bert-base-NER": "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
}


class Model:
    """A sentence encoder whose token vectors are averaged. Threads may share it."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # so that a vector does not depend on the number of cores
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        settings = Tokenizer.from_file(tokenizer)
        settings.truncation = settings.padding = None
        self._tokenizer = settings.compile()
        self.hash = key(_content_hash(weights), _content_hash(tokenizer))
        self.embed("")  # a model of another kind fails here, not in the middle of a run

    def count(self, text: str) -> int:
        """The number of tokens in a text, without the start and end tokens."""
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def embed(self, text: str) -> NDArray[np.float32]:
        ids = self._tokenizer.encode(text).ids
        row = np.array([ids[:-1][: WINDOW - 1] + ids[-1:]], dtype=np.int64)
        inputs = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        (tokens,) = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        mean = np.atleast_2d(tokens).mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


@lru_cache(maxsize=2)
def load_model(name: str) -> Model:
    files = model_files(name, _FILES, "with --model")
    try:
        return Model(*files)
    except Exception as error:  # onnxruntime's errors have no common base
        raise InputError(
            f"the model {name} cannot be used ({_first_line(error)}): name another with --model"
        ) from error


def model_files(name: str, wanted: tuple[str, ...], how_named: str) -> list[Path]:
    """Finds or downloads a model's files. `name` is a folder if it starts with `/` or `~`.

    `how_named` ends the error message, and tells the user where to choose another model.
    """
    if name.startswith(("/", "~")):
        return _in_folder(Path(name).expanduser(), wanted, how_named)
    return _from_hub(name, wanted, how_named)


def _in_folder(folder: Path, wanted: tuple[str, ...], how_named: str) -> list[Path]:
    files = [folder / file if (folder / file).exists() else folder / Path(file).name for file in wanted]
    if missing := [file.name for file in files if not file.is_file()]:
        raise InputError(f"the model folder {folder} lacks {' and '.join(missing)}: name another {how_named}")
    return files


def _from_hub(name: str, wanted: tuple[str, ...], how_named: str) -> list[Path]:
    """`name` may end in `@revision`. A copy on this machine is taken without asking the hub."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    model, _, revision = name.partition("@")
    revision, files = revision or _REVISIONS.get(model, "main"), []
    try:
        for file in wanted:
            copy = try_to_load_from_cache(model, file, revision=revision)
            files.append(Path(copy if isinstance(copy, str) else hf_hub_download(model, file, revision=revision)))
            revision = files[-1].parents[file.count("/")].name  # the commit, so that all files come from the same one
        return files
    except Exception as error:  # the client lets its HTTP library's errors through
        raise InputError(
            f"cannot get the model {name} from the Hugging Face hub ({_first_line(error)}):"
            f" check the name and the network, or name a folder {how_named}"
        ) from error


def _content_hash(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].partition(". ")[0][:200]
