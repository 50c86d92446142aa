"""No credential in a dependency's URL reaches a file's facts, and so the cache or a table."""

import msgspec
import pytest

from extractors.packed import Packed
from tests.dependencies.trees import facts_of, read

URLS = [
    "https://ann:hunter2@example.com/a.git",
    "https://hunter2@example.com/a.git",
    "https://ann:hunter2/x@y@example.com/a.git",
    "https://example.com/a.git?key=hunter2",
    "https://example.com/Kq9ZpL2hunter2vB8c/a.git",
]
FILES = [
    ("requirements.txt", "--extra-index-url URL\n-e git+URL#egg=a\nb @ URL\n"),
    ("pyproject.toml", "[project]\ndependencies = ['a @ git+URL', 'b URL']\n[tool.poetry.dependencies]\nc.git = 'URL'"),
    ("setup.cfg", "[options]\ninstall_requires =\n  a @ URL\n"),
    ("setup.py", "NEEDS = ['a @ git+URL']\nsetup(install_requires=NEEDS, dependency_links=['URL'])"),
    ("Pipfile", "[packages]\na = {git = 'URL'}"),
    ("Pipfile.lock", '{"default": {"a": {"git": "URL"}}}'),
    ("uv.lock", "version = 1\n[[package]]\nname = 'a'\nsource = {git = 'URL'}"),
    ("poetry.lock", "[[package]]\nname = 'a'\nversion = '1'\nsource = {type = 'git', url = 'URL'}\n[metadata]"),
    ("package.json", '{"dependencies": {"a": "git+URL"}}'),
    ("package-lock.json", '{"dependencies": {"a": {"version": "git+URL"}}}'),
    ("package-lock.json", '{"lockfileVersion": 3, "packages": {"node_modules/a": {"resolved": "URL"}}}'),
    ("pnpm-workspace.yaml", "catalog:\n  a: URL"),
    ("pnpm-lock.yaml", "lockfileVersion: 9\npackages:\n  a@URL:\n    resolution:\n      tarball: URL"),
    ("yarn.lock", '"a@URL":\n  version "1.0.0"\n  resolved "URL"'),
    ("yarn.lock", '__metadata:\n  version: 8\n"a@URL":\n  version: 1.0.0\n  resolution: "a@URL"'),
    ("bun.lock", '{"lockfileVersion": 1, "packages": {"a": ["a@git+URL", {}]}}'),
    ("Cargo.toml", "[dependencies]\na = {git = 'URL'}\n[patch.'URL']\na = {path = 'a'}"),
    ("Cargo.lock", "[[package]]\nname = 'a'\nversion = '1.0.0'\nsource = 'git+URL'"),
    ("Gemfile", "source 'URL'\ngem 'a', git: 'URL'"),
    ("Gemfile.lock", "GIT\n  remote: URL\n  revision: abc\n  specs:\n    a (1.0)\nDEPENDENCIES\n  a!"),
    ("composer.json", '{"require": {"a/a": "1"}, "repositories": [{"url": "URL"}]}'),
    ("build.gradle", "ext.feed = 'URL'\next.password = 'hunter2.x'\ndependencies { api 'a:a:1' }"),
    ("a.csproj", "<P><PropertyGroup><Feed>URL</Feed></PropertyGroup><PackageReference Include='a'/></P>"),
    (
        "pom.xml",
        "<project><properties><feed>URL</feed></properties><dependencies><dependency>"
        "<groupId>a</groupId><artifactId>a</artifactId></dependency></dependencies></project>",
    ),
]


@pytest.mark.parametrize(("path", "text"), FILES, ids=[path for path, _ in FILES])
def test_urls(path, text):
    for url in URLS:
        content = text.replace("URL", url)
        assert read({path: content})[0], url
        assert b"hunter2" not in msgspec.msgpack.encode(Packed.of(facts_of(path, content))), url


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("git+https://ann:hunter2@example.com/a.git#v1.2", "git+https://example.com/a.git#v1.2"),
        ("git+ssh://git@example.com/a.git#semver:^1", "git+ssh://git@example.com/a.git#semver:^1"),
        ("https://example.com/a.tgz#token=hunter2", "https://example.com/a.tgz"),
        ("ann:hunter2@example.com:team/a.git", "example.com:team/a.git"),
        ("patch:a@https%3A//ann%3Ahunter2@example.com/a.tgz#a.patch", "patch:a@https://example.com/a.tgz#a.patch"),
    ],
)
def test_the_rest_of_the_url_is_kept(written, stored):
    assert [row.requirement for row in read({"package.json": f'{{"dependencies": {{"a": "{written}"}}}}'})[0]] == [
        stored
    ]


def test_a_parsers_message_that_quotes_a_url():
    reason = facts_of("Cargo.lock", f"['{URLS[1]}']\n['{URLS[1]}']\n").reason
    assert "example.com" in reason
    assert "hunter2" not in reason


def test_gradle_properties_keep_only_versions():
    facts = facts_of("gradle.properties", "kitVersion=1.2.3\nsigning.password=24680\nrepoKey=hunter2\n")
    assert b"1.2.3" in facts.dependencies
    assert b"24680" not in facts.dependencies
    assert b"hunter2" not in facts.dependencies
