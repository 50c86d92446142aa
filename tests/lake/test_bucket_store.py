"""The store in a bucket: its requests, its failures and its leases."""

import socket
import threading
import time
from datetime import timedelta

import pytest

from pipeline.errors import LeaseLostError, StoreError
from pipeline.lake.bucket import client, leases
from pipeline.lake.bucket.file_system import FIRST_BYTES, LakeFileSystem
from pipeline.lake.bucket.store import BucketStore
from pipeline.lake.folder import FolderStore
from tests.buckets import KEY, SECRET, refusal
from tests.processes import until

REF = "refs/shop/current.json"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setitem(client.RETRIES, "backoff", {"init_backoff": timedelta(milliseconds=1), "base": 1.5})


@pytest.fixture
def machine(space, s3):
    """Makes stores that share only the bucket, as those of several machines do."""
    return lambda name="first": BucketStore(space.lake, space.folder / name)


def failing(times, reply, method, ending, *, after_storing=False):
    left = [times]

    def interfere(request, forward):
        if request.method == method and request.path.endswith(ending) and left[0]:
            left[0] -= 1
            return (forward(), reply)[1] if after_storing else reply
        return None

    return interfere


def test_a_bucket_answers_as_a_folder_does(space, machine):
    def answers(store):
        for key in (REF, "refs/shop-2/current.json", "refs/shop/worktrees/current.json", "refs/shop/has-current"):
            store.put(key, key.encode() * (not key.endswith("has-current")))
        store.put("tables/nodes/repo=shop/data", space.write({"file": b"rows"}) / "file")
        found = [store.put_if(REF, b"new", old) for old in (None, b"other", REF.encode(), b"other")]
        found += [store.put_if("format", b"2", old) for old in (b"1", None, None)]
        store.delete("refs/shop-2/current.json")
        store.delete("absent")
        found += [store.get(REF), store.get("absent"), store.has(REF), store.has("refs"), store.names("refs/shop")]
        found += [store.names("absent"), store.names("refs"), store.entries("refs/shop"), store.entries("tables")]
        return [*found, store.entries("ref"), store.get_matching("refs/*/current.json")]

    assert answers(machine()) == answers(FolderStore(space.folder / "folder"))


def test_listings_are_read_to_their_last_page(s3, machine):
    store, names = machine(), [f"shop{number}" for number in range(7)]
    for name in names:
        store.put(f"builds/{name}/1.json", b"{}")

    def two_a_page(request, _):
        request.environ["QUERY_STRING"] += "&max-keys=2"

    s3.interfere = two_a_page
    with s3.recording() as sent:
        assert store.names("builds") == names
        assert [key for key, _ in store.entries("builds")] == [f"builds/{name}/1.json" for name in names]
    assert len(sent) >= 8


def test_a_machine_reads_again_only_the_refs_that_changed(s3, machine):
    writer, keys = machine("writer"), [f"refs/shop{number}/current.json" for number in range(5)]
    for key in keys:
        writer.put(key, b"old")
    machine().get_matching("refs/*/current.json")
    writer.put(keys[1], b"new")
    writer.delete(keys[2])
    with s3.recording() as sent:
        found = machine().get_matching("refs/*/current.json")
    assert found == {keys[0]: b"old", keys[1]: b"new", keys[3]: b"old", keys[4]: b"old"}
    assert [each.method for each in sent] == ["LIST", "GET"]


@pytest.mark.parametrize("size", [0, 10, FIRST_BYTES, FIRST_BYTES * 3])
def test_ranges_of_a_file(machine, size):
    store, content = machine(), bytes(number % 251 for number in range(size))
    store.put("tables/t", content)
    files = LakeFileSystem(store)
    assert files.size("tables/t") == size
    for start, end in [(0, 4), (5, FIRST_BYTES + 5), (FIRST_BYTES + 1, size + 9), (max(size - 8, 0), size)]:
        assert files.read_range("tables/t", start, end) == content[start:end]


@pytest.mark.parametrize(
    ("status", "code"),
    [(500, "InternalError"), (503, "SlowDown"), (429, "TooManyRequests"), (400, "RequestTimeout"), (408, "Timeout")],
)
@pytest.mark.parametrize("key", [REF, "tables/t"])
def test_what_the_service_calls_retryable_is_tried_again(s3, machine, key, status, code):
    store = machine()
    s3.interfere = failing(2, refusal(status, code), "PUT", key)
    store.put(key, b"rows")
    s3.interfere = failing(2, refusal(status, code), "GET", key)
    assert machine().get(key) == b"rows"


