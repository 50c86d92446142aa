"""PHP's strings stay out of names, what a string may call is not dead, and branches take linear time."""

import time

import pytest

from extractors import registry
from extractors.extract import extract
from extractors.facts import Role
from extractors.languages.php.lexer import without_data


def facts_of(name, text):
    return extract(name, text.encode(), registry.matching(name))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.php", """<?php A::{"hunter2$x"}(); $d->{'hunter2' . $n}(); $d->{'hunter2 a'}(); A::{'hunter2'};"""),
        ("a.php", """<?php $m['hunter2'](); f('hunter2')(); new ("hunter2$x"); (fn () => 'hunter2')();"""),
        ("a.php", "<?php require 'https://user:hunter2@example.com/a.php';"),
        ("a.php", "<?php f(); __HALT_COMPILER(); hunter2(); ?> <?php class hunter2 {}"),
        ("a.php", "<?php $a = 'open;\n$b = 'hunter2()';\nfunction f($c = \"hunter2) {}"),
        ("a.php", "<?php $a = <<<TEXT\nhunter2();"),
        ("a.php", "<?php /* hunter2();"),
        ("a.php", "<?php class A { function __construct(private string $a 'hunter2', $b = new B'hunter2')) {} }"),
        ("a.blade.php", """{{ $a['hunter2']() }} {{ "hunter2() }}"""),
        ("a.twig", """{{ f('it\\'s hunter2') }} {{ "a\nhunter2" }} {{ 'hunter2() }}"""),
    ],
)
def test_no_name_holds_the_text_of_a_string(name, text):
    facts = facts_of(name, text)
    stored = [one.name for one in facts.references if one.role != Role.NAMED]
    assert facts.status in ("indexed", "partial")
    assert "hunter2" not in repr((stored, facts.definitions, facts.bodies, facts.manifest))


@pytest.mark.parametrize(("ending", "status"), [("__halt_compiler(); (", "indexed"), ("/* f();", "partial")])
def test_only_data_is_dropped_without_a_syntax_error(ending, status):
    assert facts_of("a.php", f"<?php f(); {ending}").status == status


def test_valid_code_is_not_blanked():
    text = b"""it's <?php # it's
    #[A('?>')] function f() { return "{$a["b"]} it's"or'\\''; } /* it's */ $a->__halt_compiler(); // it's ?> it's
    <?= '__halt_compiler();', <<<'A'
      AB it's
      A, `it's`;"""
    assert without_data(text) == text


def test_what_a_string_may_call_is_not_dead(space):
    text = """<?php
    function hooked() {} function listed() {} function tabled() {} function guarded() {}
    class Own { function go($n) { call_user_func([$this, 'on' . $n]); } private function onSave() {} }
    class Joined { function go($n) { array_map(__CLASS__ . "::on$n", []); } private static function onLoad() {} }
    class Other { function handleSave() {} function unused() {} }
    function main(Other $other, Own $own, Joined $joined, $n) {
        $hooks->add('init', 'hooked', ['then' => ['listed']]);
        ['a' => 'tabled'][$n]();
        function_exists('guarded');
        $other->{'handle' . $n}();
    }"""
    space.index({"a.php": text}, "--skip-blame")
    dead = space.sql("SELECT symbol FROM unreferenced_symbols WHERE doubt IS NULL ORDER BY symbol")
    assert dead == [("Other.unused",), ("guarded",)]


@pytest.mark.parametrize("step", ["if ($c) { $aN = new A; }", "elseif ($bN = f()) { $aN = $c && fn () => 1; }"])
def test_branches_take_linear_time(step):
    def seconds(count):
        text = "<?php if ($c) {} " + "\n".join(step.replace("N", str(number)) for number in range(count))
        start = time.process_time()
        assert facts_of("a.php", text).status == "indexed"
        return time.process_time() - start

    assert seconds(4000) < 20 * seconds(500) + 0.1
