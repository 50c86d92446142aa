"""The outline tier: docs, secrets, and what the lake says of code whose calls are not resolved."""

import msgspec
import pytest

from extractors import registry
from extractors.extract import extract

VALUE = "zebrafish"  # no rule of the mask knows it, so only its place can keep it out
WITH_VALUES = {
    "a.sh": f"""# Logs in.
login() {{
  mysql -p{VALUE} {VALUE} '{VALUE}' "the {VALUE} is here" $'{VALUE}'
  echo "could not reach the {VALUE} today"
  cat <<END
{VALUE}
END
}}
export WORD={VALUE}
source <(curl "https://me:{VALUE}@example.com/a.sh")
exit 0
__ARCHIVE__
{VALUE}
""",
    "a.dart": f"""import 'https://me:{VALUE}@example.com/a.dart';
const word = '{VALUE}', other = "{VALUE}";
/// Logs in.
@Deprecated('{VALUE}')
void login({{String word = '{VALUE}'}}) => send(r'{VALUE}');
enum Kind {{ one('{VALUE}') }}
class A {{ final word = '{VALUE}'; A() : word = '{VALUE}'; }}
""",
    "a.scala": f'''class A(word: String = "{VALUE}") extends B(s"{VALUE}") {{
  val other = """{VALUE}"""
  val xml = <word of="{VALUE}">{VALUE} <word/><word>a</word> {VALUE}(1)</word>
  /** Logs in. */
  def login(word: String = "{VALUE}") = send("{VALUE}")
}}
''',
    "a.ex": f"""defmodule A do
  @word "{VALUE}"
  @doc "Logs in."
  @spec login(any, any, any, any) :: any
  def login("{VALUE}", '{VALUE}', ~s({VALUE}), :{VALUE}), do: send("{VALUE}")
end
""",
    "a.lua": f"""--- Logs in.
local function login(word) send("{VALUE}", [[{VALUE}]]) end
return {{ ["{VALUE}"] = function() end }}
""",
    "a.m": f"""#import "a.h"
#define WORD @"{VALUE}"
#define BARE {VALUE}
@implementation A
/// Logs in.
- (void)login API_DEPRECATED("{VALUE}", ios(1, 2)) {{ [self send:@"{VALUE}"]; }}
@end
""",
}


def facts_of(name, text):
    return extract(name, text.encode(), registry.matching(name), bodies=True)


@pytest.mark.parametrize("name", WITH_VALUES)
def test_a_doc_is_kept_and_no_value_is(name):
    facts = facts_of(name, WITH_VALUES[name])
    assert facts.status == "indexed"
    assert [one.doc for one in facts.definitions if one.name == "login"] == ["Logs in."]
    assert any(link.reason == "outline" for link in facts.links)
    assert any("login" in body.names or "mysql" in body.names for body in facts.bodies)
    assert VALUE.encode() not in msgspec.msgpack.encode(facts)


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.ex", f"def f(~s|{VALUE}|), do: 1\n"), ("a.swift", f'func f(word: String = "The {VALUE} is here.") {{}}\n')],
)
def test_a_literal_among_the_parameters_is_not_stored(name, text):
    facts = facts_of(name, text)
    assert VALUE.encode() not in msgspec.msgpack.encode([facts.definitions, facts.bodies])


def test_a_script_with_an_open_quote_stores_no_value():
    facts = facts_of("a.sh", f'login() {{\n  send "a\n  send "b; {VALUE} c"\n}}\n')
    assert facts.status == "partial"
    assert VALUE.encode() not in msgspec.msgpack.encode(facts)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.scala", f'val a = """b\nval c = """d; {VALUE}(1) e"""\n'),
        ("a.dart", f"void f() {{\n  var a = '{VALUE}(1);\n}}\n"),
        ("a.lua", f'local a = "b\nlocal c = "{VALUE}(1)"\nlocal d = `e; {VALUE}(1)`\n'),
        ("a.m", f'#import "a.h"\nvoid f() {{ id a = ? ) R"x(\n{VALUE}(1)\n)x"; }}\n'),
        ("a.swift", f'func f() {{\nlet a = "b\nlet c = "d; {VALUE}(1) e"\n}}\nfunc g(a: R = #/{VALUE}) {{}}\n'),
    ],
)
def test_a_string_is_not_read_as_code_after_a_syntax_error(name, text):
    facts = facts_of(name, text)
    assert facts.status == "partial"
    assert VALUE.encode() not in msgspec.msgpack.encode(
        [facts.definitions, facts.links, facts.references, facts.bodies]
    )


@pytest.mark.parametrize(
    ("name", "start", "link", "end"),
    [
        ("a.sh", "", "a b &&", "last"),
        ("a.swift", "let x = ", "a.b() +", "last()"),
        ("a.swift", "let x = ", "!a &&", "last()"),
        ("a.swift", "let x = ", "a ? 1 :", "last()"),
        ("a.swift", "", "if a { b() } else", "{ last() }"),
    ],
)
def test_a_long_flat_chain_is_read_to_its_end(name, start, link, end):
    facts = facts_of(name, start + f"{link}\n" * 1100 + f"{end}\n")
    assert facts.status == "indexed"
    assert "last" in {one.name for one in (*facts.links, *facts.references)}


def test_nothing_that_outlined_code_may_call_is_dead(space):
    space.index(
        {
            "Till.java": "public class Till { public void ring() {} }",
            "Main.scala": "object Main { private def run() = 1 }",
            "cart.swift": "func total() {}",
            "Cart.m": "@implementation Cart\n@end\n",
            "solve.m": "function y = solve(x)\n  y = x; % the same\nend\n",
            "up.sh": "idle() { echo; }\n",
            "lonely.py": "def lonely(): pass\n",
        },
        "--skip-blame",
    )
    assert sorted(space.sql("SELECT symbol, doubt FROM unreferenced_symbols")) == [
        ("Till", "unread_files"), ("Till.ring", "unread_files"), ("lonely", None), ("total", "unread_files"),
    ]  # fmt: skip
    assert space.sql("SELECT symbol FROM untested_symbols WHERE NOT may_be_reached") == [("lonely",)]
    assert space.sql("SELECT unread_source, outline_source, unresolved FROM coverage") == [(1, 3, 0)]
    tiers = dict(space.sql("SELECT language, tier FROM language_coverage"))
    assert {tiers[name] for name in ("scala", "objc", "shell")} == {"outline"}
    assert (tiers["matlab"], tiers["swift"]) == ("unread", "resolved")
    assert "outline tier may hide more uses: 1 objc (such as Cart.m), 1 scala" in space.run("callers", "Till.ring").err
    assert "1 shell (such as up.sh)" in space.run("callers", "idle").err
    listed = ", ".join(f"'{name}'" for name in sorted(registry.OUTLINE_TIER))
    assert space.sql(f"SELECT bool_and(is_outline(name)) FROM unnest([{listed}]) AS listed(name)") == [(True,)]
