"""The ids of the tests to run. `runners.txt` is one repository with a project for each runner."""

import difflib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.query.affected import affected_tests
from tests.workspace import Workspace, files_in

FILES = files_in(Path(__file__).with_name("runners.txt").read_text())
TILL = "tests/test_till.py::"
DOTNET = "FullyQualifiedName~Acme.Tests.VaultTests"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("runners"))
    saved_on_windows = {"kit/tox.ini": FILES["kit/tox.ini"].replace("\n", "\r\n").encode()}
    space.index(FILES | saved_on_windows, "--skip-blame")
    return space


def lines(shop, words):
    return shop.run("affected", *words.split(), "--tests-only").out.splitlines()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("ring", [f"{TILL}test_ring", f"{TILL}TestTill::test_ring", f"{TILL}TestTill::TestDrawer::test_ring"]),
        # A fixture, a helper, a mixin's test that one subclass replaces, and a base class's `setUp`
        (
            "seed helped inherit prepare",
            [f"{TILL}test_seed", f"{TILL}test_helped", f"{TILL}TestCash::test_inherit", f"{TILL}Sale"],
        ),
        # A hook in conftest.py, a method that unittest calls, an imported test, and a file's top level
        (
            "plug hooked shared load",
            [
                "tests/plugged/test_plugged.py",
                "tests/test_hooks.py::HookTest",
                "tests/test_imported.py",
                "tests/test_top.py",
            ],
        ),
        ("automatic", ["tests/plugged/test_plugged.py"]),
        ("cut --folder ./kit/", ["tests/check_saw.py::it_cuts", "tests/check_saw.py::SawSuite::it_cuts"]),
        ("publish", ["blog.tests.PostTests.test_publish"]),
        ("prepare Weigh --runner unittest", ["tests.test_till.Sale"]),
        ("Weigh Suited", ["^TestWeigh$", "^FuzzWeigh$", "^TestSuite$"]),
        ("Boot", ["^TestWeigh$", "^TestWeighTwice$", "^FuzzWeigh$", "^TestSuite$"]),
        (
            "total start --runner jest --folder web",
            [r"\\[id\\]\ \\(old\\)/cart\\+.test.js", "__tests__/start.js", "__tests__/totals.js"],
        ),
        (
            "Safe.lock Safe.field Safe.base",
            [f"acme.{name}" for name in ("FieldTest", "SafeTest#holds", "SafeTest#locks", "SafeTest#locksOften")]
            + ["acme.SafeTest$Door#locks"],
        ),
        ("turnKey", ["acme.KeyTest#turns twice", "acme.KeySpec"]),
        ("Safe.before --runner gradle", ["--tests=acme.SafeTest", "--tests=acme.SafeTest$Door"]),
        ("Vault.Seal", [f"{DOTNET}.Holds", f"{DOTNET}.Seals", f"{DOTNET}+Door.Seals"]),
        ("Vault.Build", [f"{DOTNET}.", f"{DOTNET}+Door."]),
        ("tare zero", ["pan::tests::tares", "pan::made::", "tares_outside"]),
        ("Lamp.light --runner phpunit", [rf"Site\\LampTest::{name}\b" for name in ("testLights", "glows")]),
        ("Lamp.wire", [r"Site\\LampTest::"]),
        ("Lamp.light --runner pest", ["site/tests/GlowTest.php", "site/tests/LampTest.php"]),
        ("Bell.polish", ["gem/spec/bell_spec.rb"]),
    ],
)
def test_the_lines_for_a_runner(shop, words, expected):
    assert lines(shop, words) == expected


def test_each_file_gets_its_own_runner(shop):
    rows = shop.rows(
        "affected", "total", "menu.ts::open", "parse", "Bell.chime", "tests/it's odd/test_a b.py::test_odd"
    )
    assert {row["test_id"]: row["runner"] for row in rows if row["section"] == "test"} == {
        "web/[id] (old)/cart+.test.js": "jest",
        "web/__tests__/totals.js": "jest",
        "web/e2e/cart.spec.js": "playwright",
        "ui/[a] b/menu.test.ts": "vitest",
        "cli/test/[a] b.js": "mocha",
        "gem/spec/bell_spec.rb": "rspec",
        "gem/test/bell_test.rb": "minitest",
        "tests/it's odd/test_a b.py::test_odd": "pytest",
    }


def test_what_one_command_cannot_run_is_said(shop):
    answer = shop.run("affected", "total", "ring", "--tests-only")
    assert "these are for several runners: jest (2), playwright (1), pytest (3); choose with --runner" in answer.err
    assert "a project in a subfolder: web/ (3)" in answer.err


def test_a_test_that_the_diff_deletes_is_no_id(shop):
    after = {
        "tests/test_top.py": "",
        "site/blog/tests.py": FILES["site/blog/tests.py"].replace("test_publish", "test_renamed"),
        "go/till/till_test.go": re.sub(r"func Fuzz.*\n", "", FILES["go/till/till_test.go"]),
    }
    patch = "".join(
        line
        for path, text in after.items()
        for line in difflib.unified_diff(
            FILES[path].splitlines(True), text.splitlines(True), path, path if text else "/dev/null"
        )
    )
    answer = affected_tests(Connection(Lake(shop.lake)), ["Weigh"], patch)
    assert answer[0] == ["blog.tests", "^TestWeigh$"]


def test_a_helper_file_is_no_test(shop):
    answer = shop.run("affected", "unseen", "--tests-only")
    assert not answer.out
    assert "no tests to run: it reaches test code (tests/helpers.py)" in answer.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--runner nose", "unknown test runner 'nose': choose one of pytest,"),
        ("--folder web", "--folder needs --tests-only"),
        ("--tests-only --folder wbe", "no folder 'wbe'"),
        ("--tests-only --format json", "read the column `test_id`"),
    ],
)
def test_a_wrong_option_is_refused(shop, words, message):
    answer = shop.attempt("affected", "ring", *words.split())
    assert (answer.code, answer.out) == (2, "")
    assert message in answer.err


@pytest.mark.skipif(not shutil.which("xargs"), reason="needs xargs")
def test_pytest_takes_the_lines_through_xargs(shop):
    done = subprocess.run(
        ["xargs", sys.executable, "-m", "pytest", "-q"],
        input="\n".join(lines(shop, "ring prepare inherit spaced bracketed")),
        cwd=shop.repo,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "10 passed" in done.stdout, done.stdout + done.stderr


def test_an_overriding_set_up_spares_its_siblings(space):
    cases = "".join(
        f"class {name}(Base):\n    def setUp(self): super().setUp()\n    def test_it(self): ...\n" for name in "AB"
    )
    space.index({"test_all.py": f"import unittest\nclass Base(unittest.TestCase):\n    def setUp(self): ...\n{cases}"})
    for changed, classes in (("A.setUp", "A"), ("Base.setUp", "AB")):
        assert space.run("affected", changed, "--tests-only").out.split() == [f"test_all.py::{n}" for n in classes]
