"""Reads the aliases in a bundler's, framework's or test runner's config, without running it.

The result is a list of groups, one for each table of aliases in the file. A group has `rules`, `roots` and `for_tests`.
A rule is a pattern with at most one `*` and a list of targets, which is empty if they are computed. A target that
starts with `CONFIG_FOLDER` or `WORKING_FOLDER` is a path. Any other is a specifier that replaces the imported one.
"""

import re
from collections.abc import Iterator
from typing import Any

from tree_sitter import Node

from extractors.facts import Facts
from extractors.languages.settings import table_at, text_at, texts_at, value_at
from extractors.languages.typescript.config_values import CONFIG_FOLDER, WORKING_FOLDER, ConfigValues, Regex, is_path
from extractors.registry import Extractor
from extractors.source import Source

Rule = tuple[str, list[str]]
Group = dict[str, Any]

_WORDS = re.compile(
    r"alias|Alias|moduleNameMapper|modulePaths|module-resolver|modules|srcDir|compatibilityVersion|lib|pathPrefix"
)
_PLAIN = r"(?>\\\W|[^\\.*+?()\[\]{}|^$])*"
_SIMPLE_REGEX = re.compile(rf"\^?({_PLAIN})(\(\.[*+]\??\))?({_PLAIN})(\$)?")
_ALIAS_MEMBER = re.compile(r"""\balias(?:\.([\w$]+)|\[["'`]([^"'`]+)["'`]\])?$""")
_MOCK = re.compile(r"mock|stub", re.IGNORECASE)
_FRAMEWORK_SETTINGS = ("srcDir", "compatibilityVersion", "lib")


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    tool = next((word for word in ("svelte", "nuxt", "wxt", "babel", "jest", "vitest") if word in source.name), "")
    facts.manifest = {"aliases": [], "tool": tool, "framework": {}}
    if _WORDS.search(source.text):
        root = source.tree("typescript" if source.name.endswith("ts") else "javascript").root_node
        _Config(ConfigValues(root), tool, facts.manifest).read(root)


def aliases_in_json(data: dict[str, Any]) -> list[Group]:
    """The aliases under the keys `babel`, `jest` and `_moduleAliases` of a `package.json`."""
    module_aliases = _group(list(_alias_rules(table_at(data, "_moduleAliases"), "module-alias")))
    groups = [*_babel(value_at(data, "babel", "plugins")), _jest(table_at(data, "jest")), module_aliases]
    return [group for group in groups if group["rules"] or group["roots"]]


class _Config:
    def __init__(self, values: ConfigValues, tool: str, manifest: dict[str, Any]) -> None:
        self._values, self._tool, self._manifest = values, tool, manifest

    def read(self, root: Node) -> None:
        groups: list[Group] = self._manifest["aliases"]
        pending: list[tuple[Node, tuple[str, ...]]] = [(root, ())]  # each with the keys of the objects around it
        while pending:
            node, keys = pending.pop()
            if (entry := self._values.entry(node)) is not None:
                groups += self._setting(*entry, keys)
                keys = (*keys[-2:], entry[0])
            elif node.type in ("assignment_expression", "call_expression"):
                groups += self._statement(node)
            pending += [(child, keys) for child in reversed(node.named_children)]
        groups[:] = [group for group in groups if group["rules"] or group["roots"]]

    def _setting(self, key: str, node: Node, keys: tuple[str, ...]) -> Iterator[Group]:
        values, around = self._values, keys[-1] if keys else ""
        if key == "plugins" and self._tool == "babel":
            yield from _babel(values.of(node))
        elif key in ("moduleNameMapper", "modulePaths"):
            yield _jest({key: values.of(node), "rootDir": value_at(values.of(_object_around(node)), "rootDir")})
        elif (key in ("alias", "resolveAlias") and self._tool != "babel") or (key == "entries" and _in_alias(node)):
            tool = "" if around in ("resolve", "test") else self._tool
            for table in values.alternatives(node):
                yield _group(list(_alias_rules(table, tool)), for_tests=self._tool == "vitest" or "test" in keys)
        elif key == "modules" and around == "resolve":
            yield _group([], [root for root in texts_at(values.of(node)) if is_path(root)])
        elif key == "pathPrefix":
            self._manifest["framework"][key] = values.text(node)
        elif key in _FRAMEWORK_SETTINGS and (key != "lib" or around == "files"):
            self._manifest["framework"][key] = text_at(values.of(node)) or ""

    def _statement(self, node: Node) -> Iterator[Group]:
        """Read aliases that code sets, as in `config.resolve.alias = {...}`, `alias["@"] = ...` or `alias.set(...)`."""
        values, (first, *_, last) = self._values, node.named_children * 2
        table: Any = None
        if node.type == "assignment_expression" and (member := _ALIAS_MEMBER.search(values.text(first)[-200:])):
            name = member[1] or member[2]
            table = {name: values.of(last)} if name else values.of(last)
        elif node.type == "call_expression":
            callee, arguments = "".join(values.text(first, 2000).split()), last.named_children
            if ".alias.set" in callee and callee.endswith(".set") and len(arguments) == 2:
                table = {text_at(values.of(arguments[0])) or "": values.of(arguments[1])}
            elif callee == "addWebpackAlias" and arguments:
                table = values.of(arguments[0])
            elif callee == "Object.assign" and len(arguments) == 2 and values.text(arguments[0]).endswith(".alias"):
                table = values.of(arguments[1])
        if table:
            yield _group(list(_alias_rules(table, "")))


