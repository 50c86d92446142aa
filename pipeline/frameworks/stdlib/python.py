"""Python's standard library."""

from extractors.facts import Role
from pipeline.dataflow.rules import Effect, Rules
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.calls import Library, Lookups, reads_env, runs_process, sets_env
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered
from pipeline.frameworks.machinery.framework import Framework, Scan

RULES = Rules(
    functions={
        Effect.SAME: "str parse.quote parse.quote_plus pathlib.Path",
        Effect.DEFAULT: "os.getenv os.environ.get os.environ.setdefault",
        Effect.FALLBACK: "dataclasses.field",
        Effect.JOIN_PATH: "path.join posixpath.join",
        Effect.RESOLVE_URL: "parse.urljoin",
    },
    methods={
        Effect.SAME: "encode decode strip",
        Effect.PRINTF: "__mod__ %",
        Effect.BRACES: "format",
        Effect.JOIN: "join",
        Effect.TRIM_START: "lstrip removeprefix",
        Effect.TRIM_END: "rstrip removesuffix",
        Effect.LOWER: "lower",
        Effect.UPPER: "upper",
    },
    settings=r"os\.(environ|getenv)\b",
)


def _link_dispatch(scan: Scan) -> None:
    """A `singledispatch` function runs the implementations that are registered on it."""
    generic = {site.enclosing for site in scan.code.matching(r"functools\.singledispatch(method)?", Role.DECORATOR)}
    for site in scan.code.named(["register"], Role.DECORATOR) if generic else ():
        mark = Term.at(site)
        owner = mark.receiver() or mark.owner_of("register")
        if owner and (function := scan.flow.definition(owner)) in generic:
            scan.findings.runs(function, site.enclosing, site)


FRAMEWORK = Framework(
    rules=RULES,
    declarations=[
        Lookups(r"os\.environ", reads_env(), sets_env()),
        Library("subprocess.", [runs_process("run call check_call check_output Popen getoutput", "0 args cmd")]),
        Library("os.", [runs_process("system popen execl execlp execv execve execvp execvpe posix_spawn")]),
        Library("asyncio.", [runs_process("create_subprocess_exec create_subprocess_shell")]),
        Library(
            "os.getenv os.environ.",
            [reads_env("getenv get pop setdefault", "0 key"), sets_env("setdefault")],
            is_passed_around=False,
        ),
        Library("os.putenv", [sets_env("putenv")]),
        CalledMembers(r"threading\.(Thread|Timer)|multiprocessing\.Process", "run"),
        CalledMembers(r"logging\..*", "emit|format|filter|process|flush|close"),
        CalledMembers(r"json\.JSON(En|De)coder", "default|(iter)?encode|decode"),
        CalledMembers(r"ast\.Node(Visitor|Transformer)", r"(generic_)?visit\w*"),
        CalledMembers(
            r"html\.parser\.HTMLParser|socketserver\..*|http\.server\..*|cmd\.Cmd", r"(handle|do|log)(_\w+)?"
        ),
        CalledMembers(r"enum\..*", "_missing_|_generate_next_value_"),
        Registered(r"atexit\.register"),
    ],
    find=_link_dispatch,
)
