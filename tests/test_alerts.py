import logging
from datetime import UTC, date, datetime, timedelta

import pytest
from apprise import Apprise

from pipeline.alerts import delivery
from pipeline.alerts.message import alert_message
from pipeline.alerts.nightly import send_alert
from pipeline.alerts.problems import Problem
from pipeline.lake.lake import Lake
from pipeline.lake.outcomes import record_failure
from tests.stand_in import serving

SECRET = "s3cret-hook"


@pytest.fixture
def hook(monkeypatch):
    with serving() as stand_in:
        stand_in.address = f"{stand_in.url.replace('http', 'json')}/{SECRET}"
        monkeypatch.setenv("CODELAKE_ALERT_URL", stand_in.address)
        monkeypatch.setenv("no_proxy", "*")
        yield stand_in


@pytest.fixture
def lake(space):
    space.run("source", "add", space.write({"a.py": "x = 1\n"}), "--team", "pay")
    return Lake.open(space.lake)


def test_one_message_a_night_and_none_if_all_is_well(space, lake, hook):
    space.index()
    assert "all is well" in space.run("alert").err and space.rows("status", "--check") == [] == hook.requests
    record_failure(lake, "shop", datetime.now(UTC).date(), "cannot fetch <!channel> @here [x](https://example.test)")
    check = space.attempt("status", "--check")
    assert check.code == 3 and "1 failed; the first is shop" in check.err and "cannot fetch" in check.out
    assert "failed: shop (pay)" in space.run("alert", "--dry-run").out and hook.requests == []
    space.run("alert")
    assert "was sent before" in space.run("alert").err
    (request,) = hook.requests
    assert request.body["title"].endswith(": 1 failed") and "failed: shop (pay)" in request.body["message"]
    assert not any(markup in request.body["message"] for markup in ("<", "@", "]("))
    send_alert(lake, datetime.now(UTC) + timedelta(1))
    space.run("alert", "--test")
    assert len(hook.requests) == 3


def test_a_failed_delivery_is_shown_and_tried_again_without_showing_the_address(space, lake, hook, monkeypatch, caplog):
    monkeypatch.setenv("CODELAKE_ALERT_URL", f"{hook.address}/1 {hook.address}/2")
    (space.lake / "codelake.toml").write_text('[sources.gone]\nlocation = "nowhere"\n')
    hook.scripted = [None, (500, {}, {})]
    with caplog.at_level(logging.DEBUG):
        outcome = space.attempt("alert", "--verbose")
    assert outcome.code == 3 and "address 2: JSON answered 500" in outcome.err
    check = space.attempt("status", "--check")
    assert "1 stale, 1 not delivered" in check.err
    stored = b"".join(file.read_bytes() for file in space.lake.rglob("*") if file.is_file())
    assert SECRET not in outcome.err + check.out + caplog.text + stored.decode(errors="replace")
    space.run("alert")
    assert [request.path[-1] for request in hook.requests] == ["1", "2", "2"]
    assert "not delivered" not in space.attempt("status", "--check").err


def test_invalid_settings_are_an_alert_too(space, lake, hook):
    (space.lake / "codelake.toml").write_text("[sources")
    space.run("alert")
    assert "not checked: the lake" in hook.requests[0].body["message"]


@pytest.mark.parametrize("address", ["", f"nothing://{SECRET}"])
def test_a_missing_or_unknown_address_is_a_mistake(space, lake, monkeypatch, address):
    monkeypatch.setenv("CODELAKE_ALERT_URL", address)
    outcome = space.attempt("alert", "--test", "--verbose")
    assert outcome.code == 2 and "CODELAKE_ALERT_URL" in outcome.err and SECRET not in outcome.err


@pytest.mark.parametrize(("style", "limit"), [("text", 32768), ("html", 1000), ("markdown", 1000)])
def test_a_long_list_is_cut_with_its_count(hook, monkeypatch, style, limit):
    problems = [Problem(f"my_repo_{number}", "failed", None, "why " * 99) for number in range(5000)]
    problems.append(Problem("last", "shrank", None, "why"))
    service = Apprise.instantiate(f"{hook.address}?format={style}")
    monkeypatch.setattr(type(service), "body_maxlen", limit)
    assert delivery.send(service, alert_message(problems, str(date(2030, 1, 1)), "/lake")) is None
    sent = hook.requests[0].body
    assert sent["title"] == "codelake, 2030-01-01: 5,000 failed, 1 shrank"
    assert min(limit, 3500) * 0.7 < len(sent["message"]) <= min(limit, 3500)
    assert "last" in sent["message"] and "more" in sent["message"]
