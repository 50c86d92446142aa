"""Turns C or C++ into text that the grammar can parse, without a preprocessor and with every byte offset kept.

    #ifdef _WIN32                                   |
    API int f(void) LOCKS(mu) { EACH(x) { g(); } }  |      int f(void)           { EACH(x);{ g(); } }
    #endif                                          |

`directives` blanks the directives and decides which branches stay. `declarations` and `statements` blank or respell the
uses of macros that are not valid syntax by themselves. They go by position and by capitals, since a file's facts may
not depend on its headers. `gaps` respells what the grammars lack. What is blanked is not lost: the walker reads the
names in it from the original text.
"""

from functools import lru_cache
from typing import NamedTuple

from extractors.languages.cpp.preprocessing.declarations import Declarations
from extractors.languages.cpp.preprocessing.directives import Directives, read_directives
from extractors.languages.cpp.preprocessing.gaps import respell_gaps
from extractors.languages.cpp.preprocessing.tokens import Leaf, Span, Tokens, outermost


class Preprocessed(NamedTuple):
    text: bytes
    directives: Directives
    hidden: list[Span]  # the blanked code, in order
    macro_bodies: dict[int, Span]  # for `TEST(a, b) {`, the span of `TEST(a, b)`, by its start
    leaves: list[Leaf]


@lru_cache(maxsize=1)  # the parser asks first, and then the walker
def preprocess(source: bytes, is_c: bool) -> Preprocessed:
    tokens, directives = read_directives(source, is_c=is_c)
    tokens.pair_brackets()
    Declarations(tokens, is_c=is_c).respell(0, len(tokens.words) - Tokens.PADDING)
    respell_gaps(tokens, is_c=is_c)
    return Preprocessed(bytes(tokens.text), directives, outermost(tokens.hidden), tokens.macro_bodies, tokens.leaves)
