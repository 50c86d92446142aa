"""Follows renames through histories that are written down as commits with their parents and steps."""

import random

from pipeline.lake.commit_log.renames import ancestors_first, last_names

KINDS = {"+": "added", "~": "modified", "-": "deleted"}


def names(**commits):
    """A commit is `parents: steps`, and a step is `+a`, `~a`, `-a` or `a>b`. The last commit is the tip."""
    parents = {name: text.partition(":")[0].split() for name, text in commits.items()}
    steps = {
        name: [
            (KINDS[step[0]], step[1:], None) if step[0] in KINDS else ("renamed", *reversed(step.split(">")))
            for step in text.partition(":")[2].split()
        ]
        for name, text in commits.items()
    }
    ordered = ancestors_first(parents, list(commits)[-1])
    found = iter(last_names(ordered, parents, steps))
    return {name: [next(found) for _ in steps[name]] for name in ordered if steps[name]}


def test_a_rename_that_was_picked_onto_another_branch_is_one_rename():
    found = names(r=":+a", m1="r:a>b", m2="m1:b>c", s1="r:", s2="s1:", s3="s2:a>b", tip="m2 s3:")
    assert found == {"r": ["c"], "m1": ["c"], "m2": ["c"], "s3": ["c"]}


def test_a_file_that_two_branches_added_is_one_file():
    assert names(r=":", m="r:+a", s="r:+a", both="m s:", tip="both:a>b") == {"m": ["b"], "s": ["b"], "tip": ["b"]}


def test_a_file_that_a_merge_kept_goes_on():
    assert names(r=":+a", s="r:-a", kept="r s:", tip="kept:a>b") == {"r": ["b"], "s": ["b"], "tip": ["b"]}


def test_a_file_that_a_merge_added_is_not_the_one_that_had_its_name():
    assert names(r=":+a", m="r:a>b", merge="r m:", tip="merge:~a") == {"r": ["b"], "m": ["b"], "tip": ["a"]}


def test_random_histories_agree_with_files_that_know_their_identity():
    """Each side branch edits the files as they were named when it forked, while the main one moves them about."""
    chance, commits, expected = random.Random(1), {"c0": ":"}, {}
    trees, tip = {"c0": {}}, "c0"
    for number in range(1, 400):
        name, tree, fork = f"c{number}", dict(trees[tip]), chance.choice(list(trees)[-30:])
        free = chance.choice([path for path in "abcdefgh" if path not in tree])
        parents = tip
        if trees[fork] and chance.random() < 0.4:
            path = chance.choice(sorted(trees[fork]))
            commits[f"s{number}"], expected[f"s{number}"] = f"{fork}:~{path}", trees[fork][path]
            parents, step = f"{tip} s{number}", ""
        elif len(tree) < 5:
            step = f"+{free}"
            tree[free] = expected[name] = number
        else:
            old = chance.choice(sorted(tree))
            step = f"{old}>{free}"
            tree[free] = expected[name] = tree.pop(old)
        commits[name], trees[name], tip = f"{parents}:{step}", tree, name
    last = {file: path for path, file in trees[tip].items()}
    assert sum(name[0] == "s" for name in expected) > 100
    assert names(**commits) == {name: [last[file]] for name, file in expected.items()}
