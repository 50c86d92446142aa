"""A repository that has lost a part fails the run. One that is only new, shallow or partial does not."""

import shutil

import pytest


@pytest.fixture
def shop(space):
    for number in range(3):
        space.commit({"api/a.py": "".join(f"def f{each}(): ...\n" for each in range(number + 1))})
    return space


def loose_object(space, revision):
    name = space.git("rev-parse", revision)
    return space.repo / ".git/objects" / name[:2] / name[2:]


def assert_fails(space, *flags):
    outcome = space.attempt("index", space.repo, *flags)
    assert outcome.code == 3 and "git" in outcome.err.splitlines()[-1].replace(str(space.folder), ""), outcome.err
    assert not list(space.lake.glob("refs/**/*.json"))


@pytest.mark.parametrize("flags", [(), ("--branch", "main"), ("--subfolder", "api")])
@pytest.mark.parametrize(
    "revision", ["HEAD^{tree}", "HEAD:api", "HEAD:api/a.py", "HEAD~1", "HEAD~1^{tree}", "HEAD~2:api", "HEAD~1:api/a.py"]
)
def test_a_lost_object_fails_the_run(shop, revision, flags):
    loose_object(shop, revision).unlink()
    assert_fails(shop, *flags)


def test_a_corrupt_blob_fails_a_tree_with_edits(shop):
    blob = loose_object(shop, "HEAD~1:api/a.py")
    blob.unlink()
    blob.write_bytes(b"not an object")
    shop.write({"b.py": "x = 1\n"})
    assert_fails(shop)
    shop.index({}, "--skip-blame")


def test_a_lost_commit_of_a_merged_branch_fails_the_run(shop):
    shop.git("switch", "-qc", "side")
    lost = shop.commit({"b.py": "x = 1\n"})
    shop.commit({"c.py": "x = 1\n"})
    shop.git("switch", "-q", "main")
    shop.git("-c", "user.name=dev", "-c", "user.email=dev@example.test", "merge", "--no-ff", "-m", "Merge", "side")
    loose_object(shop, lost).unlink()
    assert_fails(shop)


def test_a_lost_branch_is_not_replaced_by_the_checked_out_one(shop):
    shop.run("source", "add", shop.repo)
    shop.git("switch", "-qc", "wip")
    shop.write({".git/refs/heads/main": ""})
    assert_fails(shop, "--branch", "main")
    assert shop.attempt("backfill", "--from", "2024-01-01", "--to", "2024-01-01").code == 3


def test_a_lost_tree_fails_a_day_rather_than_skips_it(shop):
    shop.run("source", "add", shop.repo, "--subfolder", "api")
    shop.commit({"b.py": "x = 1\n"}, "2024-01-03T12:00:00+00:00")
    loose_object(shop, "HEAD~1^{tree}").unlink()
    assert shop.attempt("backfill", "--from", "2024-01-01", "--to", "2024-01-01").code == 3


def test_a_lost_index_fails_only_the_working_tree(shop):
    shop.write({".git/index": None})
    assert_fails(shop)
    shop.index({}, "--branch", "main")
    shop.git("reset")
    shop.index()


def test_lost_refs_and_reflogs_do_not_make_a_new_repository(shop):
    shop.git("pack-refs", "--all")
    shop.write({".git/packed-refs": None})
    shutil.rmtree(shop.repo / ".git/logs")
    assert_fails(shop)


@pytest.mark.parametrize("words", [("add", "."), ("fetch", "-q", "../shop")])
def test_a_new_repository_may_have_objects(shop, words):
    shop.write({"a.py": "x = 1\n"}, "new")
    shop.git("init", "-q", repo="new")
    shop.git(*words, repo="new")
    assert "no git history" in shop.index(repo="new").err


@pytest.mark.parametrize("flag", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_a_shallow_or_partial_clone_is_not_damaged(shop, flag):
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "-q", flag, shop.repo.as_uri(), str(shop.folder / "thin"))
    assert "no authorship: this is a" in shop.index(repo="thin").err
    assert shop.rows("status")[0]["commit"] == shop.git("rev-parse", "HEAD")


def test_a_folder_that_became_a_file_is_not_damage(shop):
    shop.commit({"b.py/c.py": "x = 1\n"})
    shutil.rmtree(shop.repo / "b.py")
    assert "no authorship" not in shop.index({"b.py": "x = 1\n"}).err


@pytest.mark.parametrize("marker", [".git", ".git/hooks", "shop/.git"])
def test_a_git_folder_without_a_repository_is_passed_over(space, marker):
    (space.folder / marker).mkdir(parents=True)
    assert "no git history" in space.index({"a.py": "x = 1\n"}).err
