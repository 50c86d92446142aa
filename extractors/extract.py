"""Runs a file's extractors and returns its facts. Bad input gives a status and a reason, and never raises."""

import logging
import re
import time
from collections.abc import Iterable

from extractors.bodies.markup import note_markup_text
from extractors.credentials import without_url_secrets
from extractors.facts import Facts
from extractors.machine_output import refuse_pointer
from extractors.masking import Style, mask
from extractors.registry import Extractor
from extractors.source import Source
from extractors.text import MalformedError, NotSourceError, decode, stray_character

MAX_PARSE_SECONDS = 10.0

_log = logging.getLogger(__name__)
_LINE = re.compile(r"\bline (\d{1,9})")


def extract(
    name: str,
    data: bytes,
    extractors: Iterable[Extractor],
    seconds: float = MAX_PARSE_SECONDS,
    *,
    requested: bool = False,
    bodies: bool = False,
) -> Facts:
    """Read one file. Its signatures, docs and reason are masked.

    A `requested` file is read even if it is generated or minified. `bodies` asks for `Facts.bodies`. The caller's
    recursion limit decides how deeply a file may nest.
    """
    facts = _read(name, data, extractors, seconds, requested, bodies)
    # A parser's message may quote the file.
    facts.reason = facts.reason and mask(without_url_secrets(facts.reason), Style.CODE)
    for definition in facts.definitions:
        definition.signature = definition.signature and mask(definition.signature, Style.CODE)
        definition.doc = definition.doc and mask(definition.doc, Style.PROSE)
    return facts


def _read(
    name: str, data: bytes, extractors: Iterable[Extractor], seconds: float, requested: bool, bodies: bool
) -> Facts:
    facts, text = Facts(), ""
    try:
        refuse_pointer(data)
        text = decode(data)
        source = Source(name, text, time.thread_time() + seconds, requested=requested, bodies=bodies)
        for extractor in extractors:
            extractor.run(source, facts)
            if bodies and extractor.module.startswith("extractors.templates."):
                note_markup_text(source, facts)
    except NotSourceError as reason:
        return Facts("skipped", str(reason))
    except MalformedError as reason:
        return Facts("failed", _with_likely_cause(str(reason)[:300], text))
    except TimeoutError:
        return Facts("failed", f"timeout: not parsed within {seconds:g} s")
    except RecursionError:
        return Facts("failed", "nested too deeply")
    except Exception as error:  # one odd file must not end the run; its row in `files` shows the error
        _log.debug("an extractor failed on %s", name, exc_info=True)
        return Facts("failed", f"extractor fault: {type(error).__name__}: {error}"[:300])
    if facts.status == "indexed" and not (facts.definitions or facts.dependencies) and facts.manifest is None:
        return Facts("skipped", "its content is in no format that an extractor reads")
    if facts.reason:
        facts.reason = _with_likely_cause(facts.reason, text)
    return facts


def _with_likely_cause(reason: str, text: str) -> str:
    """Add a hint if the error's line holds a look-alike character, such as a no-break space.

    The line before it is checked too, since a parser may notice the problem late.
    """
    if not (line := _LINE.search(reason)):
        return reason
    number = int(line[1])
    return reason + stray_character("\n".join(text.split("\n")[max(number - 2, 0) : number]))
