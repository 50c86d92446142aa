"""Versions are compared by each ecosystem's rules, and what cannot be compared is never called unaffected."""

import random

import pytest

from pipeline.advisories.osv import Event, Range
from pipeline.advisories.versions import AffectedVersions

ASCENDING = {
    "pypi": "1.0.dev1 1.0a1 1.0rc1 1.0 1.0.post1 1.9 1.10 1!0.1",
    "npm": "1.0.0-0 1.0.0-alpha 1.0.0-rc.2 1.0.0-rc.10 1.0.0 1.9.0 1.10.0",
    "golang": "v0.0.0-20190101000000-ffffffffffff 0.0.0-20200101000000-0aaaaaaaaaaa v0.1.0 1.21.0-0 1.21rc2 1.21",
    "cargo": "0.9.0 0.10.0-alpha.1 0.10.0",
    "maven": "2.0-alpha1 2.0-beta9 2.0-rc1 2.0-SNAPSHOT 2.0 2.0-sp1 2.9.10.8 2.10.0.RELEASE 9.4.31.v20200723",
    "nuget": "1.0.0-alpha 1.0.0-Beta 1.0 1.0.0.1 1.10.0",
    "gem": "7.0.0.beta1 7.0.0.rc1 7.0.0 7.0.0.1 7.10",
    "composer": "v1.0.0-alpha1 1.0.0-beta2 1.0.0-beta10 1.0.0-RC1 v1.0.0 1.0.0-p1 1.0.0.1 1.0.1",
}


def affected(ecosystem, *ranges, listed=(), kind="ECOSYSTEM"):
    """A range is written like `introduced=0 fixed=1.0`."""
    events = [[Event(**dict([event.split("=")])) for event in text.split()] for text in ranges]
    return AffectedVersions(ecosystem, [Range(kind, each) for each in events], listed)


@pytest.mark.parametrize("ecosystem", ASCENDING)
def test_a_fix_parts_the_versions_before_it_from_the_rest(ecosystem):
    versions = ASCENDING[ecosystem].split()
    for position, fix in enumerate(versions):
        outcomes = list(map(affected(ecosystem, f"introduced=0 fixed={fix}").of_version, versions))
        assert outcomes == [("affected", fix)] * position + [("unaffected", None)] * (len(versions) - position)


@pytest.mark.parametrize(
    ("ecosystem", "version", "same"),
    [
        ("golang", "v3.2.0+incompatible", "3.2.0"),
        ("npm", "1.0.0+build.5", "1.0.0"),
        ("pypi", "2.1.0+cpu", "2.1"),
        ("maven", "5.3.0.RELEASE", "5.3"),
        ("nuget", "1.0", "1.0.0.0"),
    ],
)
def test_spellings_of_one_version(ecosystem, version, same):
    assert affected(ecosystem, f"introduced={same} last_affected={same}").of_version(version).verdict == "affected"
    assert affected(ecosystem, listed=[same]).of_version(version).verdict == "affected"


def test_events_in_any_order_mean_what_the_specification_computes():
    chance, seen = random.Random(21), set()
    for _ in range(200):
        end = chance.choice(["fixed", "last_affected"])
        points = sorted(chance.sample(range(1, 14), chance.randint(1, 6)))
        events = [(end if place % 2 else "introduced", point) for place, point in enumerate(points)]
        limit = chance.choice([None, None, 7])
        written = [f"{kind}={point}.0" for kind, point in events] + [f"limit={limit}.0"] * bool(limit)
        chance.shuffle(written)
        advisory = affected("pypi", " ".join(written))
        for version in range(15):
            passed = [kind for kind, point in events if version >= point + (kind == "last_affected")]
            expected = passed[-1:] == ["introduced"] and version < (limit or 99)
            assert (advisory.of_version(f"{version}.0").verdict == "affected") == expected, (written, version)
            seen.add(expected)
    assert seen == {True, False}


def test_the_fix_is_the_first_that_no_range_affects():
    advisory = affected(
        "npm", "introduced=1.0.0 fixed=1.5.0 introduced=2.0.0 fixed=2.1.0", "introduced=1.4.0 fixed=1.6.0"
    )
    assert [advisory.of_version(each).fixed_version for each in ("1.2.0", "2.0.5")] == ["1.6.0", "2.1.0"]


@pytest.mark.parametrize(
    ("advisory", "version"),
    [
        (affected("composer", "introduced=0 fixed=2.0"), "dev-main"),
        (affected("maven", "introduced=0 fixed=2.0"), "${revision}"),
        (affected("nuget", "introduced=0 fixed=soon"), "9.0.0"),
        (affected("pypi", "introduced=0 fixed=5ab1c3d", kind="GIT"), "1.0"),
        (affected("pypi", "fixed=2.0"), "1.0"),
        (affected("pypi"), "1.0"),
    ],
)
def test_what_cannot_be_compared_is_not_called_unaffected(advisory, version):
    assert advisory.of_version(version).verdict == "incomparable"


@pytest.mark.parametrize(
    ("ecosystem", "allowing", "later"),
    [
        ("pypi", ["", ">=1.9", "<3", "!=1.5", "<4,>1", ">=2.0rc1", "==1.*"], [">=2.0", "<4,>=2.1", "~=2.2", "==2.*"]),
        ("npm", ["*", "^1.2.0", "^3 || ^1", "latest", "1.x", "<=2.5.0"], ["^2.0.0", "~2.1", ">= 2.0.0 < 3", "2.x"]),
        ("maven", ["[1.0,3.0)", "(,3.0]", "[3,4),[1,2)", "1.+"], ["[2.0,3.0)", "2.+"]),
        ("gem", ["~> 1.9", "< 3"], ["~> 2.0", ">= 2, < 3"]),
    ],
)
def test_a_requirement_rules_out_only_what_lies_below_it(ecosystem, allowing, later):
    advisory = affected(ecosystem, "introduced=0 fixed=2.0.0")
    verdicts = {requirement: advisory.of_requirement(requirement).verdict for requirement in allowing + later}
    assert verdicts == dict.fromkeys(allowing, "unpinned") | dict.fromkeys(later, "unaffected")


def test_a_package_that_is_affected_in_all_versions_needs_no_pin():
    malware = affected("npm", "introduced=0")
    assert malware.of_requirement("^1.0.0") == malware.of_version("main") == ("affected", None)
