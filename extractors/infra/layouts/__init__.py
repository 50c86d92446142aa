"""Finds the targets of links that depend on how files are put together, as in a Kustomize build or a Helm chart.

An extractor sees only one file, so a link normally goes to the nearest definition that offers its key. Where the
repository's configuration says which files belong together, a module here picks the targets instead. The code calls
that settling the link.
"""

from collections.abc import Mapping
from typing import Any

from extractors.facts import Facts
from extractors.infra.layouts import compose, gitlab_ci, helm, kustomize, npm
from extractors.infra.layouts.settled import Settled


def settle_links(outlines: Mapping[str, Facts], manifests: Mapping[str, Mapping[str, Any]]) -> Settled:
    """The targets of all links that a layout decides. `manifests` are by language.

    This also changes the `outlines` where another file says what they are: a Kustomize patch file becomes a patch.
    """
    settled = npm.settle(outlines, manifests.get("typescript", {}))
    for layout in (compose, gitlab_ci, helm, kustomize):
        settled |= layout.settle(outlines)
    return settled
