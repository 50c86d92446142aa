"""Reads Gradle's scripts, `gradle.properties`, version catalogs and lock files.

A script is a program, and only its plain declarations are understood. Of its variables, only those that look like a
version or like coordinates are kept, since others may be secrets.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from extractors.dependencies.documents import toml_table
from extractors.dependencies.maven import exact
from extractors.dependencies.reading import File, reader
from extractors.dependencies.records import (
    SCOPES,
    Dependency,
    GradleCatalog,
    GradleScript,
    GradleUse,
    Lock,
    Package,
    Scope,
)
from extractors.languages.java.gradle import without_comments
from extractors.languages.settings import text_at, texts_at
from extractors.masking.names import Secrecy, secrecy_of

# A string, in which `${...}` may hold quotes.
_STRING = r"""(?:"(?>\$\{[^{}\n]{0,200}+\}|[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_NAME = r"[A-Za-z_][\w.]*+"
_TOKEN = re.compile(rf"{_STRING}|{_NAME}|[^\s\w]|\n")
_ASSIGNMENT = re.compile(
    rf"""(?:(?<![\w.])(?P<name>{_NAME})[ \t]*+(?::[ \t]*+String[ \t]*+=|[=:]|by[ \t]++extra[ \t]*+[({{])"""
    rf"""|["'](?P<key>[\w.-]++)["'][ \t]*+(?:\][ \t]*+=|[,:]|to\b))\s*+(?P<value>{_STRING})(?![ \t]*+\+)"""
)
_PROPERTY = re.compile(r"^[ \t]*+([\w.-]++)(?:[ \t]*+[=:]|[ \t])[ \t]*+(\S++)[ \t]*+$", re.MULTILINE)
_KEPT_VALUE = re.compile(r"[v\[(]?\d+(?:[.,+-][\w.,+\])-]*)?|[\w-]+(?:\.[\w-]+)+|[\w.-]+:[\w.${}-]+(?::[^\s/]+)?|\$\S+")
_PLUGIN = re.compile(
    rf"\b(?P<kind>id|kotlin)[ \t(]++(?P<id>{_STRING})[ \t).]*+version[ \t(]++(?P<version>{_STRING}|{_NAME})"
    rf"|\balias[ \t(]++(?P<accessor>{_NAME})"
)
_FIND_IN_CATALOG = re.compile(r"""\.find(Library|Bundle)\(["']([\w.-]++)["']\)\.(?:get|orElseThrow)\(\)""")
_OWNER = re.compile(r"^(?:(?:rootProject|project|ext|extra)\.)+")
_MAX_VALUE = 200
_MAP_KEYS = ("group", "name", "version")
_WRAPPERS = frozenset({"platform", "enforcedPlatform", "testFixtures", "variantOf"})
_CONFIGURATION = re.compile(r"(?i)(?:implementation|api|compile|runtime|compileOnly|runtimeOnly|classpath)$")
_BUILD_TIME = re.compile(r"^classpath$|annotationprocessor|^kapt|^ksp|compileonly|lombok|errorprone|kotlincompiler")
_DEV_TIME = re.compile(r"test|debug|development|jmh|checkstyle|pmd|spotbugs|jacoco|lint|detekt|benchmark")
_LOCKED = re.compile(r"([^\s:=]++:[^\s:=]++):([^\s:=]++)\s*+(?:=\s*+(.*))?")


def scope_of(configuration: str) -> Scope | None:
    name = configuration.lower()
    if _DEV_TIME.search(name):
        return "dev"
    if _BUILD_TIME.search(name):
        return "build"
    return "runtime" if _CONFIGURATION.search(name) else None


def accessor(key: str) -> str:
    """A catalog's key as a script writes it."""
    return re.sub("[-_]", ".", key).lower()


def plugin_name(plugin_id: str) -> str:
    """The artifact by which Gradle finds a plugin."""
    return f"{plugin_id}:{plugin_id}.gradle.plugin"


@reader
def read_properties(file: File) -> GradleScript:
    return GradleScript(*_variables(_PROPERTY.findall(file.text)))


@reader
def read_script(file: File) -> GradleScript:
    text = without_comments(file.text)
    assigned = ((found["name"] or found["key"], found["value"][1:-1]) for found in _ASSIGNMENT.finditer(text))
    return GradleScript(*_variables(assigned), [*_plugins(text), *_uses(text)])


def _variables(assigned: Iterable[tuple[str, str]]) -> tuple[dict[str, str], dict[str, str]]:
    """The plain values and the coordinates. They are kept apart, since two maps often use one key for both."""
    kept = [
        (_OWNER.sub("", name), value)
        for name, value in assigned
        if len(value) < _MAX_VALUE and _KEPT_VALUE.fullmatch(value) and secrecy_of(name) is Secrecy.NONE
    ]
    return {name: one for name, one in kept if ":" not in one}, {name: one for name, one in kept if ":" in one}


def _plugins(text: str) -> Iterator[GradleUse]:
    for found in _PLUGIN.finditer(text):
        if found["accessor"]:
            yield GradleUse(found["accessor"], "build")
        else:
            plugin_id = "org.jetbrains.kotlin." * (found["kind"] == "kotlin") + found["id"][1:-1]
            yield GradleUse(f"{plugin_name(plugin_id)}:{_value(found['version'])}", "build")


def _is_string(token: str) -> bool:
    return len(token) > 1 and token[0] in "\"'"


def _is_name(token: str) -> bool:
    return token[0].isalpha() or token[0] == "_"


def _value(token: str) -> str:
    return token[1:-1] if _is_string(token) else f"${{{token}}}"


def _statements(text: str) -> Iterator[tuple[list[str], bool]]:
    """The tokens of each statement inside a `dependencies` block, and whether it only sets a constraint."""
    blocks = [(False, False)]  # whether each is inside `dependencies`, and inside a block of constraints
    tokens: list[str] = []
    depth = 0
    for token in _TOKEN.findall(f"{text}\n"):
        if token == "\n" and (depth > 0 or tokens[-1:] == [","]):
            continue
        if token not in ("\n", ";", "{", "}"):
            depth += (token in "([") - (token in ")]")
            tokens.append(token)
            continue
        if tokens and blocks[-1][0]:
            yield tokens, blocks[-1][1]
        if token == "{":
            name = tokens[-1].rpartition(".")[2] if tokens else ""
            is_constraint = blocks[-1][1] or name in ("constraints", "dependencyManagement")
            configures_one = blocks[-1][0] and len(tokens) > 1 and scope_of(tokens[0].strip("\"'")) is not None
            is_inside = not configures_one and (blocks[-1][0] or name in ("dependencies", "imports"))
            blocks.append((is_inside, is_constraint))
        elif token == "}" and len(blocks) > 1:
            blocks.pop()
        tokens, depth = [], 0


def _as_accessor(call: re.Match[str]) -> str:
    """Turns the end of `libs.findLibrary("junit-api").get()` into that of `libs.junit.api`."""
    return f".{'bundles.' * (call[1] == 'Bundle')}{accessor(call[2])}"


def _uses(text: str) -> Iterator[GradleUse]:
    for tokens, is_constraint in _statements(_FIND_IN_CATALOG.sub(_as_accessor, text)):
        if tokens[0] in ("add", "dependencies.add") and len(tokens) > 4:
            tokens = tokens[2:]
        configuration = tokens[0].strip("\"'")
        if configuration in ("exclude", "because", "def", "val", "var", "if", "force") or tokens[1:2] == ["="]:
            continue
        scope = scope_of(configuration)
        for notation in _notations([token for token in tokens[1:] if token not in "()[]" and token not in _WRAPPERS]):
            if configuration == "mavenBom":
                yield GradleUse(notation, "build")
            else:
                yield GradleUse(notation, None, "constraint") if is_constraint else GradleUse(notation, scope)


def _notations(tokens: list[str]) -> Iterator[str]:
    """The dependencies among a configuration's arguments."""
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    named = {key: _value(value) for key, sign, value in triples if key in _MAP_KEYS and sign in ":="}
    if "group" in named and "name" in named:
        yield ":".join(named[key] for key in _MAP_KEYS if key in named)
        return
    if tokens[:1] == ["kotlin"] and tokens[1:] and _is_string(tokens[1]):
        yield ":".join([f"org.jetbrains.kotlin:kotlin-{tokens[1][1:-1]}", *map(_value, tokens[3:4])])
        return
    arguments: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            arguments.append([])
        else:
            arguments[-1].append(token)
    is_sum = [all(sign == "+" for sign in one[1::2]) and len(one) % 2 == 1 for one in arguments]
    texts = ["".join(map(_value, one[::2])) for one, plain in zip(arguments, is_sum, strict=True) if plain]
    if len(texts) in (2, 3) and all(is_sum) and _is_string(tokens[0]) and ":" not in texts[0]:
        yield ":".join(texts)  # Kotlin's `implementation("group", "name", "version")`
        return
    for argument, plain in zip(arguments, is_sum, strict=True):
        if len(argument) == 1 and _is_name(argument[0]):
            yield argument[0]
        elif plain and re.match(r"[\w.${}-]+:[\w$]", text := "".join(map(_value, argument[::2]))):
            yield text


@reader
def read_catalog(file: File) -> GradleCatalog:
    data, entries = toml_table(file.text), {}
    versions = {accessor(key): _version(value) for key, value in file.table(data, "versions").items()}
    for section, prefix in (("libraries", ""), ("plugins", "plugins.")):
        for key, entry in file.table(data, section).items():
            parts = (text_at(entry) or text_at(entry, "module") or text_at(entry, "id") or "").split(":")
            if section == "plugins":
                parts[:1] = plugin_name(parts[0]).split(":")
            elif text_at(entry, "group"):
                parts = [entry["group"], text_at(entry, "name") or ""]
            if len(parts) < 2 or not all(parts[:2]):
                file.skip(f"`{key}`", "does not name a library or a plugin")
                continue
            written = "".join(parts[2:3]) or _version(entry.get("version") if isinstance(entry, dict) else None)
            if reference := text_at(entry, "version", "ref"):
                written = versions.get(accessor(reference), "")
                if accessor(reference) not in versions:
                    file.skip(f"the version `{reference}`", "is not defined")
            entries[prefix + accessor(key)] = coordinates(":".join(parts[:2]), written)
    bundles = file.table(data, "bundles")
    return GradleCatalog(
        entries, {f"bundles.{accessor(k)}": list(map(accessor, texts_at(bundles, k))) for k in bundles}
    )


def coordinates(name: str, written: str) -> Dependency:
    return Dependency(name, written or None, exact(written.rpartition("!!")[2] or written.removesuffix("!!")))


def _version(value: Any) -> str:
    """A version, or what a table such as `{strictly = "[1, 2)", prefer = "1.5"}` asks for."""
    stated = [text for keys in ((), ("strictly",), ("require",), ("prefer",)) if (text := text_at(value, *keys))]
    return next((text for text in stated if exact(text)), "".join(stated[:1]))


@reader
def read_lock(file: File) -> Lock:
    """Read `gradle.lockfile`, or the older form with one file for each configuration."""
    packages, lines = [], file.text.rstrip().split("\n")
    for number, line in enumerate(map(str.strip, lines), 1):
        if found := _LOCKED.fullmatch(line):
            configurations = (found[3] or file.name.removesuffix(".lockfile")).split(",")
            scopes = {_locked_scope(configuration.strip()) for configuration in configurations}
            packages.append(Package(found[1], found[2], scope=next((one for one in SCOPES if one in scopes), None)))
        elif line and not line.startswith(("#", "empty")):
            file.skip(f"line {number}", "is not a locked module" + ", so it may be truncated" * (number == len(lines)))
    return Lock("maven", packages)


def _locked_scope(configuration: str) -> Scope | None:
    scope = scope_of(configuration)
    return "build" if scope == "runtime" and configuration.lower().endswith("compileclasspath") else scope