def _object_around(node: Node) -> Node | None:
    outer = node.parent
    return outer.parent if outer is not None and outer.type == "pair" else outer


def _in_alias(node: Node) -> bool:
    """Whether a setting is in the options of Rollup's plugin, as in `alias({ entries })`."""
    options = _object_around(node)
    call = options.parent.parent if options is not None and options.parent is not None else None
    callee = call.child_by_field_name("function") if call is not None else None
    return callee is not None and b"alias" in (callee.text or b"").lower()


def _group(rules: list[Rule], roots: list[str] | None = None, *, for_tests: bool = False) -> Group:
    return {"rules": rules, "roots": roots or [], "for_tests": for_tests}


def _alias_rules(table: Any, tool: str) -> Iterator[Rule]:
    entries: list[tuple[Any, Any]] = list(table_at(table).items())
    for item in table if isinstance(table, list) else ():
        entries.append((value_at(item, "find"), value_at(item, "replacement")))
    for name, written in entries:
        targets = [_anchored(target, tool) for target in texts_at(written)]
        if isinstance(name, Regex):
            yield from _regex_rule(name.source, targets, replaces_all=False)
        elif not isinstance(name, str) or not name:
            continue
        elif tool == "babel" and name.startswith("^"):
            yield from _regex_rule(name, [target.replace("\\1", "$1") for target in targets], replaces_all=True)
        elif "*" in name or name.endswith("$"):
            yield name.removesuffix("$"), targets
        else:
            yield name.rstrip("/"), targets
            yield f"{name.rstrip('/')}/*", [f"{target.rstrip('/')}/*" for target in targets]


def _anchored(target: str, tool: str) -> str:
    """Make a target relative to the project's folder where the tool does so, as Vite does for `/src`."""
    from_project = tool in ("svelte", "wxt", "module-alias") or (tool in ("babel", "nuxt") and target.startswith("."))
    return f"{WORKING_FOLDER}/{target}" if not is_path(target) and (from_project or target[:1] == "/") else target


def _regex_rule(source: str, targets: list[str], *, replaces_all: bool) -> Iterator[Rule]:
    """Turn a regular expression into a rule without running it. It must be plain text around at most one group."""
    if not (parts := _SIMPLE_REGEX.fullmatch(source)):
        return
    before, after = (re.sub(r"\\(.)", r"\1", parts[number]) for number in (1, 3))
    if parts[2]:
        yield f"{before}*{after}", [target.replace("$1", "*") for target in targets]
    elif parts[4]:
        yield before, targets
    else:
        yield f"{before}*", targets if replaces_all else [f"{target}*" for target in targets]


def _babel(plugins: Any) -> Iterator[Group]:
    for plugin in plugins if isinstance(plugins, list) else ():
        if isinstance(plugin, list) and len(plugin) > 1 and (text_at(plugin[0]) or "").endswith("module-resolver"):
            roots = [root if is_path(root) else f"{WORKING_FOLDER}/{root}" for root in texts_at(plugin[1], "root")]
            yield _group(list(_alias_rules(table_at(plugin[1], "alias"), "babel")), roots)


def _jest(config: Any) -> Group:
    written = text_at(config, "rootDir") or "."
    root = written if is_path(written) else f"{CONFIG_FOLDER}/{written}"
    rules = [
        rule
        for source, targets in table_at(config, "moduleNameMapper").items()
        if not any(map(_MOCK.search, texts_at(targets)))
        for rule in _regex_rule(source, [t.replace("<rootDir>", root) for t in texts_at(targets)], replaces_all=True)
    ]
    roots = [path.replace("<rootDir>", root) for path in texts_at(config, "modulePaths")]
    return _group(rules, [path if is_path(path) else f"{root}/{path}" for path in roots], for_tests=True)
