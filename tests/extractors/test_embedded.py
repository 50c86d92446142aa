"""Files that hold code among other things keep their own lines, and scripts are known by their first line."""

import json

import pytest

from extractors import registry
from extractors.extract import extract

CELLS = [
    {"cell_type": "markdown", "source": ["load()"]},
    {
        "cell_type": "code",
        "outputs": [{"text": ["load()"]}],
        "source": [
            "%matplotlib inline\n",
            "from cleaning import drop, load\n",
            "def tidy():\n",
            "    names = !ls\n",
            '    return ["grüß", drop()]\n',
            "%time load()",
        ],
    },
    {"cell_type": "code", "source": "%%bash\nload()"},
]
SITES = """
SELECT s.path, s.line, s.col, name FROM sites s JOIN edges e USING (edge_hash) JOIN nodes ON node_hash = target_hash
WHERE edge_type = 'calls' ORDER BY ALL
"""


def place(text, name):
    before = text[: text.index(name)].encode()
    return before.count(b"\n") + 1, len(before.rpartition(b"\n")[2]) + 1


def test_calls_are_at_the_lines_and_columns_of_the_files_themselves(space):
    notebook = json.dumps({"cells": CELLS}, indent=1, ensure_ascii=False)
    one_line = json.dumps({"cells": CELLS})
    component = (
        '<template>\n<p title="ü">{{ 1 &lt; ring() }}</p>\n</template>\n<script setup>function ring () {}</script>'
    )
    files = {"a.ipynb": notebook, "b.ipynb": one_line, "C.vue": component}
    space.index({"cleaning.py": "def drop(): ...\ndef load(): ...", **{p: t.encode() for p, t in files.items()}})
    expected = [("C.vue", *place(component, "ring()"), "ring")]
    for path in ("a.ipynb", "b.ipynb"):
        line, column = place(files[path], "time load")
        expected += [(path, *place(files[path], "drop()"), "drop"), (path, line, column + 5, "load")]
    assert space.sql(SITES) == expected
    lines = place(notebook, "def tidy")[0], place(notebook, "drop()")[0]
    assert space.sql("SELECT start_line, end_line FROM nodes WHERE path = 'a.ipynb' AND name = 'tidy'") == [lines]


def test_a_script_is_read_from_a_commit_and_again_when_its_shebang_changes(space):
    files = {
        "bin/run": "#!/usr/bin/env python3\ndef go(): ...",
        "bin/up": "#!/usr/bin/perl\n",
        "LICENSE": "x",
        "a.groovy": "",
    }
    languages = "SELECT path, language, status FROM files WHERE language IS NOT NULL ORDER BY path"
    unread = [("a.groovy", "groovy", "skipped"), ("bin/up", "perl", "skipped")]
    space.commit(files)
    space.index(None, "--branch", "main", "--skip-blame")
    assert space.sql(languages) == [unread[0], ("bin/run", "python", "indexed"), unread[1]]
    space.commit({"bin/run": "#!/usr/bin/env node\nfunction went() {}"})
    space.index(None, "--skip-blame")
    assert space.sql("SELECT symbol, language FROM nodes WHERE kind = 'function'") == [("went", "typescript")]


def test_a_suffix_that_php_shares_is_read_only_after_its_opening_tag(space):
    files = {
        "shop.module": "<?php\nrequire 'cart.inc';\nrequire 'gone.inc';\nadd();",
        "cart.inc": "\ufeff<?PHP function add() {}",
        "bin/shop": "#!/usr/bin/env php\n<?php add();",
        "table.inc": "int add(void);",
        "debian/shop.install": "#!/bin/sh\nadd",
    }
    space.index(files, "--skip-blame")
    read = "SELECT path FROM files WHERE status = 'indexed' AND language = 'php' ORDER BY path"
    assert space.sql(read) == [("bin/shop",), ("cart.inc",), ("shop.module",)]
    assert space.sql("SELECT count(*) FROM files WHERE status = 'skipped'") == [(2,)]
    assert space.sql("SELECT path FROM edges WHERE edge_type = 'calls' ORDER BY 1") == [("bin/shop",), ("shop.module",)]


@pytest.mark.parametrize(
    ("name", "text", "status", "reason"),
    [
        ("a.vue", "<template>\n\n<p :a='1 +* '/></template>", "partial", "syntax error at line 3"),
        ("a.vue", "<template lang='pug'>p</template>", "partial", "its template is in pug, which is not read"),
        ("a.ipynb", '{"cells": [', "failed", "not valid JSON, so not a notebook"),
        ("a.ipynb", '{"metadata": {"kernelspec": {"language": "R"}}}', "skipped", "a notebook in another language"),
        ("a.component.html", "<!DOCTYPE html>", "skipped", "no extractor reads"),
    ],
)
def test_what_cannot_be_read_has_a_reason(name, text, status, reason):
    facts = extract(name, text.encode(), registry.matching(name))
    assert (facts.status, facts.reason[: len(reason)]) == (status, reason)


@pytest.mark.parametrize("name", ["a.vue", "a.svelte", "a.astro", "a.component.html", "a.erb", "a.razor", "a.cshtml"])
def test_a_file_that_is_cut_off_anywhere_is_still_read(name):
    text = (
        """x<template><A b="{c}" {...d} v-for="(e, f) in g" *h="let i of j | k: 1" @l="@(m)">{{ n }}{#each o as {p}}"""
        """{q && <B/>}{/each}@if (r) { <s>@t.u("v")</s> } @code { int w; }<% x %><!-- y --></A></template>"""
    )
    statuses = {extract(name, text[:end].encode(), registry.matching(name)).status for end in range(len(text) + 1)}
    assert statuses <= {"indexed", "partial"}
