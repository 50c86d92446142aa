"""Made-up OSV records."""

import json


def record(id, ecosystem, name, fixed, specific=None, **more):
    events = [{"introduced": "0"}, {"fixed": fixed}]
    affected = {"package": {"ecosystem": ecosystem, "name": name}, "ranges": [{"type": "ECOSYSTEM", "events": events}]}
    affected |= {"ecosystem_specific": specific} if specific else {}
    return json.dumps({"id": id, "modified": "2024-01-01T00:00:00Z", "affected": [affected]} | more, indent=1)
