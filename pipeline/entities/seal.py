"""The first line of a generated page, which tells whether anyone has written in it since."""

from pipeline.identity import key


def sealed(body: str) -> str:
    return f"<!-- Written by codelake ({key(body.strip())}). Once edited, it is left alone. -->\n{body}"


def is_sealed(text: str) -> bool:
    return text == sealed(text.partition("\n")[2])
