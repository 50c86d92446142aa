"""What the engine finds: through callers, selectors, spreads and cycles."""

import inspect
from functools import partial

import pytest

from pipeline import dataflow
from pipeline.dataflow import engine
from pipeline.dataflow.budget import Budget
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import is_constant, spell
from pipeline.dataflow.tracking import Tracker
from tests.dataflow.programs import dataflow_of


def probes(flow):
    return [Term.at(site) for site in sorted(flow.code.named(["probe"]), key=lambda site: site.line)]


def test_the_worked_example():
    example = inspect.getdoc(dataflow).partition("published to here?\n")[2].partition("\n1. ")[0]
    flow = dataflow_of({"a.py": "\n    import os, kafka\n    producer = kafka.KafkaProducer()" + example})
    (call,) = map(Term.at, flow.code.named(["send"]))
    (topic,) = flow.select(call, "0 topic")
    assert flow.callee_names(call) == ["kafka.KafkaProducer.send"]
    assert list(map(spell, flow.texts(topic))) == ["shop.{event}"]
    ((texts, callers),) = flow.for_each_caller(partial(flow.texts, topic), lambda found: all(map(is_constant, found)))
    assert (list(map(spell, texts)), [site.enclosing.definition.name for site in callers]) == (["shop.paid"], ["pay"])


@pytest.mark.parametrize(
    ("selector", "found"),
    [
        ("0", ["a"]),
        ("-1", ["z"]),
        ("4:", ["y", "z"]),
        ("key", ["k"]),
        ("missing 9 0", ["a"]),
        ("1.topic", ["t"]),
        ("2.topic", ["u", "v"]),
        ("3.size", ["s"]),
        ("3.0", ["last"]),
        ("3.queue()", ["q"]),
        ("^.0", ["host"]),
        ("0.topic", []),
        ("", []),
    ],
)
def test_selectors(selector, found):
    source = """
        import lib
        built = lib.queue("q").then("last", size="s")
        lib.connect("host").probe("a", {"topic": "t"}, [{"topic": "u"}, {"topic": "v"}], built, "y", "z", key="k")
        """
    flow = dataflow_of({"a.py": source})
    assert [text for term in flow.select(*probes(flow), selector) for text in flow.constants(term)] == found


def test_options_override_a_key_and_a_key_overrides_defaults():
    source = """
        const defaults = { path: "default" }
        const withOptions = (options) => ({ path: "own", ...options })
        probe({ ...defaults, path: "own" })
        probe({ ...defaults })
        probe(withOptions({ path: "given" }))
        probe(withOptions({}))
        """
    flow = dataflow_of({"a.js": source})
    paths = [flow.listed_constants(*flow.select(call, "0.path")) for call in probes(flow)]
    assert paths == [["own"], ["default"], ["given"], ["own"]]


@pytest.mark.parametrize("first", [0, 1])
def test_an_object_is_tracked_through_functions_that_call_each_other(first):
    source = """
        import lib
        def ping(it): probe(it); pong(it)
        def pong(it): probe(it); ping(it)
        ping(lib.make("a"))
        pong(lib.make("b"))
        """
    flow = dataflow_of({"a.py": source})

    def identify(origin):
        if origin.is_call:
            return flow.constants(origin.argument(0))
        function = origin.unit.symbols[origin.expression.function]
        return [name for _, bound in tracker.passed(origin, function) for name in tracker.held(bound)]

    tracker, calls = Tracker(flow, identify), probes(flow)
    assert [set(tracker.held(calls[at].argument(0))) for at in (first, 1 - first)] == [{"a", "b"}] * 2


def test_a_value_is_followed_through_forty_wrappers():
    wrappers = "".join(f"def w{number}(it): return w{number + 1}(it)\n" for number in range(40))
    flow = dataflow_of({"a.py": wrappers + "def w40(it): return it\ndef use(it): probe(w0(it))\nuse('a')\nuse('b')"})
    (call,) = probes(flow)
    found = flow.for_each_caller(partial(flow.constants, call.argument(0)), bool)
    assert [texts for texts, _ in found] == [["a"], ["b"]]


def test_a_wrapper_is_read_for_thousands_of_callers_and_is_unsettled_past_the_limit(monkeypatch):
    flow = dataflow_of({"a.py": "def use(it): probe(it)\n" + "".join(f"use('{number}')\n" for number in range(2500))})
    read = partial(flow.constants, probes(flow)[0].argument(0))
    assert [texts for texts, _ in flow.for_each_caller(read, bool)] == [[str(number)] for number in range(2500)]
    monkeypatch.setattr(engine, "BUDGET", Budget(contexts=3))
    assert [texts for texts, _ in flow.for_each_caller(read, bool)] == [[], ["0"], ["1"]]


@pytest.mark.parametrize("method", ["filter", "map"])
def test_reading_a_list_that_is_made_from_itself_ends(method):
    changes = "".join(f"function change{number}() {{ rows = rows.{method}(row => row) }}\n" for number in range(3))
    flow = dataflow_of({"a.js": f"let rows = []\n{changes}probe(rows)"})
    (call,) = probes(flow)
    assert {"filter", "map"} <= {*flow.rules.keeping_methods, *flow.rules.mapping_methods}
    assert flow.elements(call.argument(0)) == []


def test_a_chain_of_500_constants_is_followed(space):
    chain = "".join(f"const c{number + 1} = c{number}\n" for number in range(500))
    space.index({"a.js": f"const c0 = '/api'\n{chain}export function load() {{ fetch(c500 + '/orders') }}"})
    assert space.sql("SELECT url FROM api_calls") == [("/api/orders",)]
