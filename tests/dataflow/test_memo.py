"""The memo saves work, and gives what a fresh one would, whatever was asked before."""

from unittest import mock

from hypothesis import example, given
from hypothesis import strategies as st

from pipeline.dataflow import memo
from pipeline.dataflow.budget import Budget
from pipeline.dataflow.memo import Context, Memo

NODES = st.integers(0, 7)
GRAPHS = st.lists(st.lists(NODES, max_size=3), min_size=8, max_size=8)
QUESTIONS = st.lists(st.tuples(NODES, st.dictionaries(st.sampled_from([0, 3, 6]), NODES, max_size=2)), max_size=12)


class Walk:
    """Lists what a node of a graph leads to. Every third node is a parameter, and leads to its assumed caller too."""

    def __init__(self, graph):
        self.graph, self.context, self.computed = graph, Context(), 0
        self.memo = Memo(self.context, self.compute, lambda node: ("gave up",))

    def compute(self, node):
        self.computed += 1
        caller = None if node % 3 else self.context.caller(node)
        following = self.graph[node] + ([] if caller is None else [caller])
        return (node, *(found for other in following for found in self.memo.get(other)))

    def ask(self, node, assumed):
        with self.context.assuming(assumed) as unbound:
            return self.memo.get(node), list(dict.fromkeys(unbound))


CHAIN = [[node + 1] for node in range(7)] + [[]]
RING = [[(node + 1) % 3] for node in range(8)]


@given(GRAPHS, QUESTIONS, st.integers(1, 20), st.integers(1, 9))
@example(CHAIN, [(4, {}), (0, {})], 5, 9)  # the steps run out inside a stored result
@example(CHAIN, [(4, {}), (0, {})], 20, 5)  # and so does the depth
@example(RING, [(0, {}), (1, {})], 20, 9)
@example(CHAIN, [(5, {}), (5, {6: 7}), (4, {6: 7}), (4, {})], 20, 9)
def test_no_result_depends_on_earlier_questions(graph, questions, steps, recursion):
    with mock.patch.object(memo, "BUDGET", Budget(steps=steps, recursion=recursion)):
        shared = Walk(graph)
        assert [shared.ask(*one) for one in questions] == [Walk(graph).ask(*one) for one in questions]


def test_the_budget_and_a_cycle_end_a_search():
    assert Walk(RING).ask(0, {}) == ((0, 1, 2), [0])
    with mock.patch.object(memo, "BUDGET", Budget(steps=2)):
        assert Walk(CHAIN).ask(1, {}) == ((1, 2, "gave up"), [])


def test_only_what_reads_an_assumed_caller_is_computed_again():
    walk = Walk(CHAIN)
    walk.ask(2, {})
    assert walk.computed == 6
    walk.ask(2, {}), walk.ask(2, {0: 7})
    assert walk.computed == 6
    walk.ask(2, {3: 7}), walk.ask(2, {3: 7})
    assert walk.computed == 8
