"""Separates the C# in a Razor file from its markup. Either may hold the other, to any depth."""

import re
from collections import defaultdict

from extractors.source import Source
from extractors.templates.markup import VOID
from extractors.templates.projection import Projection

_AT = r"(?P<at>(?<![^\W_])@(?!@)|@(?=[(*]))|@@"  # after a letter, it is part of an e-mail address
_IN_MARKUP = re.compile(rf"{_AT}|</(?P<end>[\w.:-]++)\s*+>|<(?P<start>[A-Za-z][\w.:-]*+)|(?P<line>\n)")
_IN_VALUE = re.compile(rf"""{_AT}|(?P<quote>["'])""")
_ATTRIBUTE = re.compile(r"""[\s/]*+(?:(>)|(@?[\w:.-]++)\s*+=\s*+(["']?)|(@)|[^\s>/@]++)""")
_LITERAL = (
    r'""".*?(?:"""|\Z)|(?:@\$?|\$@)"(?>""|[^"])*+"?|\$"(?>\\.|\{[^{}\n]*+\}|[^"\\\n])*+"?|"(?>\\.|[^"\\\n])*+"?'
    r"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'|/\*.*?(?:\*/|\Z)|//[^\n]*+"
)
_IN_CODE = re.compile(
    rf"(?P<literal>{_LITERAL})|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<at>@)|(?P<tag><(?=[A-Za-z]|!--))|[^\s\w]|\w++",
    re.DOTALL,
)
_DIRECTIVE = re.compile(
    r"(page|model|inject|inherits|implements|namespace|layout|attribute|typeparam|using(?!\s*+\()|rendermode"
    r"|preservewhitespace|(?:add|remove)TagHelper|tagHelperPrefix)(?:[ \t]++|$)((?>[^\n@]|@(?!\*))*+)",
    re.MULTILINE,
)
_MEMBERS = re.compile(r"(?:code|functions)\s*+\{")
_SECTION = re.compile(r"section\s++\w++\s*+\{")
_STATEMENT = re.compile(r"(?:if|for|foreach|while|switch|using|lock|try|do)\b\s*+(?=[({])")
_CONTINUATION = re.compile(
    r"(?>\s++|@\*.*?\*@|//[^\n]*+)*+(else(?:\s++if)?|catch|finally|when)\b\s*+(?=[({])", re.DOTALL
)
_DO_WHILE = re.compile(r"\s*+while\s*+(?=\()")
_SPACE = re.compile(r"\s*+")
_NAME = re.compile(r"(?:await\s++)?[^\W\d]\w*+")
_NEXT_STEP = re.compile(r"[?!]?\.[^\W\d]\w*+|\??(?P<open>[(\[])")
_IS_CODE = re.compile(r"!?[^\W\d][\w.]*+(?=[\"'(])|(?:async\s*+)?(?:\w++|\([^()\"]*+\))\s*+=>")
_TEXT_DIRECTIVES = re.compile(r"@formname|.*:(?:event|format)")


