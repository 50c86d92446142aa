"""A program in; `executes_process` edges to the programs that it starts out. Their arguments are not kept."""

import re

from pipeline.frameworks.code import Code
from pipeline.frameworks.findings import Findings
from pipeline.frameworks.patterns import Call, Library, Matcher
from pipeline.frameworks.strings import Text, spell

_COMMAND = re.compile(r"""\s*(?>\w+=(?>"[^"]*"|'[^']*'|[^\s"'])*+\s+)*+(?:"([^"]+)"|'([^']+)'|([^\s;|&]+))""")


def _program(text: Text) -> str | None:
    """A command's first word, after any `NAME=value` and without its folder."""
    command = _COMMAND.match(spell(text))
    word = next(filter(None, command.groups())) if command else "="
    name = re.split(r"[/\\]", word)[-1]
    return None if "=" in word or re.search(r"[{}$]", name) else name


def _runs(names: str, where: str = "0") -> list[Call]:
    return [Call(names, "executes_process", where, _program, first_item=True)]


LIBRARIES = (
    Library("python", "subprocess.", _runs("run call check_call check_output Popen getoutput", "0 args cmd")),
    Library("python", "os.", _runs("system popen execl execlp execv execve execvp execvpe posix_spawn")),
    Library("python", "asyncio.", _runs("create_subprocess_exec create_subprocess_shell")),
    Library("go", "os/exec. golang.org/x/sys/execabs.", [*_runs("Command"), *_runs("CommandContext", "1")]),
    Library("go", "os.StartProcess syscall.Exec", _runs("StartProcess Exec")),
    Library(
        "typescript",
        "child_process node:child_process",
        _runs("exec execSync execFile execFileSync spawn spawnSync fork"),
    ),
    Library("typescript", "execa", _runs("execa execaSync execaCommand execaCommandSync")),
    Library("typescript", "Bun.spawn Deno.Command", _runs("spawn spawnSync Command", "0.cmd 0")),
    Library("java", "java.lang.ProcessBuilder", _runs("ProcessBuilder command")),
    Library("java", "java.lang.Runtime", _runs("exec")),
    Library(
        "csharp",
        "System.Diagnostics.Process Process.",
        _runs("Start", "0.FileName 0.ProcessStartInfo() 0 ^.StartInfo.FileName ^.StartInfo.ProcessStartInfo() ^"),
    ),
    Library("rust", "std.process.Command tokio.process.Command", _runs("new")),
    Library("ruby", "Kernel. Process.spawn IO.popen", _runs("system exec spawn popen `")),
    Library("ruby", "Open3.", _runs("capture2 capture2e capture3 popen2 popen2e popen3")),
)


def find_processes(code: Code, findings: Findings) -> None:
    Matcher(code, findings, "process").match(LIBRARIES)
