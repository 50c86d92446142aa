"""The standard libraries of C and C++, and POSIX."""

from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.machinery.calls import Library, reads_env, runs_process, sets_env
from pipeline.frameworks.machinery.framework import Framework

_READS = "getenv secure_getenv GetEnvironmentVariable GetEnvironmentVariableA"
_SETS = "setenv _putenv_s SetEnvironmentVariable SetEnvironmentVariableA"
_RUNS = "system popen _popen execl execle execlp execv execve execvp execvpe"

RULES = Rules(
    functions={Effect.SAME: "strdup std.string std.string_view std.move std.to_string"},
    methods={Effect.SAME: "c_str data"},
    settings=r"(std\.|secure_)?getenv\b",
)

FRAMEWORK = Framework(
    rules=RULES,
    declarations=[
        Library(f"std.getenv {_READS} {_SETS}", [reads_env(_READS), sets_env(_SETS)], is_passed_around=False),
        Library(f"std.system {_RUNS}", [runs_process(_RUNS)], is_passed_around=False),
        Library("posix_spawn", [runs_process("posix_spawn posix_spawnp", "1")], is_passed_around=False),
    ],
)
