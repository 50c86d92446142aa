"""Settles the links that depend on how several files are put together: a Kustomize build, a chart and its subcharts.

An extractor sees one file, so its links ask for keys, which the nearest file answers. Where the repository's own
configuration says which files belong together, a module here names the targets instead.
"""

from collections.abc import Mapping
from typing import Any

from extractors.facts import Facts
from extractors.infra.layouts import compose, gitlab_ci, helm, kustomize, npm
from extractors.infra.layouts.settled import Settled


def settle_links(outlines: Mapping[str, Facts], manifests: Mapping[str, Mapping[str, Any]]) -> Settled:
    """`manifests` are by language. The outlines are changed where another file says what they are, as with a patch."""
    settled = npm.settle(outlines, manifests.get("typescript", {}))
    for layout in (compose, gitlab_ci, helm, kustomize):
        settled |= layout.settle(outlines)
    return settled
