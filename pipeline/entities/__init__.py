"""Finds the people and things that documents name, and the relations between them."""

from importlib.util import find_spec

INSTALL = "pip install 'codelake[entities]'"


def is_installed() -> bool:
    return all(map(find_spec, ("huggingface_hub", "numpy", "safetensors", "tokenizers")))
