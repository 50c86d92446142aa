"""A file's bytes and its extractors in, facts out. Bad input gives a status and a reason, never an error."""

import time
from collections.abc import Iterable

from extractors.facts import Facts
from extractors.registry import Extractor
from extractors.source import Source
from extractors.text import MalformedError, NotSourceError, decode

WATCHDOG_SECONDS = 10.0


def extract(name: str, data: bytes, extractors: Iterable[Extractor], seconds: float = WATCHDOG_SECONDS) -> Facts:
    """How deep a file may nest follows from the caller's recursion limit."""
    facts = Facts()
    try:
        source = Source(name, decode(data), time.thread_time() + seconds)
        for extractor in extractors:
            extractor.run(source, facts)
    except NotSourceError as reason:
        return Facts("skipped", str(reason))
    except MalformedError as reason:
        return Facts("failed", str(reason)[:300])
    except TimeoutError:
        return Facts("failed", f"timeout: not parsed within {seconds:g} s")
    except RecursionError:
        return Facts("failed", "nested too deeply")
    except Exception as error:  # one odd file must not end a run, and its row shows the fault
        return Facts("failed", f"extractor fault: {type(error).__name__}: {error}"[:300])
    if facts.status == "indexed" and not facts.definitions and facts.manifest is None:
        return Facts("skipped", "its content is in no format that an extractor reads")
    return facts
