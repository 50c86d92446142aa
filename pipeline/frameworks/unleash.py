"""Unleash's feature flags."""

from pipeline.frameworks.machinery.calls import Library, checks_flag
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    declarations=[
        Library("UnleashClient", [checks_flag("is_enabled get_variant")], language="python"),
        Library("github.com/Unleash/", [checks_flag("IsEnabled GetVariant")], language="go"),
        Library("unleash- @unleash/", [checks_flag("isEnabled getVariant useFlag useVariant")], language="typescript"),
        Library("io.getunleash", [checks_flag("isEnabled getVariant")], language="java"),
        Library("Unleash", [checks_flag("IsEnabled GetVariant")], language="csharp", types="IUnleash DefaultUnleash"),
        Library("unleash_api_client", [checks_flag("is_enabled_str")], language="rust"),
        Library("Unleash", [checks_flag("is_enabled? enabled? get_variant")], language="ruby"),
    ]
)
