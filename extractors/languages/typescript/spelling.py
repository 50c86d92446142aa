"""Source that failed to parse in; the same out, with valid syntax that the grammar lacks respelt in as many bytes."""

import re

# Without a semicolon, the `<T>` that opens a call signature is read as arguments of the type on the line above.
_GENERIC_SIGNATURE = re.compile(r"[ \t]+<(\s*$|\s*(const )?[A-Z]\w*( extends |,| =|>\())")
_ENDS_TYPE = re.compile(r"([\w\])}'\"`]|[^=]>|^>)$")
_UNKNOWN_WORDS = re.compile(
    r"(?<=\bexport )type(?= \*)"  # export type * from
    r"|(?<=[<,\s])(in out|in|out)(?= [A-Z]\w*( extends |[,>]| =))"  # variance
)


def respell(text: str) -> str:
    lines, previous = _UNKNOWN_WORDS.sub(lambda word: " " * len(word[0]), text).split("\n"), ""
    for number, line in enumerate(lines):
        if _GENERIC_SIGNATURE.match(line) and _ENDS_TYPE.search(previous[-2:]):
            lines[number] = f";{line[1:]}"
        code = line.partition(" //")[0].strip()
        if code and not code.startswith(("//", "/*", "*")):
            previous = code
    return "\n".join(lines)
