"""Links a job, target or stage to what its shell commands run, build, test and deploy."""

import posixpath
import re
from collections.abc import Iterable

from extractors.facts import Key, Link
from extractors.infra.containers import set_variable, use_image
from extractors.infra.data import Item
from extractors.infra.outline import Outline
from extractors.infra.shell import Command, commands

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_PROGRAM = re.compile(r"[a-z][a-z0-9_.+-]{0,40}")
_BUILT_IN = re.compile(r"echo|printf|set|test|true|false|exit|eval|read|shift|trap|wait|source|break|continue|return")
_INTERPRETER = re.compile(r"python[\d.]*|node|nodemon|tsx|ts-node|ruby|php|bun")
_TEST_RUNNERS = {
    start: language
    for language, starts in {
        "python": "pytest,py.test,unittest,tox",
        "typescript": "jest,vitest,mocha,ava,playwright test,bun test",
        "go": "go test",
        "rust": "cargo test,cargo nextest",
        "java": "mvn test,mvn verify,mvnw test,mvnw verify,gradle test,gradle check,gradlew test,gradlew check",
        "csharp": "dotnet test",
        "php": "phpunit,pest,paratest",
        "ruby": "rspec,rake test,rails test",
    }.items()
    for start in starts.split(",")
}
_TEST_OPTIONS = ("-k", "-m", "-n", "-c", "-o", "-t", "-run", "-tags", "-timeout", "-count", "--config", "--cov")
_TEST_WORDS = ("test", "run", "watch", "nextest", "discover")
_NPM_FOLDER = ("--prefix", "--cwd", "--dir", "-C")
_NPM_PACKAGE = ("--workspace", "--filter", "-F")


