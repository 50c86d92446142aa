"""Reads a `.h` file as C, C++ or Objective-C, by what it holds."""

import re
from dataclasses import replace

from extractors import code
from extractors.facts import Facts
from extractors.languages.cpp.preprocessing.tokens import FILE_TOKEN
from extractors.outline_tier import objc
from extractors.registry import Extractor, language
from extractors.source import Source

_MAY_BE_CPP = re.compile(
    r"::|\b(?:class|namespace|template|using|virtual|operator|constexpr|public|private)\b|<\w+>|\) const"
)
_IS_CPP = re.compile(
    r"\w :: |\bclass \w+ [\w:{;]|\bnamespace (?:\w+ )?\{|\btemplate <|\b(?:using|virtual|constexpr|explicit) \w"
    r"|\b(?:public|private|protected) :|\boperator [^\w,;)]|\bconst \w+ & |\) const [{;]"
)
_CPP_INCLUDE = re.compile(r"\s*#\s*include\s*<\w+>")


def is_cpp(text: str) -> bool:
    if not _MAY_BE_CPP.search(text):
        return False
    words, is_guarded = [], "__cplusplus" in text  # a header for both languages includes others for each
    for token in FILE_TOKEN.finditer(text):
        if token.lastgroup == "directive" and not is_guarded and _CPP_INCLUDE.match(token[0]):
            return True
        if token.lastgroup not in ("comment", "directive") and not token[0].endswith('"'):
            words.append(token[0])
    return bool(_IS_CPP.search(" ".join(words)))


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    if objc.is_objective_c(source.text):
        objc.extract(extractor, source, facts)
        return
    name = "cpp" if is_cpp(source.text) or (not _parses("c", source) and _parses("cpp", source)) else "c"
    code.extract(replace(extractor, language=name, grammar=name), source, facts)
    facts.format = name


def _parses(name: str, source: Source) -> bool:
    return not code.preprocessed(language(name), source).tree(name).root_node.has_error
