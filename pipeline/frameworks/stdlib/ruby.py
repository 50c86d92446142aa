"""Ruby's standard library."""

from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.machinery.calls import Library, Lookups, reads_env, runs_process, sets_env
from pipeline.frameworks.machinery.framework import Framework

RULES = Rules(
    functions={
        Effect.SAME: "String CGI.escape Util.url_encode URI URI.parse URI.encode_www_form_component",
        Effect.DEFAULT: "ENV.fetch",
        Effect.PRINTF: "Kernel.format Kernel.sprintf",
        Effect.JOIN_PATH: "File.join",
        Effect.RESOLVE_URL: "URI.join",
    },
    methods={
        Effect.SAME: "to_s to_str to_sym clone dup freeze intern encode strip",
        Effect.PRINTF: "%",
        Effect.CONCATENATE: "concat",
        Effect.JOIN: "join",
        Effect.TRIM_START: "lstrip delete_prefix",
        Effect.TRIM_END: "rstrip chomp delete_suffix",
        Effect.LOWER: "downcase",
        Effect.UPPER: "upcase",
    },
    settings=r"ENV\b",
)

FRAMEWORK = Framework(
    rules=RULES,
    declarations=[
        Lookups("ENV", reads_env(), sets_env()),
        Library("Kernel. Process.spawn IO.popen", [runs_process("system exec spawn popen `")]),
        Library("Open3.", [runs_process("capture2 capture2e capture3 popen2 popen2e popen3")]),
        Library("ENV.", [reads_env("fetch key? has_key? include?"), reads_env("values_at", "0:"), sets_env("store")]),
    ],
)
