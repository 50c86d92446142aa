"""Go's standard library, but for net/http, which has a module of its own."""

from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.machinery.calls import Library, reads_env, runs_process, sets_env
from pipeline.frameworks.machinery.framework import Framework

RULES = Rules(
    functions={
        Effect.SAME: "url.PathEscape url.QueryEscape url.Parse strings.TrimSpace strconv.Itoa",
        Effect.FALLBACK: "cmp.Or",
        Effect.PRINTF: "fmt.Sprintf",
        Effect.CONCATENATE: "fmt.Sprint",
        Effect.JOIN: "strings.Join",
        Effect.JOIN_PATH: "path.Join filepath.Join url.JoinPath",
        Effect.TRIM_START: "strings.TrimPrefix strings.TrimLeft",
        Effect.TRIM_END: "strings.TrimSuffix strings.TrimRight",
        Effect.LOWER: "strings.ToLower",
        Effect.UPPER: "strings.ToUpper",
    },
    methods={Effect.SAME: "String"},
    settings=r"os\.(Getenv|LookupEnv)\b",
)

FRAMEWORK = Framework(
    rules=RULES,
    declarations=[
        Library("os/exec. golang.org/x/sys/execabs.", [runs_process("Command"), runs_process("CommandContext", "1")]),
        Library("os.StartProcess syscall.Exec", [runs_process("StartProcess Exec")]),
        Library("os. syscall.", [reads_env("Getenv LookupEnv"), sets_env("Setenv")]),
    ],
)
