import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

os.environ.pop("CODELAKE_LAKE", None)
# No test may reach a real cloud, or the machine's metadata service.
for name in [name for name in os.environ if name.startswith(("AWS_", "AZURE_", "GOOGLE_"))]:
    del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

# A script's `&` starts us with SIGINT ignored. Dagster would copy that to SIGTERM, and every child would ignore both.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def git_host(space, monkeypatch):
    """Git reads https://example.test/ from the scratch folder, and may use no other transport."""
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{space.folder.as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://example.test/")


@pytest.fixture(scope="session")
def s3_server():
    from tests.buckets import serving

    with serving() as served:
        yield served


@pytest.fixture
def s3(s3_server, space, monkeypatch):
    """Moves the lake of `space` into a new bucket. Gives the server."""
    server, variables = s3_server
    for name, value in (variables | {"CODELAKE_LOCAL_FOLDER": str(space.folder / "machine")}).items():
        monkeypatch.setenv(name, value)
    space.lake = f"{server.new_bucket()}/team/lake"
    yield server
    server.interfere = None
