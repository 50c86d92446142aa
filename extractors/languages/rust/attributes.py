"""The attributes and comments above a Rust item in; its decorators, flags and doc out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Flag, Role
from extractors.languages.rust.conditions import all_of, is_foreign
from extractors.languages.rust.macros import MacroWriter

_INERT = frozenset(
    "allow cfg cfg_attr cold default deny deprecated doc expect forbid ignore inline link link_name macro_export "  # noqa: SIM905
    "macro_use must_use no_mangle non_exhaustive path repr rustfmt should_panic track_caller warn".split()
)
_TEST_NAMES = frozenset({"test", "bench", "rstest", "test_case", "quickcheck", "proptest", "wasm_bindgen_test"})
_ONLY_IN_TESTS = re.compile(r"\(\s*(?:test\s*\)|all\s*\((?:[^()]*,)?\s*test\s*[,)])")
_STRINGS = ("string_literal", "raw_string_literal")


class Preamble(NamedTuple):
    attributes: list[Node]
    comments: list[Node]


class AttributeWriter(MacroWriter):
    def attribute(self, preamble: Preamble, name: str) -> Node | None:
        return next((found for found in preamble.attributes if self.text(found.child(0)) == name), None)

    def flags_of(self, preamble: Preamble) -> int:
        for attribute in preamble.attributes:
            name = self.text(attribute.child(0)).rpartition("::")[2]
            arguments = self.text(attribute.child_by_field_name("arguments"))[:400]
            if name in _TEST_NAMES or (name == "cfg" and _ONLY_IN_TESTS.match(arguments)):
                return Flag.TEST
        return 0

    def condition(self, preamble: Preamble) -> str:
        """The predicate of an item's `cfg` attributes; empty if it has none."""
        own = (found for found in preamble.attributes if self.text(found.child(0)) == "cfg")
        return all_of(*(self.text(found.child_by_field_name("arguments"))[1:-1] for found in own))

    def is_foreign(self, preamble: Preamble) -> bool:
        """Whether a `cfg` leaves the item out on Linux."""
        return is_foreign(self.condition(preamble))

    def macro_exported(self, preamble: Preamble, function: str) -> str:
        """The name of the procedural macro that a function implements, if any."""
        if derive := self.attribute(preamble, "proc_macro_derive"):
            return self.text(next(iter(self.parts(derive.child_by_field_name("arguments"))), None))
        named_alike = self.attribute(preamble, "proc_macro") or self.attribute(preamble, "proc_macro_attribute")
        return function if named_alike else ""

    def doc_of(self, comments: list[Node], marker: str = "outer") -> str:
        docs = [found.child_by_field_name("doc") for found in comments if found.child_by_field_name(marker)]
        lines = [line.strip() for doc in docs for line in self.text(doc).splitlines() or [""]]
        starred = any(found.type == "block_comment" for found in comments)
        return "\n".join(line.lstrip("* ") if starred else line for line in lines).strip()

    def decorate(self, index: int, preamble: Preamble) -> None:
        """Attribute macros and derives are decorators. A derived trait also lends its methods."""
        definition = self.definitions[index]
        for attribute in preamble.attributes:
            path, tokens = attribute.children[0], attribute.child_by_field_name("arguments")
            name = self.text(path)
            if name == "derive":
                for piece in self.split(tokens.children[1:-1] if tokens else []):
                    derived = self._derived([token for token in piece if token.type == "identifier"])
                    definition.decorators.append(derived)
                    definition.bases.append(self.instance(derived))
            elif name.partition("::")[0] not in _INERT:
                arguments, keywords = self._attribute_arguments(tokens)
                callee = self.first(self._macro_named(path), self.add(ex.Module(f"::{name.replace('::', '.')}")))
                at = self.last_name(path)
                definition.decorators.append(self.call(callee, at, arguments, keywords, role=Role.DECORATOR))

    def _macro_named(self, path: Node) -> int:
        """An imported attribute keeps its crate's name; a function of the same name is not it."""
        name = self.text(path)
        if name in ("test", "bench"):
            return self.standard("prelude", name)
        if name.isidentifier():
            return self.first(self.name(name, Space.TYPE), self.name(f"{name}!", Space.CALLED))
        return self.path(path, Space.CALLED)

    def _derived(self, names: list[Node]) -> int:
        if not names:
            return UNKNOWN
        segments = [self.text(name) for name in names]
        owner, macro = segments[:-1], f"{segments[-1]}!"
        if owner:
            derived = self.first(self.follow(segments), self.member(self.follow(owner), macro, Space.CALLED))
        else:
            derived = self.first(self.name(segments[0], Space.TYPE), self.name(macro, Space.CALLED))
        return self.refer(Role.DECORATOR, derived, names[-1])

    def _attribute_arguments(self, tree: Node | None) -> tuple[list[int], list[str]]:
        """Strings and names, alone or after `key =`."""
        tokens = [] if tree is None else tree.children[1:-1]
        positional, named = list[int](), dict[str, int]()
        for position, token in enumerate(tokens):
            following = tokens[position + 1].type if position + 1 < len(tokens) else ","
            if following != "," or (token.type != "identifier" and not token.type.endswith("_literal")):
                continue
            value = self.name(self.text(token)) if token.type == "identifier" else self.visit(token)
            if position > 1 and tokens[position - 1].type == "=":
                named[self.text(tokens[position - 2])] = value
            else:
                positional.append(value)
        return [*positional, *named.values()], list(named)

    def paths_of(self, preamble: Preamble) -> list[tuple[str, str]]:
        """The files that a `mod` may have, each with its predicate. The last has none, and may be the usual one: ``."""
        found: list[tuple[str, str]] = []
        for attribute in preamble.attributes:
            name, value = self.text(attribute.child(0)), attribute.child_by_field_name("value")
            if name == "path" and value is not None and value.type in _STRINGS:
                return [*found, (self.string(value), "")]
            if name == "cfg_attr":
                found += self._conditional_paths(attribute.child_by_field_name("arguments"), "")
        return [*found, ("", "")]

    def _conditional_paths(self, tokens: Node | None, outer: str) -> Iterator[tuple[str, str]]:
        pieces: list[list[Node]] = [[]]
        for token in tokens.children[1:-1] if tokens else ():
            if token.type == ",":
                pieces.append([])
            elif not token.is_extra:
                pieces[-1].append(token)
        predicate = all_of(outer, "".join(map(self.text, pieces[0])))
        for piece in filter(None, pieces[1:]):
            if self.text(piece[0]) == "path" and piece[-1].type in _STRINGS and predicate:
                yield self.string(piece[-1]), predicate
            elif self.text(piece[0]) == "cfg_attr":
                yield from self._conditional_paths(piece[-1], predicate)
