"""Each function's name ends in the complexity that it must get."""

import re

import pytest

from extractors import registry
from extractors.extract import extract

SOURCES = {
    "a.py": """
def plain_1(): return 1
def branches_6(a):
    if a and a.b or a.c: return 1
    elif a: return 2
    else: return 3 if a else 4
def loops_7(a):
    for x in a:
        while x: pass
    try: return [y for y in a if y]
    except KeyError: pass
    except OSError: pass
    finally: pass
def cases_4(a):
    match a:
        case 1: pass
        case [x] if x: pass
        case _: pass
def outer_2(a):
    def inner_3(): return a or a.b or a.c
    return sorted(a, key=lambda x: x if x else 0)
@overload
def overloaded_2(a: int): ...
def overloaded_2(a): return a or 1
""",
    "a.ts": """
function branches_8(a) { if (a && a.b + 1 || a.c) {} else if (a ?? 1) {} else { a ||= a?.b ? 1 : 2 } }
function loops_6(a) { for (;;) {} for (const x of a) {} while (a) {} do {} while (a); try {} catch {} finally {} }
const cases_3 = (a) => { switch (a) { case 1: case 2: break; default: } }
class A { method_2(a) { return a.map((x) => x ? 1 : 2) } }
function outer_1(a) { const inner_2 = () => a && a.b; return inner_2 }
function overloaded_2(a: string): string;
function overloaded_2(a) { return a || "" }
""",
    "a.swift": """
func branches_7(a: Int?) { if let a, a > 0 && a < 9 {} else if case (1, 2) = b {} else { _ = a ?? (b ? 1 : 2) } }
func loops_7() { for x in a where x {}; while a {}; repeat {} while a; do {} catch {}; guard a else { return } }
func cases_4() { switch a { case 1, 2: break; case let x where x: break; default: break } }
class A { func closure_2() { a.map { $0 || b } } }
""",
    "a.go": """package a
func branches_5(a int) { if a > 1 && a < 4 || a == 9 {} else if a == 0 {} else {} }
func cases_6(a any, c chan int) {
    switch a { case 1, 2: case 3: default: }
    switch a.(type) { case int: default: }
    for { select { case <-c: default: } }
}
func (t T) closure_2() { go func() { for range t.items {} }() }
""",
    "A.java": """class A_3 {
    A_3(int a) { if (a > 1) {} else if (a > 0) {} }
    int loops_8(int[] a) {
        for (int x : a) {} for (;;) {} while (true) {} do {} while (true);
        try {} catch (Error e) {} finally {}
        return a == null || a.length == 0 ? 1 : 2;
    }
    int cases_4(int a) {
        switch (a) { case 1: case 2: default: }
        return switch (a) { case 1 -> 2; default -> 3; };
    }
    void outer_2() { run(() -> { if (on) {} }); new Thread() { void inner_2() { if (on) {} } }; }
}""",
    "a.cs": """class A {
    int branches_7(string? a) { if (a == null || a == "") {} a ??= a ?? ""; foreach (var c in a) {} return on ? 1 : 2; }
    int cases_6(int a) {
        switch (a) { case 1: case 2 when on: break; default: break; }
        return a switch { 1 => 2, 2 => 3, _ => 4 };
    }
    void outer_3() { try {} catch (Exception) when (on) {} void inner_2() { while (on) {} } }
    void conditional_3() {
#if A
        if (on) {}
#else
        for (;;) {}
#endif
    }
}""",
    "a.rs": """
fn branches_6(a: Option<u8>) -> Option<u8> {
    let Some(b) = a else { return None };
    if b > 1 && b < 3 {} else if b == 0 {}
    Some(a?)
}
fn loops_4<T: ?Sized>(a: &[u8]) { for x in a {} while true {} loop {} }
fn cases_4(a: u8) { match a { 1 | 2 => {}, x if x > 4 => {}, _ => {} } }
fn in_macro_3(a: bool) { assert!(a || !a); let f = || if a { 1 } else { 2 }; }
""",
    "a.php": """<?php
function branches_7($a) {
    if ($a && $b) {} elseif ($a) {} else if ($b) {} else {}
    return $a ?? ($b ? 1 : 2);
}
function cases_6($a) {
    foreach ($a as $b) { switch ($b) { case 1: case 2: break; default: } }
    try { return match ($a) { 1, 2 => 1, default => 2 }; } catch (E $e) {} finally {}
}
""",
    "a.rb": """
def branches_7(a)
  if a && a.empty? then 1 elsif a then 2 else 3 end
  @b ||= a ? 1 : 2
  return unless a
end
def cases_6(a)
  case a when 1, 2 then 1 when 3 then 2 else 3 end
  case a
  in [x] if x then 1
  end
rescue KeyError
  1
ensure
  2
end
def block_3(a) = a.each { |x| x += 1 while x; puts x if x }
""",
    "a.kt": """
fun branches_6(a: A?) = if (a != null && a.b || c) 1 else if (d) 2 else a ?: 3
fun loops_5(a: A) { for (x in a) {}; while (a.b) {}; do {} while (a.b); try {} catch (e: E) {} finally {} }
fun cases_3(a: A) = when (a) { 1, 2 -> 1; is B -> 2; else -> 3 }
class A { fun method_2() = items.map { if (it) 1 else 2 } }
""",
    "a.cc": """
int branches_6(int a) { if (a && b || c) {} else if (d) {} return a ? 1 : 2; }
void loops_6(V v) { for (;;) {} for (auto x : v) {} while (a) {} do {} while (a); try {} catch (...) {} }
void cases_3(int a) { switch (a) { case 1: case 2: break; default: break; } }
struct A { void method_3() { each([](int a) { return a == (b && c) ? 1 : 2; }); } };
""",
    "a.vue": "<template><p v-if='a'/></template><script setup>function click_2(a) { if (a) {} }</script>",
    "A.razor": "@if (on) { <p/> }\n@code { void click_2() { if (on) {} } }",
}


@pytest.mark.parametrize("name", SOURCES)
def test_functions_get_their_complexity_and_nothing_else_gets_one(name):
    facts = extract(name, SOURCES[name].encode(), registry.matching(name))
    assert facts.status == "indexed"
    found = {(one.name, one.complexity) for one in facts.definitions if one.complexity is not None}
    assert found == {(word[0], int(word[1])) for word in re.finditer(r"\b\w+_(\d)\b", SOURCES[name])}


def test_an_edit_that_only_adds_a_branch_reaches_the_lake(space):
    query = "SELECT symbol, complexity FROM nodes WHERE path = 'a.py' ORDER BY symbol"
    space.index({"a.py": "class A:\n    def f(self, x): return x\n", "b.py": "from a import A\nA().f(1)\n"})
    assert space.sql(query) == [("A", None), ("A.f", 1), ("a.py", None)]
    space.index({"a.py": "class A:\n    def f(self, x): return x or x\n"})
    assert space.sql(query) == [("A", None), ("A.f", 2), ("a.py", None)]
