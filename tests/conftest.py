import os

import pytest
from hypothesis import HealthCheck, settings

from tests.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

os.environ.pop("CODELAKE_LAKE", None)
os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path)
