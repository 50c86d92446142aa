"""Reads values out of parsed build files. A value of the wrong type counts as absent."""

from typing import Any
from xml.etree import ElementTree


def value_at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table_at(value: Any, *keys: str) -> dict[str, Any]:
    return found if isinstance(found := value_at(value, *keys), dict) else {}


def text_at(value: Any, *keys: str) -> str | None:
    return found if isinstance(found := value_at(value, *keys), str) else None


def texts_at(value: Any, *keys: str) -> list[str]:
    """The strings of a setting that takes either one string or a list."""
    found = value_at(value, *keys)
    return [item for item in (found if isinstance(found, list) else [found]) if isinstance(item, str)]


def text_table_at(value: Any, *keys: str) -> dict[str, str]:
    return {key: item for key, item in table_at(value, *keys).items() if isinstance(item, str)}


def xml_root(text: str) -> ElementTree.Element:
    """The document with its tags' namespaces removed. Raises `ValueError`."""
    if "<!ENTITY" in text:
        raise ValueError("it declares XML entities")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(str(error)) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root
