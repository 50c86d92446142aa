"""Measures the time, requests and bytes of a lake in a bucket: of one night under `codelake up`, and of queries.

    python benchmarks/bucket.py s3://BUCKET/PREFIX PATH... [--sources 200] [--changed 0.25] [--delay 0]

AWS_ENDPOINT_URL names an S3 server without TLS, such as MinIO, and the prefix is empty. The sources are copies of the
PATHs' last commits, in turn. Two nights are built first. The third is measured: a share of the sources has a new
commit, and Dagster's schedule builds them all. `--delay` adds milliseconds to each request, as a distant server would.
"""

import argparse
import asyncio
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

from measuring import CODELAKE, measure

from pipeline import indexing
from pipeline.analysis.layer import analysis_of, due_analyses
from pipeline.lake.config import read_config
from pipeline.lake.lake import Lake

_REQUEST = re.compile(rb"(GET|HEAD|PUT|POST|DELETE) (/\S*) HTTP/1\.1\r\n")
_WRITES_A_RUN = re.compile(rb"/runs/([^/]+)/")  # the last thing that a run does
MOST_CALLED = """
SELECT n.repo || '/' || n.path || '::' || symbol AS id FROM nodes n JOIN edges ON target_hash = node_hash
WHERE edge_type = 'calls' AND kind = 'function' GROUP BY ALL ORDER BY count(*) DESC, id LIMIT 1
"""


class Relay:
    """Passes connections on to the server, and counts what goes through."""

    def __init__(self, endpoint: str) -> None:
        self.server, self.delay = urlsplit(endpoint), 0.0
        self.counts, self.finished = Counter[str](), set[bytes]()
        listener = socket.create_server(("127.0.0.1", 0))
        self.endpoint = f"http://127.0.0.1:{listener.getsockname()[1]}"
        threading.Thread(target=asyncio.run, args=(self._serve(listener),), daemon=True).start()

    async def _serve(self, listener: socket.socket) -> None:
        await (await asyncio.start_server(self._connect, sock=listener)).serve_forever()

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        replies, requests = await asyncio.open_connection(self.server.hostname, self.server.port)
        await asyncio.gather(self._copy(reader, requests, "up"), self._copy(replies, writer, "down"))

    async def _copy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, way: str) -> None:
        with suppress(OSError):
            while data := await reader.read(2**20):
                self.counts[way] += len(data)
                if way == "up" and (request := _REQUEST.match(data)):
                    self._count(*request.groups())
                    await asyncio.sleep(self.delay)
                writer.write(data)
                await writer.drain()
        writer.close()

    def _count(self, method: bytes, target: bytes) -> None:
        kinds = {b"GET": "reads", b"HEAD": "reads", b"PUT": "writes"}
        self.counts["listings" if b"list-type" in target else kinds.get(method, "deletes")] += 1
        if method == b"PUT" and (run := _WRITES_A_RUN.search(target)):
            self.finished.add(run[1])

    @contextmanager
    def showing(self, label: str) -> Iterator[None]:
        self.counts.clear()
        started = time.perf_counter()
        yield
        counts = self.counts.copy()
        up, down = (counts.pop(way, 0) / 10**6 for way in ("up", "down"))
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in sorted(counts.items()))
        seconds = time.perf_counter() - started
        print(f"{label}: {seconds:.1f} s, {counts.total():,} requests ({kinds}), {down:.2f} MB down, {up:.2f} MB up")
        sys.stdout.flush()


def commit(folder: Path, day: date) -> None:
    (folder / "nightly.py").write_text(f"def day{day:%d}():\n    return '{folder.name}'\n\nday{day:%d}()\n")
    who = {"NAME": "dev", "EMAIL": "dev@example.test", "DATE": f"{day}T12:00:00+00:00"}
    env = os.environ | {f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in who.items()}
    for words in (["-c", "init.defaultBranch=main", "init", "-q"], ["add", "-A"], ["commit", "-qm", str(day)]):
        subprocess.run(["git", "-C", folder, *words], env=env, check=True)


