"""Django Waffle's feature flags."""

from pipeline.frameworks.machinery.calls import Library, checks_flag
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    packages="waffle",
    declarations=[
        Library(
            "waffle", [checks_flag("flag_is_active", "1"), checks_flag("switch_is_active @waffle_flag @waffle_switch")]
        ),
    ],
)
