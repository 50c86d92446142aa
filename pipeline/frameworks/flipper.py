"""Flipper's feature flags."""

from pipeline.frameworks.machinery.calls import Library, checks_flag
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    packages="Flipper",
    declarations=[
        Library("Flipper", [checks_flag("enabled?")]),
    ],
)
