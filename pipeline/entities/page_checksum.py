"""Starts each generated page with a checksum of its text, which shows whether a person has edited it since."""

from pipeline.identity import key


def with_checksum(body: str) -> str:
    return f"<!-- Written by codelake ({key(body.strip())}). Once edited, it is left alone. -->\n{body}"


def is_unedited(text: str) -> bool:
    return text == with_checksum(text.partition("\n")[2])
