"""Evaluates the condition of an `#if` for the default view, which is GCC or Clang on 64-bit Linux."""

import re
from collections.abc import Callable, Mapping

from extractors.languages.cpp.preprocessing.tokens import CODE_TOKEN

_DEFINED = re.compile(
    r"_*(?:linux|unix|gnu_linux|GNUC|GLIBC|ELF|STDC|x86_64|amd64|LP64)_*|(?:\w+_)?(?:OS|PLATFORM)_(?:LINUX|POSIX|UNIX)"
)
_SYSTEMS = (
    r"WIN(?:16|32|64|DOWS|NT|CE|RT|SOCK2?)?|APPLE|MAC(?:H|OS|OSX)?|OSX|IOS|DARWIN|(?:Free|Open|Net)BSD(?:_kernel)?|DragonFly"
    r"|(?:FREE|OPEN|NET)BSD|sun|SOLARIS|AIX|MVS|PASE|QNX(?:NTO)?|HAIKU|hpux|sgi|VMS|OS2|MSDOS|ANDROID|Fuchsia|FUCHSIA"
    r"|EMSCRIPTEN|wasi|CYGWIN(?:32)?|MSYS|MINGW(?:32|64)"
)
_UNDEFINED = re.compile(
    rf"_+(?:{_SYSTEMS}|GNU|BORLANDC|WATCOMC|SUNPRO_CC?|OBJC|CUDACC|arm|aarch64|powerpc(?:64)?|mips|riscv|i386)_*"
    rf"|(?:\w+_)?(?:OS|PLATFORM|TARGET|HAVE)_(?:{_SYSTEMS})(?:_[A-Z]+)*|WIN(?:32|64)|_MSC_(?:FULL_)?VER|_WIN32_\w+"
    r"|_M_[A-Z\d]+"
)
_FEATURE = re.compile(r"(?:\w*_)?(?:HAVE|HAS)_\w+|__has_\w+|__cpp_\w+|__cplusplus|__STDC_\w*VERSION__|\w*_SUPPORTED")
_MAX_TOKENS = 200

Truth = bool | None  # None if it depends on the build
_Assume = Callable[[list[str]], Truth]  # for a term that the platform does not decide


def holds(condition: str) -> Truth:
    """Whether a condition is true, whatever the build's options are."""
    return _evaluate(condition, lambda _: None)


def is_likely(condition: str, defined: Mapping[str, bool]) -> bool:
    """Whether a condition is true in a plain build, which has every feature, new versions, and no option set.

    `defined` has the macros that the file has defined so far, and whether their value is other than zero.
    """

    def assume(words: list[str]) -> Truth:
        match words:
            case ["defined", "(", name, ")"] | ["defined", name]:
                return name in defined or bool(_FEATURE.fullmatch(name))
            case [name] | [name, "(", *_, ")"]:
                return defined.get(name, bool(_FEATURE.fullmatch(name)))
        return ">" in words or "!=" in words

    return bool(_evaluate(condition, assume))


def _evaluate(condition: str, assume: _Assume) -> Truth:
    words = [found[0] for found in CODE_TOKEN.finditer(condition.replace("||", "|")) if found.lastgroup != "comment"]
    return _either(words, assume) if len(words) <= _MAX_TOKENS else assume([])


def _either(words: list[str], assume: _Assume) -> Truth:
    truths = [_all(part, assume) for part in _split(words, "|")]
    return True if True in truths else None if None in truths else False


def _all(words: list[str], assume: _Assume) -> Truth:
    truths = [_term(part, assume) for part in _split(words, "&&")]
    return False if False in truths else None if None in truths else True


def _term(words: list[str], assume: _Assume) -> Truth:
    match words:
        case ["!", *rest]:
            truth = _term(rest, assume)
            return None if truth is None else not truth
        case ["defined", "(", name, ")"] | ["defined", name] | [name]:
            if name.isdecimal():
                return bool(name.strip("0"))
            return True if _DEFINED.fullmatch(name) else False if _UNDEFINED.fullmatch(name) else assume(words)
        case ["(", *inner, ")"]:
            return _either(inner, assume)
        case [name, ">", *_] if name == "0" or _UNDEFINED.fullmatch(name):
            return False
    return assume(words)


def _split(words: list[str], operator: str) -> list[list[str]]:
    parts, depth = [list[str]()], 0
    for word in words:
        depth += (word == "(") - (word == ")")
        if word == operator and depth == 0:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts
