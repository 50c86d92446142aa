"""OpenFeature's feature flags."""

from pipeline.frameworks.machinery.calls import Library, checks_flag, each_type
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    declarations=[
        Library(
            "openfeature",
            [
                checks_flag(
                    each_type("get_{}_value get_{}_details", "boolean string integer float object"), "0 flag_key"
                )
            ],
            language="python",
        ),
        Library(
            "github.com/open-feature/",
            [checks_flag(each_type("{} {}Value", "Boolean String Int Float Object"), "1")],
            language="go",
        ),
        Library(
            "@openfeature/",
            [checks_flag(each_type("get{}Value use{}FlagValue", "Boolean String Number Object"))],
            language="typescript",
        ),
        Library(
            "dev.openfeature",
            [checks_flag(each_type("get{}Value", "Boolean String Integer Double Object"))],
            language="java",
        ),
        Library(
            "OpenFeature",
            [checks_flag(each_type("Get{0}Value Get{0}ValueAsync", "Boolean String Integer Double Object"))],
            language="csharp",
            types="IFeatureClient FeatureClient Api.",
        ),
        Library(
            "open_feature", [checks_flag(each_type("get_{}_value", "bool string int float struct"))], language="rust"
        ),
        Library(
            "OpenFeature",
            [checks_flag(each_type("fetch_{}_value", "boolean string number object"), "flag_key")],
            language="ruby",
        ),
    ]
)
