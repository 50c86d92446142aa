"""Deployment files that are written as JSON, saved on Windows, or broken."""

import json
from pathlib import Path

import msgspec
import pytest

from extractors.extract import extract
from extractors.registry import matching

SECRET = "hunter2"
POD = f"""\
apiVersion: v1
kind: Pod
metadata: {{name: web, labels: {{app: web}}}}
spec:
  containers:
    - env: [{{name: DB_HOST, value: {SECRET}}}]
"""
SAMPLES = {
    "pod.yaml": POD,
    "secret.yaml": f"apiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\nstringData: {{KEY: {SECRET}}}\n",
    "values.yaml": f"db:\n  password: {SECRET}\n",
    "templates/a.yaml": '{{ define "a" }}\n{{ .Values.a | default "hunter2" }}\n{{ end }}\n',
    "compose.yaml": f"services:\n  a:\n    environment: [URL=db://u:{SECRET}@{SECRET}:1]\n",
    "stack.yaml": f"Parameters:\n  A: {{Default: {SECRET}}}\nResources:\n  B: {{Type: AWS::S3::Bucket}}\n",
    "serverless.yml": f"service: a\nfunctions:\n  b: {{environment: {{KEY: {SECRET}}}}}\n",
}


def facts_of(path, data):
    return extract(Path(path).name, data, matching(path))


@pytest.mark.parametrize("path", SAMPLES)
def test_no_value_is_kept(path):
    facts = facts_of(path, SAMPLES[path].encode())
    assert len(facts.definitions) > 1
    assert SECRET.encode() not in msgspec.json.encode(facts)


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(path, encoding):
    saved = SAMPLES[path].replace("\n", "\r\n").encode(encoding)
    assert facts_of(path, saved) == facts_of(path, SAMPLES[path].encode())


@pytest.mark.parametrize(
    ("path", "text", "status", "reason"),
    [
        ("pod.yaml", POD + "  - [", "failed", "not valid YAML"),
        ("compose.yaml", "services: [", "failed", "not valid YAML"),
        ("pod.yaml", "{% if a %}\n" + POD + "a: {{ b }}", "skipped", "not yet YAML"),
        ("templates/a.yaml", "{{ .Values.a }}\n{{ .Values.b", "partial", "line 2 is never closed"),
        ("templates/a.yaml", "{{ if .Values.a }}", "partial", "has no `end`"),
        ("templates/a.yaml", POD + "a: [{{ .Values.a }}", "partial", "not yet YAML"),
        ("settings.yaml", "services:\n  - image: a\n", "skipped", "no format"),
    ],
)
def test_bad_input_has_a_reason(path, text, status, reason):
    facts = facts_of(path, text.encode())
    assert facts.status == status
    assert reason in facts.reason


def test_json_and_the_example_query(space):
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}, "spec": {"selector": {"app": "web"}}}
    resources = {"A": {"Type": "AWS::S3::Bucket"}, "B": {"Type": "AWS::S3::Bucket", "Properties": {"C": {"Ref": "A"}}}}
    stack = json.dumps({"Resources": resources}, indent="\t")
    files = {"pod.yaml": POD, "a.json": json.dumps(service), "a.template": stack, "b.json": "// A stack.\n" + stack}
    space.index(files, "--skip-blame")
    assert space.edges("depends_on") == {("a.template::B", "a.template::A"), ("b.json::B", "b.json::A")}
    query = Path(__file__).parents[2] / "sql/examples/services_and_workloads.sql"
    assert space.sql("\n" + query.read_text()) == [("shop", "a.json", "Service/a", "Pod/web", "pod.yaml")]
