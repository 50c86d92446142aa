"""Finds the names in sentences with a BERT token classifier.

The model is published as PyTorch weights. Its forward pass is written here in NumPy, which spares users several
gigabytes of PyTorch.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from pipeline.documents.model import model_files
from pipeline.entities.phrases import Tag
from pipeline.errors import InputError

Matrix = NDArray[np.float32]

_FILES = ("config.json", "tokenizer_config.json", "vocab.txt", "model.safetensors")
_HOW_NAMED = "as `model` under [entities] in codelake.toml"
_SENTENCES_AT_ONCE = 32
_WORD = re.compile(r"[^\W_]+|[^\s`]")


class Tagger:
    def __init__(self, config: Path, tokenizer_config: Path, vocabulary: Path, weights: Path) -> None:
        self._config = json.loads(config.read_bytes())
        self._labels = {int(number): label for number, label in self._config["id2label"].items()}
        if self._config["model_type"] != "bert" or "B-PER" not in self._labels.values():
            raise ValueError("it is not a BERT model with the label B-PER")
        lowercase = json.loads(tokenizer_config.read_bytes()).get("do_lower_case", True)
        tokenizer = Tokenizer(models.WordPiece(vocabulary))
        tokenizer.normalizer = normalizers.BertNormalizer(lowercase=lowercase)
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        self._tokenizer = tokenizer.compile()
        self._opening, self._closing = (self._tokenizer.get_vocab()[mark] for mark in ("[CLS]", "[SEP]"))
        self._weights: dict[str, Matrix] = load_file(weights)
        self._classify([self._encode("")[0]])  # missing weights fail here, not in the middle of a run

    def tag(self, sentences: Sequence[str]) -> Iterator[list[Tag]]:
        for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
            ids, firsts = zip(*map(self._encode, sentences[start : start + _SENTENCES_AT_ONCE]), strict=True)
            for first_pieces, numbers in zip(firsts, self._classify(ids), strict=True):
                labels = ((at, self._labels[numbers[piece]]) for at, piece in first_pieces.items())
                yield [Tag(at, label.partition("-")[2]) for at, label in labels if label != "O"]

    def _encode(self, sentence: str) -> tuple[list[int], dict[int, int]]:
        """The ids that fit the model, and for each word's offset its first piece, which carries its label."""
        ids, firsts = [self._opening], {}
        for word in _WORD.finditer(sentence):
            pieces = self._tokenizer.encode(word[0]).ids
            if len(ids) + len(pieces) >= self._config["max_position_embeddings"]:
                break
            firsts[word.start()] = len(ids)
            ids += pieces
        return [*ids, self._closing], firsts

    def _classify(self, sentences: Sequence[list[int]]) -> list[NDArray[np.intp]]:
        """The sentences' tokens are the rows of one matrix, so nothing is spent on padding."""
        lengths = [len(ids) for ids in sentences]
        cuts = np.cumsum(lengths)[:-1].tolist()
        table = "bert.embeddings.{}_embeddings.weight".format
        state = (
            self._weights[table("word")][np.concatenate(sentences)]
            + self._weights[table("position")][np.concatenate([np.arange(length) for length in lengths])]
            + self._weights[table("token_type")][0]
        )
        state = self._normalise("bert.embeddings", state)
        for number in range(self._config["num_hidden_layers"]):
            layer = f"bert.encoder.layer.{number}"
            parts = (self._linear(f"{layer}.attention.self.{part}", state) for part in ("query", "key", "value"))
            attended = np.concatenate(list(map(self._attend, *(np.split(part, cuts) for part in parts))))
            state = self._add(f"{layer}.attention.output", state, attended)
            state = self._add(f"{layer}.output", state, _gelu(self._linear(f"{layer}.intermediate.dense", state)))
        return np.split(self._linear("classifier", state).argmax(axis=1), cuts)

    def _attend(self, *parts: Matrix) -> Matrix:
        length, heads = len(parts[0]), self._config["num_attention_heads"]
        query, key, value = (part.reshape(length, heads, -1).transpose(1, 0, 2) for part in parts)
        scores = query @ key.transpose(0, 2, 1) * query.shape[2] ** -0.5
        shares = np.exp(scores - scores.max(axis=2, keepdims=True))
        mixed: Matrix = shares / shares.sum(axis=2, keepdims=True) @ value
        return mixed.transpose(1, 0, 2).reshape(length, -1)

    def _add(self, block: str, state: Matrix, update: Matrix) -> Matrix:
        return self._normalise(block, state + self._linear(f"{block}.dense", update))

    def _linear(self, name: str, rows: Matrix) -> Matrix:
        return rows @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalise(self, block: str, rows: Matrix) -> Matrix:
        spread = np.sqrt(rows.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        standard: Matrix = (rows - rows.mean(axis=1, keepdims=True)) / spread
        return standard * self._weights[f"{block}.LayerNorm.weight"] + self._weights[f"{block}.LayerNorm.bias"]


@lru_cache(maxsize=1)
def load_tagger(name: str) -> Tagger:
    files = model_files(name, _FILES, _HOW_NAMED)
    try:
        return Tagger(*files)
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise InputError(f"the model {name} cannot be used ({error}): name another {_HOW_NAMED}") from error


def _gelu(x: Matrix) -> Matrix:
    """The tanh form, within 0.001 of the exact one; NumPy has no error function."""
    activated: Matrix = 0.5 * x * (1 + np.tanh(0.7978846 * (x + 0.044715 * x * x * x)))
    return activated
