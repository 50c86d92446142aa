"""Finds the files that a GitLab `include` with wildcards names."""

from collections.abc import Mapping

from extractors.facts import FILE, Facts
from extractors.infra.layouts.settled import Settled
from extractors.languages import globs


def settle(outlines: Mapping[str, Facts]) -> Settled:
    """Expand the wildcards. Unlike in a shell, `ci/**/*.yml` matches only the files in subfolders of `ci`."""
    pipelines = [path for path, facts in outlines.items() if facts.format == "gitlab_ci"]
    return {
        (path, index): [
            (other, FILE)
            for other in pipelines
            if other != path and globs.matches(link.keys[0].name, other, optional_folders=False)
        ]
        for path in pipelines
        for index, link in enumerate(outlines[path].links)
        if link.keys and link.keys[0].space == "gitlab.files"
    }
