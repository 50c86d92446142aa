"""Rust's standard library."""

from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.machinery.calls import Library, reads_env, runs_process, sets_env
from pipeline.frameworks.machinery.framework import Framework

RULES = Rules(
    functions={Effect.SAME: "String.from Some Ok Url.parse urlencoding.encode"},
    methods={
        Effect.SAME: "to_string to_str to_owned into as_str as_ref as_deref clone unwrap expect ok trim",
        Effect.FALLBACK: "unwrap_or unwrap_or_else",
        Effect.CONCATENATE: "concat",
        Effect.JOIN: "join",
        Effect.TRIM_START: "trim_start_matches",
        Effect.TRIM_END: "trim_end_matches",
        Effect.LOWER: "to_lowercase",
        Effect.UPPER: "to_uppercase",
    },
    settings=r"std\.env\.var",
)

FRAMEWORK = Framework(
    rules=RULES,
    declarations=[
        Library("std.process.Command tokio.process.Command", [runs_process("new")]),
        Library(
            "std.env std.option_env", [reads_env("var var_os env env! option_env option_env!"), sets_env("set_var")]
        ),
    ],
)
