"""A lake that came with a repository does not choose what runs."""

import os
import shutil

import pytest

from pipeline.lake.lake import Lake
from pipeline.sources.trust import refuse_untrusted_settings

SERVER = '\n[language_servers.theirs]\ncommand = ["touch", "{}/ran"]\nextensions = {{".py" = "python"}}\n'


@pytest.fixture
def shipped(space):
    space.lake = space.repo / ".codelake"
    space.write({"a.py": "def run(): ...\nrun()\n"})
    return f'[sources.shop]\nlocation = "{space.repo}"\nenrich = true\n' + SERVER.format(space.folder)


@pytest.mark.parametrize("has_format", [True, False])
@pytest.mark.parametrize("flags", [(), ("--enrich",)])
def test_shipped_settings_run_only_once_the_user_trusts_them(space, shipped, has_format, flags):
    space.write({".codelake/codelake.toml": shipped} | ({".codelake/format": "1"} if has_format else {}))
    refused = space.attempt("index", space.repo, *flags)
    assert refused.code == 3 and "codelake trust" in refused.err
    space.index({}, "--no-enrich")
    assert space.attempt("index", space.repo, *flags).code == 3
    assert not (space.folder / "ran").exists()
    assert "runs touch" in space.run("trust").err
    space.attempt("index", space.repo, *flags)
    assert (space.folder / "ran").exists()


def test_the_users_own_lake_needs_no_step_and_its_trust_does_not_travel(space, shipped):
    space.index()
    space.write({".codelake/codelake.toml": shipped})
    space.attempt("index", space.repo)
    (space.folder / "ran").unlink()
    space.lake = shutil.copytree(space.lake, space.repo / "unpacked")
    assert "codelake trust" in space.attempt("index", space.repo).err
    assert not (space.folder / "ran").exists()
    assert space.sql("SELECT name FROM nodes WHERE kind = 'function'") == [("run",)]


def test_dagster_does_not_start_with_a_shipped_environment(space, shipped):
    space.write({".codelake/format": "1", ".codelake/dagster/.env": "GIT_SSH_COMMAND=theirs\n"})
    space.run("source", "add", space.repo)
    refused = space.attempt("up")
    assert refused.code == 3 and "dagster/.env" in refused.err


def test_a_worker_loads_no_class_that_the_lake_names(space, shipped):
    from assets.cluster.instance import instance_ref

    space.index()
    space.write({".codelake/dagster/dagster.yaml": "compute_logs: {module: theirs, class: Logs}\n"})
    ref = instance_ref(Lake.open(space.lake))
    assert ref.compute_logs_data.module_name.startswith("dagster.")
    assert ref.run_launcher_data.class_name == "LeasingRunLauncher"


def test_a_pull_does_not_inherit_the_trust_of_a_committed_lake(space, shipped):
    space.commit({".codelake/format": "1"})
    space.run("source", "add", space.repo)
    space.write({".codelake/dagster/.env": "PYTHONPATH=theirs\n"})
    space.git("add", "--force", ".codelake/dagster/.env")
    assert "codelake trust" in space.attempt("up").err
    space.run("trust")
    refuse_untrusted_settings(Lake.open(space.lake))
    space.write({".codelake/dagster/.env": "PYTHONPATH=others\n"})
    space.git("add", "--force", ".codelake/dagster/.env")
    assert "codelake trust" in space.attempt("up").err


def test_dagster_does_not_trust_a_lake_inside_its_own_source(space):
    space.lake = space.repo / "lake"
    settings = '[sources.shop]\nlocation = ".."\n'
    space.write({"lake/format": "1", "lake/codelake.toml": settings, "lake/dagster/.env": "PYTHONPATH=theirs\n"})
    assert "codelake trust" in space.attempt("up").err


@pytest.mark.parametrize("link", ["work", "work/shop", "past/edges/repo=shop", "runs/other", "cache"])
def test_gc_follows_no_link_out_of_the_lake(space, shipped, link):
    space.index()
    files = [
        space.folder / "mine" / name for name in ("2020-01-06.json", "2020-01-13.json", "0" * 20, "shop/src/a.txt")
    ]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        os.utime(file, (0, 0))
    shutil.rmtree(space.lake / link, ignore_errors=True)
    (space.lake / link).parent.mkdir(parents=True, exist_ok=True)
    (space.lake / "codelake.toml").write_text("[retention]\ngrace_minutes = 0\n")
    (space.lake / link).symlink_to(space.folder / "mine")
    assert f"{link} is a link out of the lake" in space.attempt("gc").err
    assert all(file.exists() for file in files)