@pytest.mark.parametrize("old", [None, b"old"])
@pytest.mark.parametrize(("status", "after_storing"), [(500, True), (409, False)])
def test_a_conditional_put_with_an_unclear_reply_is_settled_by_reading(s3, machine, old, status, after_storing):
    store = machine()
    if old:
        store.put(REF, old)
    s3.interfere = failing(1, refusal(status, "Unclear"), "PUT", REF, after_storing=after_storing)
    assert store.put_if(REF, b"new", old) and machine().get(REF) == b"new"


def test_a_request_is_sent_again_when_the_server_drops_its_connection(s3, machine):
    dropped = []

    def dropping_each_once(request, _):
        if (sent := (request.method, request.path)) in dropped:
            return None
        dropped.append(sent)
        request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        return refusal(500, "Unsent")

    s3.interfere = dropping_each_once
    with (store := machine()).lock("shop", wait=True):
        store.put(REF, b"new")
        assert store.get(REF) == b"new"
        store.delete(REF)
    assert not store.has(REF) and {method for method, _ in dropped} >= {"GET", "PUT", "HEAD", "DELETE"}


def without_conditions(*headers):
    def interfere(request, _):
        for header in headers:
            request.environ.pop(header, None)

    return interfere


@pytest.mark.parametrize(
    ("interfere", "words"),
    [
        (lambda *_: refusal(404, "NoSuchBucket"), "does not exist: create it"),
        (lambda *_: refusal(403, "InvalidAccessKeyId"), "was denied (403 InvalidAccessKeyId)"),
        (lambda *_: refusal(400, "ExpiredToken"), "was denied (400 ExpiredToken)"),
        (lambda *_: refusal(301, "PermanentRedirect"), "AWS_REGION"),
        (lambda *_: refusal(503, "SlowDown"), "answered 503 SlowDown"),
        (failing(99, refusal(403, "AccessDenied"), "PUT", ""), "that they may write there"),
        (failing(99, refusal(501, "NotImplemented"), "PUT", ""), "lacks conditional writes"),
        (without_conditions("HTTP_IF_MATCH", "HTTP_IF_NONE_MATCH"), "lacks conditional writes"),
        (without_conditions("HTTP_IF_MATCH"), "lacks conditional writes"),
    ],
)
def test_a_refusal_is_one_line_without_credentials(space, s3, interfere, words):
    s3.interfere = interfere
    folder = space.write({"a.py": ""})
    outcome, verbose = space.attempt("index", folder), space.attempt("index", folder, "--verbose")
    (line,) = outcome.err.splitlines()
    assert outcome.code == 3 and words in line and space.lake in line
    assert "Traceback" in verbose.err and KEY not in verbose.err and SECRET not in verbose.err


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"AWS_ALLOW_HTTP": "false"}, "set AWS_ALLOW_HTTP=true"),
        ({"AWS_SECRET_ACCESS_KEY": None}, "are incomplete"),
        ({"AWS_ALLOW_HTTP": "maybe"}, "one cannot be read"),
        ({"AWS_ENDPOINT_URL": "127.0.0.1:9"}, "AWS_ENDPOINT_URL is not a URL"),
        ({"AWS_ACCESS_KEY_ID": f"{KEY}\r"}, "AWS_ACCESS_KEY_ID starts or ends with a space or a line break"),
        ({"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}, "no usable credentials"),
        ({"AWS_ACCESS_KEY_ID": None, "AWS_PROFILE": "work"}, "aws configure export-credentials"),
    ],
)
def test_a_mistake_in_the_environment_is_named(space, s3, monkeypatch, variables, words):
    for name, value in variables.items():
        monkeypatch.setenv(name, value) if value else monkeypatch.delenv(name)
    outcome = space.attempt("status")
    assert outcome.code == 3 and words in outcome.err and len(outcome.err.splitlines()) == 1


@pytest.mark.parametrize(("method", "action"), [("GET", "read"), ("DELETE", "delete")])
def test_a_denial_is_named_whatever_the_key_says(s3, machine, method, action):
    store, key = machine(), "tables/redirects-credentials-certificate"
    s3.interfere = failing(1, refusal(403, "AccessDenied"), method, key)
    with pytest.raises(StoreError, match=f"was denied .* may {action} there"):
        (store.get if method == "GET" else store.delete)(key)


