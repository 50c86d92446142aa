"""GrowthBook's feature flags."""

from pipeline.frameworks.machinery.calls import Library, checks_flag
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    declarations=[
        Library("growthbook", [checks_flag("is_on is_off get_feature_value")], language="python"),
        Library(
            "@growthbook/",
            [checks_flag("isOn isOff getFeatureValue useFeatureIsOn useFeatureValue")],
            language="typescript",
        ),
    ]
)