class Scripts:
    """Links the scripts of one definition."""

    def __init__(self, outline: Outline, owner: int, deadline: float) -> None:
        self.outline, self.owner, self.deadline = outline, owner, deadline

    def read(self, script: str, line: int, folder: str | None) -> None:
        for command in commands(script, line, folder, self.deadline):
            self.command(command)

    def read_items(self, items: Iterable[Item], folder: str | None) -> None:
        """Read YAML scalars that one shell runs in turn."""
        texts, lines = [], list[int]()
        for item in items:
            texts.append(text := item.text.rstrip("\n"))
            count = text.count("\n") + 1
            first = item.line + (item.end_line - item.line >= count)  # a block scalar starts below its `|`
            lines += [min(first + offset, item.end_line) for offset in range(count)]
        for command in commands("\n".join(texts), 0, folder, self.deadline) if texts else ():
            self.command(command._replace(line=lines[min(command.line, len(lines) - 1)]))

    def command(self, command: Command) -> None:
        program = posixpath.basename(command.words[0])
        if _PROGRAM.fullmatch(program) and not _BUILT_IN.fullmatch(program):
            self.link_shared("executes_process", command.line, "process", program)
        if _INTERPRETER.fullmatch(program) and command.words[1:2] == ["-m"] and command.words[2:]:
            module = command.words[2].replace(".", "/")
            self.files("executes_process", command, f"{module}.py", f"{module}/__main__.py")
            program, command = command.words[2], command._replace(words=command.words[2:])
        elif _INTERPRETER.fullmatch(program):
            for path in command.operands("-r", "--require", "--import", "--loader", "-c", "-e")[:1]:
                self.files("executes_process", command, path, f"{path}.js")
        elif "/" in command.words[0]:
            self.files("executes_process", command, command.words[0])
        if program in ("make", "gmake"):
            self._make(command.moved("-C", "--directory"))
        elif program in ("npm", "yarn", "pnpm", "bun"):
            self._package_script(program, command.moved(*_NPM_FOLDER))
        elif program in ("run-s", "run-p", "npm-run-all"):
            for name in command.operands():
                self._link("calls", command, [("npm.script", name, command.folder)])
        elif program in ("docker", "podman"):
            self._docker(command)
        self._tests(program, command)
        self._deployment(program, command)

    def link_shared(self, edge_type: str, line: int, kind: str, name: str) -> None:
        """Link to a node that exists once in the repository, such as a program or an environment."""
        self.outline.link(Link(self.owner, edge_type, line, name, otherwise=(kind, name)))

    def image(self, written: Item) -> None:
        use_image(self.outline, self.owner, written.text, written.line)

    def variables(self, mapping: Item) -> None:
        for name, line, _ in mapping.entries():
            set_variable(self.outline, self.owner, name, line)

    def files(self, edge_type: str, command: Command, *paths: str) -> None:
        """Link to the first of the paths that is a file."""
        self._link(edge_type, command, [("file", "", command.place(path)) for path in paths])

    def _link(self, edge_type: str, command: Command, keys: Iterable[tuple[str, str, str | None]]) -> None:
        """Add an optional link, since a script may name a file that an earlier command creates."""
        if known := tuple(Key(space, name, place) for space, name, place in keys if place is not None):
            passive = edge_type.endswith("_by")
            self.outline.link(
                Link(self.owner, edge_type, command.line, "", known, many=passive, backwards=passive, optional=True)
            )

    def _make(self, command: Command) -> None:
        files = command.options("-f", "--file") or _MAKEFILES
        words = command.operands("-C", "--directory", "-f", "--file", "-I", "-o", "-W")
        for goal in [word for word in words if "=" not in word and not word.isdigit()] or [""]:
            self._link("calls", command, [("make.target", goal, command.place(file)) for file in files])

    def _package_script(self, program: str, command: Command) -> None:
        if "--" in command.words:
            command = command._replace(words=command.words[: command.words.index("--")])
        valued = (*_NPM_PACKAGE, "-w") if program == "npm" else _NPM_PACKAGE
        words, packages = command.operands(*_NPM_FOLDER, *valued), command.options(*valued)
        if words[:1] == ["workspace"]:
            words, packages = words[2:], words[1:2]
        if words[:1] in (["run"], ["run-script"]):
            words = words[1:]
        elif program == "bun" or (program == "npm" and words[:1] not in (["test"], ["start"], ["stop"], ["restart"])):
            return
        if not words or {"-r", "--recursive", "--workspaces", "-ws"}.intersection(command.words):
            return
        for package in packages:
            keys = ("npm.script", f"{package} {words[0]}", ""), ("npm.script", words[0], command.place(package))
            self._link("calls", command, keys)
        if not packages:
            self._link("calls", command, [("npm.script", words[0], command.folder)])
            if words[0] == "test":
                self.files("tested_by", command, "package.json")

    def _docker(self, command: Command) -> None:
        words = command.operands()
        if "build" in words[:2] and words[0] != "compose":
            last = command.words[-1]
            context = "." if "." in words else last
            paths = command.options("-f", "--file") or [f"{context}/Dockerfile"]
            self.files("depends_on", command, *paths)
            if "--push" in command.words:
                self.files("deployed_by", command, *paths)
        elif words[:1] == ["push"] and words[1:]:
            use_image(self.outline, self.owner, words[-1], command.line, "deploys")

    def _tests(self, program: str, command: Command) -> None:
        if program == "go":
            command = command.moved("-C")
        words = command.operands("-C", *_TEST_OPTIONS)
        starts = [program, *(f"{program} {word}" for word in words[:2])]
        if not (language := next(filter(None, map(_TEST_RUNNERS.get, starts)), None)):
            return
        paths = [word for word in words if word not in _TEST_WORDS]
        if language in ("java", "rust") or program == "tox":  # their operands are goals, filters and environments
            paths = []
            if command.options("-p", "--package", "-pl", "--projects", "--manifest-path", "-f"):
                return
        for written in paths or ["."]:
            path = written.partition("::")[0].removesuffix("...") or "."
            place = command.place(posixpath.dirname(path) if path.endswith((".csproj", ".sln")) else path)
            space = "tests.here" if language == "go" and not written.endswith("...") else "tests"
            self._link("tested_by", command, [("file", "", place), (space, language, place)])

    def _deployment(self, program: str, command: Command) -> None:
        words = command.operands()
        if program in ("kubectl", "oc") and {"apply", "create", "replace"}.intersection(words):
            for place in map(command.place, command.options("-f", "--filename", "-k", "--kustomize")):
                self._link("deployed_by", command, [("file", "", place), ("folder", "", place)])
        elif program == "helm" and {"install", "upgrade"}.intersection(words):
            self.files("deployed_by", command, *(f"{word}/Chart.yaml" for word in reversed(words[2:])))
        elif program in ("terraform", "tofu") and "apply" in words:
            self._link("deployed_by", command, [("terraform.file", "", command.moved("-chdir").folder)])
        elif program in ("serverless", "sls") and "deploy" in words:
            paths = command.options("-c", "--config") or ["serverless.yml", "serverless.yaml"]
            self.files("deployed_by", command, *paths)
        elif program in ("sam", "aws") and "deploy" in words:
            defaults = ["template.yaml", "template.yml"] if program == "sam" else []
            self.files("deployed_by", command, *(command.options("-t", "--template", "--template-file") or defaults))
