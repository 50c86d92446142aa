"""LaunchDarkly's feature flags."""

from pipeline.frameworks.machinery.calls import Library, checks_flag, each_type
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    declarations=[
        Library("ldclient", [checks_flag("variation variation_detail", "0 key")], language="python"),
        Library(
            "github.com/launchdarkly/ gopkg.in/launchdarkly/",
            [checks_flag(each_type("{}Variation {}VariationDetail", "Bool String Int Float64 JSON"))],
            language="go",
        ),
        Library(
            "launchdarkly- @launchdarkly/",
            [checks_flag("variation variationDetail " + each_type("{}Variation", "bool string number json"))],
            language="typescript",
        ),
        Library(
            "com.launchdarkly",
            [checks_flag(each_type("{}Variation", "bool string int double jsonValue"))],
            language="java",
        ),
        Library(
            "LaunchDarkly",
            [checks_flag(each_type("{}Variation", "Bool String Int Double Json"))],
            language="csharp",
            types="LdClient ILdClient",
        ),
        Library(
            "launchdarkly_server_sdk",
            [checks_flag(each_type("{}_variation", "bool str int float json"), "1")],
            language="rust",
        ),
        Library("LaunchDarkly", [checks_flag("variation variation_detail")], language="ruby"),
    ]
)
