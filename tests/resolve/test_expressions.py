"""Code that treats all kinds of expression alike must know each of them."""

import re

import msgspec

from extractors import expressions as ex
from extractors import registry
from extractors.expressions import Operand
from extractors.extract import extract
from pipeline import resolve
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Program


def test_every_class_is_listed_as_a_kind():
    assert set(ex.KINDS) == set(ex.Unknown.__base__.__subclasses__())


def test_every_kind_has_a_rule():
    evaluator = Evaluator(Program(registry.language("python"), {}, {}, {}))
    assert set(evaluator.rules) == set(ex.KINDS)


def test_operands_follow_the_annotations():
    assert dict(zip(ex.Call.__struct_fields__, ex.operands(ex.Call), strict=True)) == {
        "callee": Operand.EXPRESSION,
        "arguments": Operand.EXPRESSIONS,
        "keywords": Operand.CONSTANT,
        "type_arguments": Operand.EXPRESSIONS,
        "line": Operand.NOTE,
        "column": Operand.NOTE,
        "is_awaited": Operand.CONSTANT,
    }
    assert ex.operands(ex.This) == (Operand.DEFINITION,)


def test_kinds_with_equal_fields_stay_apart():
    written = [ex.Name(1, "a"), ex.Member(1, "a"), ex.Union((1,)), ex.First((1,))]
    assert len(set(written)) == len(written)
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(written), type=list[ex.Expression]) == written


def test_the_worked_example_lists_what_the_walker_writes():
    source = b"from shop.cart import Cart\ndef buy(item):\n    cart = Cart()\n    cart.add(item)\n"
    written = extract("views.py", source, registry.matching("views.py")).expressions
    listed = re.findall(r"expression (\d)  (\w+)\(", resolve.__doc__)
    assert listed == [(str(index), type(one).__name__) for index, one in enumerate(written) if index]
