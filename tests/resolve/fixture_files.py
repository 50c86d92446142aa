"""The resolver's fixtures as plain repositories, without the comments that hold their expectations."""

import re
from pathlib import Path

from tests.workspace import files_in

LANGUAGES = ("csharp", "go", "java", "python", "ruby", "rust", "typescript")
MORE_LANGUAGES = ("cpp", "kotlin", "php", "swift")  # left out of the slowest tests
_FIXTURES = Path(__file__).parent / "fixtures"


def fixtures(language):
    """The files of each of a language's fixtures, by its name."""
    return {
        fixture.stem: files_in(re.sub(r" *(#|//) => .*", "", fixture.read_text(encoding="utf-8")))
        for fixture in sorted((_FIXTURES / language).glob("*.txt"))
    }


def merged_fixtures(language):
    """One repository, with each fixture in a folder of its own."""
    return {f"{name}/{path}": text for name, files in fixtures(language).items() for path, text in files.items()}
