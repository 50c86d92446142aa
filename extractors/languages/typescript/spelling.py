"""Rewrites valid TypeScript that the grammar parses wrongly. The result has the same length, so positions stay."""

import re

# Without a semicolon, the `<T>` that opens a call signature is read as arguments of the type on the line above.
_GENERIC_SIGNATURE = re.compile(r"[ \t]+<(\s*$|\s*(const )?[A-Z]\w*( extends |,| =|>\())")
_ENDS_TYPE = re.compile(r"([\w\])}'\"`]|[^=]>|^>)$")
_UNKNOWN_WORDS = re.compile(
    r"(?<=\bexport )type(?= \*)"  # export type * from
    r"|(?<=[<,\s])(in out|in|out)(?= [A-Z]\w*( extends |[,>]| =))"  # variance
)
_USING_AS_NAME = re.compile(r"\busing(?=\??[:,.)\]])")
# The grammar reads the declaration `using file = open()` as an assignment.
_USING_ANYWHERE = re.compile(r"using(?= [\w$]+(?: ?[:=] | of ))")  # starts with a literal, for a fast search
_USING = re.compile(rf"(?<![\w$.])(?:await )?{_USING_ANYWHERE.pattern}")
# The grammar reads sql<Row>`...` as two comparisons.
_TAG_ARGUMENTS = re.compile(r"<(?<=[\w)]<)(?:[\w\s<>\[\]{}|&,.:;?'\"]|\$(?!\{)){1,300}>(?=`)", re.ASCII)


def misread(text: str) -> bool:
    """Whether the text has a `using` declaration or a tagged template with type arguments, outside comments."""
    starts = [found.start() for found in _TAG_ARGUMENTS.finditer(text)] if ">`" in text else []
    starts += [found.start() for found in _USING_ANYWHERE.finditer(text)]
    lines = (text[max(0, start - 200) : start].rpartition("\n")[2].lstrip() for start in starts)
    return any(not line.startswith(("*", "/")) and line.count("`") % 2 == 0 for line in lines)


def respell(text: str) -> str:
    text = _USING.sub(lambda found: "const".rjust(len(found[0])), text)
    text = _TAG_ARGUMENTS.sub(lambda found: re.sub(r"\S", " ", found[0]), _USING_AS_NAME.sub("_sing", text))
    lines, previous = _UNKNOWN_WORDS.sub(lambda word: " " * len(word[0]), text).split("\n"), ""
    for number, line in enumerate(lines):
        if _GENERIC_SIGNATURE.match(line) and _ENDS_TYPE.search(previous[-2:]):
            lines[number] = f";{line[1:]}"
        code = line.partition(" //")[0].strip()
        if code and not code.startswith(("//", "/*", "*")):
            previous = code
    return "\n".join(lines)
