"""A broken file costs that file, a bad entry costs that entry, and both leave a reason."""

import random

import pytest

from extractors import registry
from tests.dependencies.trees import FIXTURES, facts_of, read, tree

LOCKS = {
    f"{name}/{path}": text for name in FIXTURES for path, text in tree(name).items() if registry.is_lock_file(path)
}


@pytest.mark.parametrize("path", LOCKS)
def test_merge_conflict(path):
    first, rest = LOCKS[path].split("\n", 1)
    facts = facts_of(path, f"{first}\n<<<<<<< HEAD\n=======\n>>>>>>> theirs\n{rest}")
    assert (facts.status, facts.dependencies) == ("failed", b"")
    assert facts.reason == "not a valid lock file: it has merge conflict markers at line 2"


@pytest.mark.parametrize(
    ("path", "cut_before"),
    [
        ("npm/package-lock.json", '"node_modules/ms"'),
        ("pnpm/pnpm-lock.yaml", "snapshots:"),
        ("pnpm/pnpm-lock.yaml", "est@1.2.0':"),
        ("yarn/classic/yarn.lock", '  version "5.3.0"'),
        ("yarn/classic/yarn.lock", '3.0"'),
        ("yarn/berry/yarn.lock", '"path-parse@npm'),
        ("cargo/Cargo.lock", '0.2.155"'),
        ("uv/uv.lock", '[[package]]\nname = "pluggy"'),
        ("python_tools/poetry/poetry.lock", "[metadata]"),
        ("ruby/Gemfile.lock", "    racc (1"),
        ("gradle/web/gradle.lockfile", ":1.14"),
    ],
)
def test_truncation(path, cut_before):
    assert "may be truncated" in facts_of(path, LOCKS[path].partition(cut_before)[0]).reason


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package-lock.json", '{"lockfileVersion": 42}'),
        ("packages.lock.json", '{"version": 42}'),
        ("pnpm-lock.yaml", "lockfileVersion: '42.0'"),
        ("yarn.lock", "__metadata:\n  version: 42"),
        ("yarn.lock", "# yarn lockfile v42"),
        ("Cargo.lock", "version = 42"),
        ("uv.lock", "version = 42"),
        ("poetry.lock", "[metadata]\nlock-version = '42.0'"),
    ],
)
def test_unknown_version(path, text):
    facts = facts_of(path, text)
    assert facts.status == "failed"
    assert "unknown lockfile version 42" in facts.reason


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("requirements.txt", "good\nbad ==== 1\n", "line 2 is not a requirement"),
        ("pyproject.toml", "[project]\ndependencies = ['good', 7]", "7 is not a PEP 508 requirement"),
        ("pyproject.toml", "[project]\ndependencies = 'x'\n[build-system]\nrequires = ['good']", "is not a list"),
        ("package.json", '{"dependencies": {"good": "1", "bad": 1}}', "`bad` in `dependencies`"),
        ("package.json", '{"dependencies": {"good": "1"}, "devDependencies": ["a"]}', "`devDependencies` is not a"),
        ("Cargo.toml", "[dependencies]\ngood = '1'\nbad = 1", "`bad` has neither"),
        ("go.mod", "require (\ngood v1.0.0\nbad\n)", "`require bad` is malformed"),
        ("Gemfile", "gem 'good'\ngem \"bad-#{x}\"", "line 2 has a computed name"),
        ("a.csproj", "<P><PackageReference Include='good'/><PackageReference/></P>", "has no Include"),
        ("build.gradle", "dependencies { api 'a:good:1'; api Libs.bad }", "`Libs.bad` is in no script"),
    ],
)
def test_one_bad_entry(path, text, cause):
    rows, problems = read({path: text})
    assert [row.name.removeprefix("a:") for row in rows] == ["good"]
    assert problems[path].startswith("not all dependencies were read: ")
    assert cause in problems[path]


def test_an_odd_dependency_section_leaves_the_resolver_its_manifest():
    facts = facts_of("package.json", '{"name": "shop", "main": "a.js", "dependencies": "none"}')
    assert (facts.status, facts.manifest["package"]["main"]) == ("partial", "a.js")


def test_prose_with_the_name_of_a_requirements_file_is_skipped():
    facts = facts_of("system-requirements.txt", "You need a computer.\nIt needs a disk.\nThe disk needs room.\n")
    assert (facts.status, facts.reason) == ("skipped", "most of its lines are not pip requirements")


def test_xml_entities_are_refused():
    assert "declares XML entities" in facts_of("packages.config", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>').reason


@pytest.mark.parametrize("name", FIXTURES)
def test_damage_never_faults_a_reader_or_the_linking(name):
    chance, files, reasons = random.Random(name), tree(name), []
    for _ in range(40):
        path = chance.choice(sorted(files))
        start = chance.randrange(len(files[path]))
        inserted = chance.choice(["", '"', "[]", "{}", "1", "\n", "@", "/", ":"])
        damaged = files[path][:start] + inserted + files[path][start + chance.randrange(12) :]
        reasons += read(files | {path: damaged})[1].values()
    assert reasons
    assert not [reason for reason in reasons if "extractor fault" in reason]
