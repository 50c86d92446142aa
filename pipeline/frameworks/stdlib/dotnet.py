""".NET's base class library, and its extensions for configuration and feature flags."""

from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.machinery.calls import (
    Library,
    Lookups,
    checks_flag,
    reads_env,
    reads_setting,
    runs_process,
    sets_env,
)
from pipeline.frameworks.machinery.framework import Framework

RULES = Rules(
    functions={
        Effect.SAME: "Convert.ToString Uri.EscapeDataString WebUtility.UrlEncode HttpUtility.UrlEncode",
        Effect.DEFAULT: "IConfiguration.GetValue",
        Effect.BRACES: "String.Format",
        Effect.CONCATENATE: "String.Concat",
        Effect.JOIN: "String.Join",
        Effect.JOIN_PATH: "Path.Combine Path.Join",
        Effect.RESOLVE_URL: "System.Uri",
    },
    methods={
        Effect.SAME: "ToString Trim",
        Effect.DEFAULT: "GetValueOrDefault",
        Effect.TRIM_START: "TrimStart",
        Effect.TRIM_END: "TrimEnd",
        Effect.LOWER: "ToLower ToLowerInvariant",
        Effect.UPPER: "ToUpper ToUpperInvariant",
    },
    constants={"System.String.Empty": ""},
    settings=r".*\bEnvironment\.GetEnvironmentVariable\b",
)

FRAMEWORK = Framework(
    rules=RULES,
    declarations=[
        Lookups(r"(.*\.)?(IConfiguration(Root)?|ConfigurationManager)|.*\)\.Configuration", reads_setting()),
        Library(
            "Microsoft.FeatureManagement",
            [checks_flag("IsEnabledAsync @FeatureGateAttribute @FeatureGate")],
            types="IFeatureManager Feature",
        ),
        Library(
            "System.Diagnostics.Process Process.",
            [
                runs_process(
                    "Start", "0.FileName 0.ProcessStartInfo() 0 ^.StartInfo.FileName ^.StartInfo.ProcessStartInfo() ^"
                )
            ],
        ),
        Library(
            "System Environment.",
            [reads_env("GetEnvironmentVariable", "0 variable"), sets_env("SetEnvironmentVariable")],
        ),
        Library("Microsoft.Extensions.Configuration IConfiguration.", [reads_setting("GetValue")]),
    ],
)
