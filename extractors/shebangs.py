"""Tells a script's language by its first line, such as `#!/usr/bin/env python3` or `<?php`."""

import re

from extractors.text import NotSourceError, decode

HEAD_BYTES = 256  # as much of the line as Linux reads

_MAY_BE_SCRIPT = re.compile(r"(?:^|/)\.?[^./]+(?:\.(?:f?cgi|wsgi))?$")
_MARK = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\0{0,3}#\0{0,3}!")  # in any encoding
_MAY_BE_PHP = (".inc", ".module", ".install", ".theme")  # C, Pascal and Debian's packages use them too
_PHP_TAG = re.compile(rb"(?:\xef\xbb\xbf)?\s*<\?php\b", re.IGNORECASE)
# Each interpreter's language and grammar. A language without a grammar is not read.
_INTERPRETERS = {
    name: (language, grammar)
    for names, language, grammar in (
        ("python pypy uv pipx", "python", "python"),
        ("node nodejs zx", "typescript", "javascript"),
        ("deno bun tsx ts-node ts-node-script", "typescript", "typescript"),
        ("ruby jruby truffleruby rails", "ruby", "ruby"),
        ("sh bash zsh dash ksh ash", "shell", "bash"),
        ("perl", "perl", ""),
        ("php", "php", "php"),
        ("lua luajit", "lua", "lua"),
        ("Rscript", "r", ""),
        ("pwsh", "powershell", ""),
    )
    for name in names.split()
}


def may_be_script(path: str) -> bool:
    """Whether the name leaves the file's language open."""
    return bool(_MAY_BE_SCRIPT.search(path))


def may_be_php(path: str) -> bool:
    """Whether the suffix is one that PHP shares with other languages."""
    return path.lower().endswith(_MAY_BE_PHP)


def opens_php(head: bytes) -> bool:
    return bool(_PHP_TAG.match(head))


def script_language(head: bytes) -> tuple[str, str] | None:
    """The language and grammar of a script that starts with these bytes."""
    try:
        return interpreted_by(decode(head)) if _MARK.match(head) else None
    except NotSourceError:
        return None


def interpreted_by(text: str) -> tuple[str, str] | None:
    """The first word that names an interpreter decides, so `env`, `npx` and their options are passed over."""
    words = text[2:HEAD_BYTES].partition("\n")[0].split()
    programs = (word.rpartition("/")[2].removesuffix(".exe").rstrip("0123456789.") for word in words)
    return next((_INTERPRETERS[program] for program in programs if program in _INTERPRETERS), None)
