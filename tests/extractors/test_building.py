"""Build files, pipelines and API descriptions: what the line-by-line fixtures cannot show."""

import pytest

from extractors.extract import extract
from extractors.registry import matching

SAMPLES = {
    ".github/workflows/a.yml": "jobs:\n  a:\n    env: {A: hunter2}\n    steps:\n    - run: B=hunter2 go hunter2\n",
    ".gitlab-ci.yml": "include: https://u:hunter2@example.test/a.yml?t=hunter2\na:\n  variables: {A: hunter2}\n",
    "Dockerfile": 'FROM a\nENV A=hunter2 \\\n# why\n  B="hunter2 c"\nRUN login -p hunter2\n',
    "Makefile": "export A = hunter2\na: \\\n b\n\tlogin $(A)\n",
    "package.json": '{"dependencies": {"a": "https://u:hunter2@example.test/a"},\n"scripts": {"a": "login hunter2"}}',
    "api.yaml": "swagger: '2.0'\npaths:\n  /a:\n    get: {$ref: 'https://u:hunter2@example.test/a'}\n",
}


def read(path, content):
    return extract(path.rpartition("/")[2], content if isinstance(content, bytes) else content.encode(), matching(path))


@pytest.mark.parametrize("path", SAMPLES)
def test_a_file_saved_on_windows_gives_the_same_facts_and_no_secret(path):
    clean = read(path, SAMPLES[path])
    assert clean.status == "indexed"
    assert clean.links
    assert "hunter2" not in repr(clean)
    for encoding in ("utf-8-sig", "utf-16"):
        assert read(path, SAMPLES[path].replace("\n", "\r\n").encode(encoding)) == clean


@pytest.mark.parametrize(
    ("path", "text", "status", "reason"),
    [
        (".github/workflows/a.yml", "jobs: [", "failed", "not valid YAML"),
        (".gitlab-ci.yml", "a: {", "failed", "not valid YAML"),
        ("api.json", '{\n"openapi": "3.0.0",\n"paths": {', "failed", "not valid JSON"),
        ("package.json", "{", "failed", "not a valid manifest"),
        ("Dockerfile", "RUN a\n", "failed", "no FROM"),
        ("Dockerfile", "FROM a\n{% if b %}\n", "partial", "line 2"),
        ("Makefile", "a:\n    echo spaces\n", "partial", "line 2"),
        (".travis.yml", "language: c\ndeploy:\n  script: a\n", "skipped", "no format"),
        ("data.json", '{"kind": "object", "responses": []}', "skipped", "no format"),
    ],
)
def test_broken_and_unrelated_files_have_a_reason(path, text, status, reason):
    facts = read(path, text)
    assert facts.status == status
    assert reason in facts.reason


def test_quoted_values_in_a_dockerfile_set_no_further_variables():
    facts = read(
        "Dockerfile",
        r"""FROM scratch
ENV A="x \" B=1" C='y D=2' E=z\ F=3""",
    )
    assert [link.name for link in facts.links] == ["A", "C", "E"]


def test_make_variables_that_multiply_stay_bounded():
    doubling = "".join(f"V{n + 1} := $(V{n}) $(V{n})\n" for n in range(80))
    facts = read("Makefile", f"V0 = x\n{doubling}L = $(L) $(L)\na: $(V80) $(L)\n")
    assert [found.symbol for found in facts.definitions] == ["", "a"]


def test_jobs_test_and_deploy_the_files_that_their_commands_reach(space):
    test, go_test = "def test_a(): ...\n", "package a\n"
    space.index(
        {
            ".gitlab-ci.yml": """
                unit: {script: [pytest -k slow tests/unit, go test ./a]}
                ship: {script: [docker build --push -t a api, kubectl apply -f deploy/]}
            """,
            "tests/unit/test_a.py": test,
            "tests/slow/test_b.py": test,
            "a/a_test.go": go_test,
            "a/b/b_test.go": go_test,
            "api/Dockerfile": "FROM a\n",
            "deploy/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n",
        },
        "--skip-blame",
    )
    assert space.edges("tested_by") == {
        (path, ".gitlab-ci.yml::unit") for path in ("tests/unit/test_a.py::", "a/a_test.go::")
    }
    assert space.edges("deployed_by") == {
        (path, ".gitlab-ci.yml::ship") for path in ("api/Dockerfile::", "deploy/a.yaml::")
    }
