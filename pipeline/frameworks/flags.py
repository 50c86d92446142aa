"""A program in; `gated_by_flag` edges to the feature flags that it asks about out."""

from pipeline.frameworks.code import Code
from pipeline.frameworks.findings import Findings
from pipeline.frameworks.patterns import Call, Library, Matcher


def _asks(names: str, where: str = "0") -> list[Call]:
    return [Call(names, "gated_by_flag", where)]


def _each(forms: str, types: str) -> str:
    """A method for each type of value: `{}Variation` and `Bool Int` give `BoolVariation IntVariation`."""
    return " ".join(form.format(name) for form in forms.split() for name in types.split())


_LAUNCHDARKLY = (
    Library("python", "ldclient", _asks("variation variation_detail", "0 key")),
    Library(
        "go",
        "github.com/launchdarkly/ gopkg.in/launchdarkly/",
        _asks(_each("{}Variation {}VariationDetail", "Bool String Int Float64 JSON")),
    ),
    Library(
        "typescript",
        "launchdarkly- @launchdarkly/",
        _asks("variation variationDetail " + _each("{}Variation", "bool string number json")),
    ),
    Library("java", "com.launchdarkly", _asks(_each("{}Variation", "bool string int double jsonValue"))),
    Library("csharp", "LaunchDarkly", _asks(_each("{}Variation", "Bool String Int Double Json")), "LdClient ILdClient"),
    Library("rust", "launchdarkly_server_sdk", _asks(_each("{}_variation", "bool str int float json"), "1")),
    Library("ruby", "LaunchDarkly", _asks("variation variation_detail")),
)
_OPENFEATURE = (
    Library(
        "python",
        "openfeature",
        _asks(_each("get_{}_value get_{}_details", "boolean string integer float object"), "0 flag_key"),
    ),
    Library("go", "github.com/open-feature/", _asks(_each("{} {}Value", "Boolean String Int Float Object"), "1")),
    Library("typescript", "@openfeature/", _asks(_each("get{}Value use{}FlagValue", "Boolean String Number Object"))),
    Library("java", "dev.openfeature", _asks(_each("get{}Value", "Boolean String Integer Double Object"))),
    Library(
        "csharp",
        "OpenFeature",
        _asks(_each("Get{0}Value Get{0}ValueAsync", "Boolean String Integer Double Object")),
        "IFeatureClient FeatureClient Api.",
    ),
    Library("rust", "open_feature", _asks(_each("get_{}_value", "bool string int float struct"))),
    Library("ruby", "OpenFeature", _asks(_each("fetch_{}_value", "boolean string number object"), "flag_key")),
)
_UNLEASH = (
    Library("python", "UnleashClient", _asks("is_enabled get_variant")),
    Library("go", "github.com/Unleash/", _asks("IsEnabled GetVariant")),
    Library("typescript", "unleash- @unleash/", _asks("isEnabled getVariant useFlag useVariant")),
    Library("java", "io.getunleash", _asks("isEnabled getVariant")),
    Library("csharp", "Unleash", _asks("IsEnabled GetVariant"), "IUnleash DefaultUnleash"),
    Library("rust", "unleash_api_client", _asks("is_enabled_str")),
    Library("ruby", "Unleash", _asks("is_enabled? enabled? get_variant")),
)
_OTHERS = (
    Library(
        "python", "waffle", [*_asks("flag_is_active", "1"), *_asks("switch_is_active @waffle_flag @waffle_switch")]
    ),
    Library("python", "growthbook", _asks("is_on is_off get_feature_value")),
    Library("typescript", "@growthbook/", _asks("isOn isOff getFeatureValue useFeatureIsOn useFeatureValue")),
    Library(
        "csharp",
        "Microsoft.FeatureManagement",
        _asks("IsEnabledAsync @FeatureGateAttribute @FeatureGate"),
        "IFeatureManager Feature",
    ),
    Library("ruby", "Flipper", _asks("enabled?")),
)


def find_flags(code: Code, findings: Findings) -> None:
    Matcher(code, findings, "feature_flag").match((*_LAUNCHDARKLY, *_OPENFEATURE, *_UNLEASH, *_OTHERS))
