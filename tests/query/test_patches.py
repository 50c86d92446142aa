"""Diffs as git's settings, other programs and editors leave them."""

from contextlib import suppress
from random import Random

import pytest

from pipeline.errors import UsageError
from pipeline.lake.connection import Connection
from pipeline.lake.lake import Lake
from pipeline.query.changes.from_patch import changes_in
from pipeline.query.patches import patch_text
from tests.damage import damaged
from tests.workspace import Workspace

PAY = "def fee():\n    return 1\n\n\ndef tip():\n    return 2\n"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("patches"))
    space.commit({"b/pay.py": PAY, "é.txt": "a\rb\n"})
    space.index({}, "--skip-blame")
    space.write({"b/pay.py": PAY.replace("2", "3\n    pass\n    pass"), "é.txt": "c\n"})
    return space


@pytest.fixture(scope="module")
def changed(shop):
    connection = Connection(Lake.open(shop.lake))
    names = dict(connection.query("SELECT node_id, name FROM nodes").rows)
    return lambda patch: [names[seed.node_id] for seed in changes_in(connection, patch_text(patch.encode())).seeds]


@pytest.mark.parametrize("flag", ["-U3", "-U0", "--color=always", "--no-prefix", "--patch-with-stat"])
def test_settings_of_git(shop, changed, flag):
    assert changed(shop.git("diff", flag)) == ["tip"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("old/b/pay.py\t2024-01-01", "new/b/pay.py"),
        ("old\\b\\pay.py", "new\\b\\pay.py"),
        ("a/b/pay.py ", "b/b/pay.py "),
    ],
)
def test_headers_of_other_programs(changed, old, new):
    assert changed(f"--- {old}\n+++ {new}\n@@ -6 +6 @@\n-    return 2\n+    return 3\n") == ["tip"]


@pytest.mark.parametrize(
    ("patch", "message"),
    [
        ("    diff --git a/x b/x\n    --- a/x\n    +++ b/x\n", "not a unified diff"),
        ("--- a/x\n+++ b/x\n@@@ -1,1 -1,1 +1,1 @@@\n++a\n", "combined diff"),
        ("--- a/x\n+++ b/x\n@@ -1,2 +1,9 @@\n a\n", "cut short in x"),
        (f"--- a/x\n+++ b/x\n@@ -{'1' * 5000} +1 @@\n", "damaged hunk header"),
    ],
    ids=range(4),
)
def test_what_cannot_be_read_is_refused(changed, patch, message):
    with pytest.raises(UsageError, match=message):
        changed(patch)


def test_a_damaged_diff_gives_definitions_or_a_message(shop, changed):
    random, patch = Random(0), shop.git("diff")
    for text in (patch.replace("\\303", "\\x"), *(damaged(patch, random) for _ in range(40))):
        with suppress(UsageError):
            assert set(changed(text)) <= {"pay.py", "fee", "tip"}
