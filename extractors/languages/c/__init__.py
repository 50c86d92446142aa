"""Describes C to the resolver. Its files join the program of C++, and have the same walker with another grammar."""

from dataclasses import replace

from extractors.languages import cpp
from extractors.languages.cpp.preprocessing import preprocess

LANGUAGE = replace(cpp.LANGUAGE, name="c", stubs=None, preprocess=lambda source: preprocess(source, True).text)
