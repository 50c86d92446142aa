import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

os.environ.pop("CODELAKE_LAKE", None)
os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

# A script's `&` starts us with SIGINT ignored. Dagster would copy that to SIGTERM, and every child would ignore both.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path)
