"""A commit or a day in, the refs that stood for it out."""

from pipeline.errors import UsageError
from pipeline.lake.refs import Ref, read_ref, repositories
from pipeline.lake.store import Lake


def refs_at(lake: Lake, moment: str) -> list[Ref]:
    names = (f"commits/{moment}", f"days/{moment}")
    refs = [ref for repo in repositories(lake) for name in names if (ref := read_ref(lake, repo, name))]
    if not refs:
        raise UsageError(f"the lake has no build for {moment!r}")
    return refs