class RazorReader:
    """`markup` gets statements, `members` the content of `@code`, and `directives` the span after each directive."""

    def __init__(self, source: Source, *, has_components: bool) -> None:
        self._text, self._has_components = source.text, has_components
        self.markup, self.members = Projection(source), Projection(source)
        self.directives: dict[str, list[slice]] = defaultdict(list)
        self._out = self.markup
        self._content(0)

    # Markup. Each method takes an offset, and returns the one after what it has read.

    def _content(self, at: int, until: str | None = None) -> int:
        """Reads up to the end tag of the name `until`, or for a newline up to the end of the line."""
        depth = 1
        while token := _IN_MARKUP.search(self._text, at):
            at = token.end()
            if token["at"]:
                at = self._transition(at)
            elif token["start"]:
                at, is_open = self._start_tag(token["start"], token.start("start"))
                depth += is_open and token["start"] == until
            elif until and until in (token["end"], token["line"]) and not (depth := depth - 1):
                return at
        return len(self._text)

    def _element(self, at: int) -> int:
        """Reads the element or comment that starts at a `<` in code."""
        token = _IN_MARKUP.match(self._text, at)
        if not token or not token["start"]:
            return self._after("-->", at)
        at, is_open = self._start_tag(token["start"], token.start("start"))
        return self._content(at, token["start"]) if is_open else at

    def _start_tag(self, tag: str, start: int) -> tuple[int, bool]:
        text, at = self._text, start + len(tag)
        is_component = self._has_components and tag[0].isupper() and all(map(str.isidentifier, tag.split(".")))
        if is_component:
            self._out.add(start, "var _ = sizeof(", slice(start, at), ");\n")
        while (found := _ATTRIBUTE.match(text, at)) and not found[1]:
            at = found.end()
            if found[4]:
                at = self._transition(at)
            elif found[3]:
                at = self._value(found[2], found[3], at, is_parameter=is_component)
        at = found.end() if found else len(text)
        return at, text[at - 2 : at] != "/>" and tag not in VOID

    def _value(self, name: str, quote: str, at: int, *, is_parameter: bool) -> int:
        """A component's parameter is C# unless its type is `string`, so it is read as C# where it looks like it."""
        text = self._text
        is_directive = self._has_components and name[0] == "@" and not _TEXT_DIRECTIVES.fullmatch(name)
        is_parameter = is_parameter and name[0].isupper() and bool(_IS_CODE.match(text, at))
        if (is_directive or is_parameter) and not text.startswith(("@", quote), at):
            self._out.add(at, "var _ = (")
            end = self._code(at, quote)
            self._out.add(end, "\n);\n")
            return end + 1
        if name in ("asp-for", "asp-validation-for") and (member := _IS_CODE.match(text, at)):
            self._out.add(at, "var _ = Model.", slice(*member.span()), ";\n")
        while token := _IN_VALUE.search(text, at):
            at = self._transition(token.end()) if token["at"] else token.end()
            if token["quote"] == quote:
                return at
        return len(text)

    def _transition(self, at: int) -> int:
        """Reads what follows an `@` in markup."""
        text = self._text
        if text.startswith("*", at):
            return self._after("*@", at + 1)
        if text.startswith("{", at):
            end = self._code(at + 1)
            self._out.add(end, "\n")
            return end + 1
        starts_line = not text[max(at - 80, 0) : at - 1].rpartition("\n")[2].strip()
        if starts_line and (directive := _DIRECTIVE.match(text, at)):
            start = directive.start(2)
            self.directives[directive[1]].append(slice(start, start + len(directive[2].rstrip("; \t"))))
            return directive.end()
        if block := _MEMBERS.match(text, at):
            outer, self._out = self._out, self.members
            end = self._code(block.end())
            self._out.add(end, "\n")
            self._out = outer
            return end + 1
        if section := _SECTION.match(text, at):
            return section.end()
        if keyword := _STATEMENT.match(text, at):
            return self._statement(keyword)
        return self._expression(at)

    def _expression(self, at: int) -> int:
        """`@(a + b)`, or a name with its members, calls and indexes."""
        name = _NAME.match(self._text, at)
        if not name and not self._text.startswith("(", at):
            return at
        self._out.add(at, "var _ = ", slice(at, name.end() if name else at))
        at = name.end() if name else self._bracket(at)
        while name and (step := _NEXT_STEP.match(self._text, at)):
            self._out.add(at, slice(at, step.end() - bool(step["open"])))
            at = self._bracket(step.end() - 1) if step["open"] else step.end()
        self._out.add(at, ";\n")
        return at

    # Code

    def _statement(self, keyword: re.Match[str]) -> int:
        """An `if`, a loop or the like, with its `else`, `catch` and `finally`."""
        text, at = self._text, keyword.end()
        self._out.add(at, slice(*keyword.span()))
        while True:
            for bracket in "({":
                if text.startswith(bracket, start := self._after_space(at)):
                    at = self._bracket(start)
            if not (more := _CONTINUATION.match(text, at)):
                break
            self._out.add(at, " ", slice(more.start(1), at := more.end()))
        if keyword[0].startswith("do") and (more := _DO_WHILE.match(text, at)):
            self._out.add(at, " while")
            at = self._bracket(more.end())
        self._out.add(at, ";\n")
        return at

    def _bracket(self, at: int) -> int:
        self._out.add(at, slice(at, at + 1))
        end = self._code(at + 1, is_block=self._text[at] == "{")
        self._out.add(end, slice(end, end + 1))
        return end + 1

    def _code(self, at: int, quote: str = "", *, is_block: bool = True) -> int:
        """Copies C# up to the closing bracket or `quote`, whose offset it returns. A statement may be markup."""
        text, copied, depth, starts_statement = self._text, at, 0, is_block and not quote
        while token := _IN_CODE.search(text, at):
            kind, start, at = token.lastgroup, token.start(), token.end()
            if not depth and (kind == "close" or (quote and token[0][0] == quote)):
                self._out.add(copied, slice(copied, start))
                return start
            depth += (kind == "open") - (kind == "close")
            if (kind == "tag" and starts_statement) or (
                kind == "at" and (starts_statement or text[at : at + 1] in "<*")
            ):
                self._out.add(copied, slice(copied, start))
                copied = at = self._markup_in_code(start)
                starts_statement &= not text.startswith("@<", start)
            elif not token[0].startswith(("//", "/*")):
                starts_statement = token[0] in ("{", "}", ";", ":", "else")
        self._out.add(copied, slice(copied, len(text)))
        return len(text)

    def _markup_in_code(self, at: int) -> int:
        if self._text.startswith("<", at):
            return self._element(at)
        if self._text.startswith("@:", at):
            return self._content(at + 2, "\n")
        if not self._text.startswith("@<", at):
            return self._transition(at + 1)
        self._out.add(at, "() => {\n")  # a template, which is a value
        end = self._element(at + 1)
        self._out.add(end, "}")
        return end

    def _after_space(self, at: int) -> int:
        space = _SPACE.match(self._text, at)
        return space.end() if space else at

    def _after(self, wanted: str, at: int) -> int:
        found = self._text.find(wanted, at)
        return len(self._text) if found < 0 else found + len(wanted)
