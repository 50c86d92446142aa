"""Each format gives its rows, however the file was saved."""

import pytest

from extractors import registry
from tests.dependencies.trees import FIXTURES, described, read, tree

SAVED = {
    "plain": str.encode,
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no last line end": lambda text: text.rstrip().encode(),
    "blank lines at the ends": lambda text: f"\n{text}\n\n".encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", FIXTURES)
def test_rows(name, saved):
    rows, problems = read({path: SAVED[saved](text) for path, text in tree(name).items()})
    assert problems == {}
    assert described(rows) == FIXTURES[name]["rows"].splitlines()


def test_every_reader_has_a_fixture():
    readers = {one.name for one in registry.EXTRACTORS if one.module.startswith("extractors.dependencies.")}
    run = {one.name for name in FIXTURES for path in tree(name) for one in registry.matching(path)}
    assert readers - run == set()


def test_the_order_of_the_files_does_not_matter():
    files = {f"{name}/{path}": text for name in FIXTURES for path, text in tree(name).items()}
    assert read(files) == read(dict(reversed(files.items())))


def test_purls():
    purls = {row.purl for name in FIXTURES for row in read(tree(name))[0]}
    assert purls >= {
        "pkg:pypi/zope-interface",
        "pkg:npm/%40kit/test@1.2.0",
        "pkg:golang/example.com/router/v2@v2.1.0",
        "pkg:cargo/serde@1.0.203",
        "pkg:maven/org.kit/json@2.16.1",
        "pkg:nuget/Kit.Json@13.0.3",
        "pkg:gem/nokogiri@1.16.0",
        "pkg:composer/kit/log@v3.5.0",
    }


@pytest.mark.parametrize(
    ("path", "is_read"),
    [
        ("test_requirements.txt", True),
        ("requirements-dev.in", True),
        ("docs/requirements.pip", True),
        ("requirements/py311/base.txt", True),
        ("ci/min-constraints.txt", True),
        ("requirements/README.txt", False),
        ("MANIFEST.in", False),
        ("notes.txt", False),
    ],
)
def test_which_files_hold_requirements(path, is_read):
    assert [one.name for one in registry.matching(path)] == ["requirements.read"] * is_read


@pytest.mark.parametrize("path", ["package-lock.json", "web/pnpm-lock.yaml", "packages.lock.json", "uv.lock"])
def test_a_lock_file_has_one_extractor_and_its_own_limit(path):
    assert [one.language for one in registry.matching(path)] == ["lockfile"]
    assert registry.max_bytes(path) == 64 * 2**20 > registry.max_bytes("package.json")
