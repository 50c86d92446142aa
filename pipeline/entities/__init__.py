"""Notes and decision records in; the people and things that they name, and how these relate, out."""

from importlib.util import find_spec

INSTALL = "pip install 'codelake[entities]'"


def is_installed() -> bool:
    return all(map(find_spec, ("huggingface_hub", "numpy", "safetensors", "tokenizers")))