def make_sources(top: Path, templates: list[Path], count: int, changed: float, days: list[date]) -> list[Path]:
    folders = [top / f"service{number:04}" for number in range(count)]
    for number, folder in enumerate(folders):
        folder.mkdir(parents=True)
        archive = ["git", "-C", templates[number % len(templates)], "archive", "HEAD"]
        subprocess.run(["tar", "-xC", folder], input=subprocess.check_output(archive), check=True)
        for day in days if number < count * changed else days[:1]:
            commit(folder, day)
    return folders


def write_settings(lake: Lake, folders: list[Path], cron: str) -> None:
    """Without a grace period, the night deletes what it replaces, as it would have deleted the last night's."""
    table = '[sources.{0.name}]\nlocation = "{1}"\nurl = "example.test/{0.name}"\n'  # copies share a Go module's name
    sources = "".join(table.format(folder, folder.as_uri()) for folder in folders)
    lake.store.put("codelake.toml", f'[schedule]\ncron = "{cron}"\n[retention]\ngrace_minutes = 0\n{sources}'.encode())


def night(lake: Lake, relay: Relay, folders: list[Path]) -> None:
    """`lake` does not go through the relay."""
    tick = (datetime.now(UTC) + timedelta(seconds=100)).replace(second=0, microsecond=0)
    write_settings(lake, folders, f"{tick.minute} {tick.hour} * * *")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*CODELAKE, "up", "--port", str(port)]) as server:
        try:
            time.sleep(tick.timestamp() - time.time())
            relay.finished.clear()
            with relay.showing(f"a night of {len(folders)} sources"):
                deadline = time.monotonic() + 120 * len(folders)
                while len(relay.finished) < len(folders):
                    if server.poll() is not None or time.monotonic() > deadline:
                        sys.exit(f"only {len(relay.finished)} sources were built")
                    time.sleep(0.5)
            with relay.showing("the analysis that follows, and then a minute at rest"):
                while due_analyses(lake):
                    time.sleep(5)
                time.sleep(60)
            with relay.showing("another minute at rest"):
                time.sleep(60)
        finally:
            server.terminate()


def queries(relay: Relay, scratch: Path) -> None:
    found = subprocess.check_output([*CODELAKE, "sql", MOST_CALLED, "--format", "json"])
    name = json.loads(found)[0]["id"]
    questions = {"status": ["status"], "callers": ["callers", name]}
    questions["count of all nodes"] = ["sql", "SELECT count(*) FROM nodes"]
    for label, words in questions.items():
        env = os.environ | {"CODELAKE_LOCAL_FOLDER": tempfile.mkdtemp(dir=scratch)}
        for state in ("on a new machine", "again"):
            with relay.showing(f"{label}, {state}"):
                measure([*CODELAKE, *words], env=env, cwd=scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lake")
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--sources", type=int, default=200)
    parser.add_argument("--changed", type=float, default=0.25)
    parser.add_argument("--delay", type=float, default=0)
    given = parser.parse_args()
    relay = Relay(os.environ["AWS_ENDPOINT_URL"])
    with tempfile.TemporaryDirectory() as name:
        scratch, today = Path(name), datetime.now(UTC).date()
        days = [today - timedelta(ago) for ago in (3, 2, 1)]
        folders = make_sources(scratch / "sources", given.paths, given.sources, given.changed, days)
        os.environ.update(CODELAKE_LAKE=given.lake, CODELAKE_LOCAL_FOLDER=name)
        direct = Lake.open(given.lake, create=True)
        write_settings(direct, folders, "0 2 * * *")
        os.environ["AWS_ENDPOINT_URL"] = relay.endpoint
        lake = Lake.open(given.lake)
        for day in days[:-1]:
            with relay.showing(f"building {day} in one process"):
                for repo, source in read_config(lake).sources.items():
                    indexing.index(lake, indexing.plan_day(lake, repo, source, day, is_nightly=True))
        for ref in due_analyses(lake):
            analysis_of(lake, ref)
        relay.delay = given.delay / 1000
        night(direct, relay, folders)
        shutil.rmtree(scratch / "sources")  # a reader's machine does not have them
        queries(relay, scratch)
        stored = lake.store.entries("")
        print(f"stored: {len(stored):,} objects, {sum(size for _, size in stored) / 10**6:.1f} MB")
        print(f"catalog.sql: {dict(stored)['catalog.sql'] / 10**6:.2f} MB")


if __name__ == "__main__":
    main()