def test_writers_take_turns(machine):
    machine().put("count", b"0")

    def count(store):
        for _ in range(3):
            with store.lock("shop", wait=True), store.lock("shop", wait=True):
                store.put("count", b"%d" % (int(store.get("count")) + 1))

    shared = machine()
    threads = [threading.Thread(target=count, args=(store,)) for store in (shared, shared, machine(), machine())]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert machine().get("count") == b"12"


def test_a_lease_is_renewed_while_it_is_held(s3, machine, monkeypatch):
    holder, other = machine(), machine()
    with monkeypatch.context() as short:
        short.setattr(leases, "SECONDS", 0.2)
        with holder.lock("shop", wait=True):
            versions = set()
            until(lambda: versions.add(other.get("locks/shop.json")) or len(versions) > 2)
            short.undo()
            with other.lock("shop", wait=False) as is_held:
                assert not is_held
            holder.put(REF, b"published")
    with other.lock("shop", wait=False) as is_held:
        assert is_held


def test_an_old_lease_is_taken_without_waiting(s3, machine):
    machine().put("locks/shop.json", b'{"token": "of a killed writer"}')

    def ageing(request, forward):
        reply = forward()
        if request.path.endswith("shop.json"):
            reply.last_modified = time.time() - leases.SECONDS - 5
        return reply

    with machine().lock("shop", wait=False) as is_held:
        assert not is_held
    s3.interfere = ageing
    with machine().lock("shop", wait=False) as is_held:
        assert is_held


@pytest.fixture
def takeover(s3, machine, monkeypatch):
    """No lease is renewed, as if its holder were paused. Gives a function that takes one over and publishes."""
    monkeypatch.setattr(leases._Lease, "keep_renewing", lambda *_: None)
    monkeypatch.setattr(leases, "SECONDS", 0.3)

    def take_over():
        with (store := machine("second")).lock("shop", wait=True):
            store.put(REF, b"second")

    return take_over


@pytest.mark.parametrize(
    "write",
    [
        lambda store: store.put(REF, b"first"),
        lambda store: store.put_if(REF, b"first", b"second"),
        lambda store: store.delete(REF),
        lambda store: store.put("tables/t", b"rows"),
        lambda store: store.delete("tables/t"),
    ],
)
def test_a_writer_that_lost_its_lease_changes_nothing(machine, takeover, write):
    with (store := machine()).lock("shop", wait=True):
        takeover()
        with pytest.raises(LeaseLostError):
            write(store)
    assert store.get(REF) == b"second"


@pytest.mark.parametrize("old", [None, b"old"])
def test_a_put_that_was_under_way_when_the_lease_was_lost_fails(s3, machine, takeover, old):
    def pausing(request, _):
        if request.method == "PUT" and request.path.endswith(REF):
            s3.interfere = None
            takeover()

    if old:
        machine().put(REF, old)
    with (store := machine()).lock("shop", wait=True), pytest.raises(LeaseLostError):
        s3.interfere = pausing
        store.put(REF, b"first")
    assert store.get(REF) == b"second"


@pytest.mark.parametrize("old", [None, b"{}"])
def test_a_late_put_does_not_stay_if_the_next_writer_left_the_ref_alone(s3, machine, takeover, old):
    def pausing(request, _):
        if request.method == "PUT" and request.path.endswith(REF):
            s3.interfere = None
            with machine("second").lock("repo-shop", wait=True):
                pass

    if old:
        machine().put(REF, old)
    with (store := machine()).lock("repo-shop", wait=True), pytest.raises(LeaseLostError):
        s3.interfere = pausing
        store.put(REF, b"first")
    assert store.get(REF) == (old and b"{} ")


def test_a_paused_writer_goes_on_if_nobody_took_its_lease(machine, takeover):
    with (store := machine()).lock("shop", wait=True):
        time.sleep(leases.SECONDS)
        store.put(REF, b"first")
    assert machine().get(REF) == b"first"


def test_a_lost_lease_is_not_released_under_its_new_holder(machine, takeover):
    first, second = machine().lock("shop", wait=True), (store := machine()).lock("shop", wait=True)
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        store.put(REF, b"second")
    assert store.get(REF) == b"second"


def test_a_server_that_does_not_answer_is_named(space, s3, monkeypatch):
    with socket.socket() as closed:  # bound, so that it is nobody else's, but not listening
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(StoreError, match="cannot reach the server"):
            BucketStore(space.lake, space.folder).get(REF)
