"""PHP's standard library, and the functions that its frameworks all spell alike, such as `env`."""

import re

from pipeline.dataflow.rules import Effect, Rules
from pipeline.dataflow.texts import Text, spell
from pipeline.frameworks.machinery.calls import Call, Library, Lookups, reads_env, runs_process, sets_env, whole
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.php_callables import note_possible_callees

# The keys of `$_SERVER` that describe the request, and not the environment.
_OF_REQUEST = re.compile(
    r"(HTTP|REQUEST|SERVER|SCRIPT|REMOTE|PHP|CONTENT|REDIRECT|ORIG|UNENCODED|IIS)_\w*|PATH_(INFO|TRANSLATED)"
    r"|QUERY_STRING|DOCUMENT_ROOT|HTTPS|AUTH_TYPE|GATEWAY_INTERFACE|arg[cv]"
)


def _server_variable(text: Text) -> str:
    name = whole(text) or ""
    return "" if _OF_REQUEST.fullmatch(name) else name


def _assigned_variable(text: Text) -> str | None:
    name, equals, _ = spell(text).partition("=")
    return name if equals or whole(text) else None


RULES = Rules(
    functions={
        Effect.SAME: "trim rtrim strval urlencode rawurlencode realpath",
        Effect.DEFAULT: "env Env.get",
        Effect.PRINTF: "sprintf",
        Effect.JOIN: "implode",
        Effect.TRIM_START: "ltrim",
        Effect.LOWER: "strtolower",
        Effect.UPPER: "strtoupper",
    },
    settings=r"(getenv|env|\$_ENV|\$_SERVER)\b",
)

FRAMEWORK = Framework(
    rules=RULES,
    find=note_possible_callees,
    declarations=[
        Lookups(r"\$_ENV", reads_env(), sets_env()),
        Lookups(r"\$_SERVER", Call("", "reads_env", "env_var", "0", _server_variable)),
        Library(
            "getenv env putenv Illuminate.Support.Env",
            [reads_env("getenv env Env.get"), Call("putenv", "configures", "env_var", "0", _assigned_variable)],
            is_passed_around=False,
        ),
        Library(
            "exec shell_exec system passthru popen proc_open pcntl_exec",
            [runs_process("exec shell_exec system passthru popen proc_open pcntl_exec")],
            is_passed_around=False,
        ),
        Library(
            "Symfony.Component.Process. Illuminate.Support.Facades.Process.",
            [runs_process("Process.Process fromShellCommandline Facades.Process.run Facades.Process.start")],
            is_passed_around=False,
        ),
    ],
)
