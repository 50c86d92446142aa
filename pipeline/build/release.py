"""Names the codelake that makes a build, so that a jump in a trend can be traced to an upgrade."""

from importlib.metadata import version

from pipeline.build.fingerprint import extractor_version, pipeline_version
from pipeline.identity import key


def release() -> str:
    """Such as `0.2.0+3f9c2ab1`. The hash also tells apart installations from git that have the same version."""
    return f"{version('codelake')}+{_code()}"


def is_outdated(other: str) -> bool:
    """Whether a release may give other rows than this one. A new version number alone changes none."""
    return other.partition("+")[2] != _code()


def _code() -> str:
    return key(extractor_version(), pipeline_version())[:8]
