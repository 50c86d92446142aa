"""Brings the stored outcomes up to date after a build has become current. Without rules, it loads nothing."""

import logging

from pipeline.errors import CodelakeError
from pipeline.lake.config import read_config
from pipeline.lake.lake import Lake
from pipeline.logs import describe_failure

log = logging.getLogger(__name__)


def update_rules(lake: Lake) -> str | None:
    """Returns a note, unless every rule is kept. The build is published, so no failure here is the run's."""
    try:
        if read_config(lake).rules == {}:
            return None
        from pipeline.rules.layer import publish_outcomes  # imports Polars

        outcomes = list(publish_outcomes(lake, is_quick=True).values())
    except (CodelakeError, OSError) as error:
        log.info("the rules were not evaluated", exc_info=True)
        return f"the rules were not evaluated: {describe_failure(error)}"
    counts = {
        "violated": sum(bool(one and not one.error and one.violations) for one in outcomes),
        "with an error": sum(bool(one and one.error) for one in outcomes),
        "not evaluated yet": outcomes.count(None),
    }
    listing = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return f"of the lake's rules, {listing}: run `codelake check`" if listing else None
