"""Valid Kotlin that the grammar misreads is respelled, so that each call is found on its own line."""

from array import array

import pytest

from extractors import registry
from extractors.extract import extract
from extractors.facts import Role


def facts_of(text):
    return extract("a.kt", text.encode(), registry.matching("a.kt"))


@pytest.mark.parametrize(
    "text",
    [
        "class A<T>\n@Inject\nprivate constructor(val é: Int) {\n  fun f() = go()\n}",
        "class A(b: B) : B by b {\n  fun f() = go()\n}",
        "class A : B by\n  go() {\n}",
        "fun f() = object : B by this {\n  fun g() = go()\n}",
        "fun <T> f(a: T): T\n  where T : A =\n  go()",
        "fun f() = a\n  // é\n  as B + go()",
        "fun f() {\n  a()\n  (b as B).go()\n}",
        "fun f() = a or\n  (go())",
        "fun f() = when (a) {\n  1,\n  -> b\n  -1 -> b\n  in 2..<3 -> b\n  is B if b -> go()\n}",
        "fun f() = when {\n  a -> b\n  !isOpen -> go()\n}",
        "fun f() {\n  a(inline = 0b01u, annotation as B)\n  in2.go()\n}",
        'context(a: A)\nfun f() = a.map(List<B>::c) + $$"$d" + go()',
        'fun f() = suspend {\n  where = $$"${a:}"\n  go()\n}',
        "fun f() = when (a) {\n  is B if (\n    b\n  ) -> c()\n  (d + e) -> go()\n}",
        "actual class A(actual val b: B) { fun f() = go() }",
    ],
)
def test_code_that_the_grammar_lacks_is_read(text):
    facts = facts_of(text)
    sites = array("i", facts.sites)
    calls = [(facts.references[number], line) for number, line in zip(sites[::4], sites[2::4], strict=True)]
    assert facts.status == "indexed"
    assert [line for call, line in calls if (call.role, call.name) == (Role.CALL, "go")] == [
        text[: text.index("go(")].count("\n") + 1
    ]
    assert "f" in {one.name for one in facts.definitions} or "fun f" not in text


def test_a_declaration_has_its_doc_and_a_signature_without_values():
    text = 'import a.B\n\n/** Rings. */\n@Old("x")\nprivate fun B.ring(key: String = "hunter2") = 1\n'
    ring = next(one for one in facts_of(text).definitions if one.name == "ring")
    assert (ring.doc, ring.visibility, ring.start_line) == ("Rings.", "private", 4)
    assert ring.signature == 'private fun B.ring(key: String = "...")'
