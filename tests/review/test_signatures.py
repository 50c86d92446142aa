"""A case is one file, whose two sides differ in `«old|new»`. `→` marks a call, and a comment gives its reason."""

import codecs
import random
import re
import textwrap

import pytest

from pipeline.review.signatures import Call, Callee, Files, misfits, signature_changed

CASES = {
    "a.py pay": """
        def pay(total«, tax=0|, currency, *, note=""»): ...
        →pay(1)  # missing the argument `currency`
        →pay(1, 2)
        →pay(1, currency=2, tax=3)  # unknown keyword `tax`
        shop.→pay(*both)
        →pay(1, **rest)
        →pay(x for x in "é")  # missing the argument `currency`
        "é" + →pay(1)  # missing the argument `currency`
        →pay()
        →pay(1, never=2)
        →pay(1, 2, 3)
        run(→pay, 1)
        →pay.delay(1)
        from a import pay as settle
        →settle(1)  # missing the argument `currency`
        →partly_applied(1)
        with pytest.raises(TypeError):
            →pay(1)
        """,
    "a.py cut": """
        def cut(«a, b, c=1|a, /, b, *, c=1»): ...
        →cut(1, 2, 3)  # 3 positional arguments given, at most 2 taken
        →cut(a=1, b=2)  # unknown keyword `a`; missing the argument `a`
        →cut(1, b=2, c=3)
        """,
    "a.py Cart.add": """
        class Cart:
            def add(self, «|shelf, »item): ...
        cart.→add(1)  # missing the argument `shelf`
        Cart.→add(cart, 1)  # missing the argument `shelf`
        Cart.→add(cart, 1, 2)
        super().→add(1)  # missing the argument `shelf`
        cart.→add(1, shelf=2)  # the argument `shelf` given both by position and by name; missing the argument `item`
        kind_class.→add(cart, 1, 2)
        """,
    "a.py Cart.of": """
        class Cart:
            @«staticmethod|classmethod»
            def of(«|cls, »item«|, count»): ...
        Cart.→of(1)  # missing the argument `count`
        cart.→of(1, 2)
        """,
    "a.py shown": """
        @inject
        def shown(a«|, db»): ...
        →shown(1)
        """,
    "a.py rebound": """
        def rebound(a«|, db»): ...
        rebound = inject(rebound)
        →rebound(1)
        """,
    "a.py read": """
        @overload
        def read(a«|, b»): ...
        @overload
        def read(a): ...
        def read(a, b=None): ...
        →read(1)
        """,
    "a.py Till": """
        class Till:
            «pass|def __init__(self, float): ...»
        →Till()  # missing the argument `float`
        →Till(1)
        super().→__init__()  # missing the argument `float`
        Till.→__init__(self, 1)
        """,
    "a.py Line": """
        @dataclass
        class Row:
            key: int
        @dataclass(frozen=True)
        class Line(Row):
            «|price: int»
            SIZE: ClassVar[int]
            made: int = field(init=False)
            tags: list = field(default_factory=list)
        →Line(1)  # missing the argument `price`
        →Line(1, 2, tags=[])
        """,
    "a.py Model": """
        class Model(BaseModel):
            «|price: int»
            key: int
        →Model(key=1)
        """,
    "a.ts pay": """
        export const pay = (total: number«, tax?: number, tip = 0|, currency: string») => {};
        →pay(1);  # missing the argument `currency`
        →pay(1, "a");
        →pay(...both);
        →pay(1, 2, 3);  # 3 arguments given, at most 2 taken
        // @ts-expect-error
        →pay(1);
        →pay`1`;
        let untyped;
        untyped.→pay(1, 2, 3);
        """,
    "a.ts Cart.add": """
        class Cart {
          add(this: Cart, a: string«|, b: string»): void;
          add(this: Cart, a: number, b: number, ...more: number[]): void;
          add(...all: any[]) {}
        }
        cart?.→add("a");  # missing the argument `b`
        cart.→add(1, 2, 3, 4);
        """,
    "a.ts Cart": """
        class Cart { constructor(«|private owner: string») {} }
        new shop.→Cart<T>();  # missing the argument `owner`
        class Big extends Cart { constructor() { →super(); } }  # missing the argument `owner`
        """,
    "a.js pay": """
        function pay(total«, a, b|, rate») { return total * rate; }
        →pay(1, 2, 3);
        """,
    "a.js tax": """
        function tax(total«|, rate») { return total * rate; }
        →tax(1);  # missing the argument `rate`
        →tax();
        expect(() => →tax(1)).toThrow();
        """,
    "a.js send": """
        /** @param {number} [retries] */
        function send(url«|, options, body, retries») { options = options || {}; post(url, body); retries + 1; }
        →send(1);
        """,
    "a.go Till.Ring": """
        package a
        type Till struct{}
        func (t *Till) Ring(a«|, b» int, more ...int) {}
        func f() {
            t.→Ring(1)  # missing the argument `b`
            t.→Ring(len(x))  # missing the argument `b`
            t.→Ring(pair())
            t.→Ring(1, 2, rest...)
            (*Till).→Ring(t, 1, 2)
        }
        """,
    "a.rs Till.ring": """
        struct Till;
        impl Till {
            #[inline]
            fn ring(&self, a: i32«|, b: i32») {}
        }
        fn f() {
            till.→ring(1);  # missing the argument `b`
            Till::→ring(&till, 1);  # missing the argument `b`
            Till::→ring(&till, 1, 2);
            assert_eq!(till.→ring(|a, b| a), 1);  # missing the argument `b`
            assert!(till.→ring(1, 2));
        }
        """,
    "a.rs Pair": """
        struct Pair(«pub i32, |»i32);
        fn f() { →Pair(1, 2); }  # 2 arguments given, at most 1 taken
        """,
    "A.java A.add(«int|int,int»)": """
        class A {
            int add;
            void add(int a«|, int b») {}
            void add(int a, int b, int c, int... more) {}
            void f() {
                →add(1);  # missing the argument `b`
                this.→add(1, 2, 3, 4);
            }
        }
        """,
    "A.java A.write": """
        class A extends Writer {
            «@Override|» void write(int a«|, int b») { →write(1); }
        }
        """,
    "A.java A": """
        record A(int a«|, int b») {
            A() { →this(1); }  # missing the argument `b`
            static A of() { return new →A(); }
        }
        """,
    "B.java B": """
        @AllArgsConstructor class B { int a; «B(int a) {}|» B of() { return new →B(1); } }
        """,
    "a.kt ring": """
        fun Till.ring(«sum|total»: Int, «|desk: Int, »tip: Int = 0, done: () -> Unit) {}
        fun f() {
            till.→ring(1, done = g)  # missing the argument `desk`
            →ring(1, 2) { }
            till?.→ring(sum = 1) { }  # unknown keyword `sum`
        }
        """,
    "a.kt Till": """
        class Till(val sum: Int«, vararg tips: Int|») {
            constructor() : this(1)
        }
        class Desk : →Till(1, 2)  # 2 arguments given, at most 1 taken
        val empty = →Till()
        """,
    "a.cs Tills.Ring": """
        static class Tills {
            static void Ring(this Till till, int «sum|total», int tip = 0, params int[] more) {}
            static void F() {
                till?.→Ring(sum: 1);  # unknown keyword `sum`; missing the argument `total`
                Tills.→Ring(till, 1);
                till.→Ring(total: 1, 2, 3, 4);
            }
        }
        """,
    "a.cs Till.Till": """
        class Till(int a«|, int b») {
            Till One() => new →Till(1);  # missing the argument `b`
            Till Two() => →new(1);  # missing the argument `b`
            Till Three() => new →Till(b: 1, a: 2);
        }
        """,
    "a.php Till.ring": """
        <?php class Till { function ring($a«, $tip = 0|, $currency») {} }
        $till->→ring(1);  # missing the argument `currency`
        $till->→ring(1, 2, 3);
        Till::→ring(1, currency: 2, tip: 3);  # unknown keyword `tip`
        $till?->→ring(...$all);
        $till->→ring(...);
        """,
    "a.php Till.__construct": """
        <?php class Till { function __construct(«|private int $float») {} }
        new →Shop\\Till;  # missing the argument `float`
        new →Till(float: 1);
        """,
    "a.rb Till.ring": """
        class Till
          def ring(a, «options = {}|currency:, tip: 0», &block) = a
        end
        till.→ring 1  # missing the argument `currency`
        till.→ring(1, :currency => 2) { }
        till.→ring(1, currency: 2, tax: 3, &done)  # unknown keyword `tax`
        till.→ring(1, **rest)
        till.→ring(*all)
        assert_raises(ArgumentError) { till.→ring(1) }
        """,
    "a.rb Till": """
        class Till
          def initialize(«|a, »options) = nil
        end
        Till.→new(tip: 1, tax: 2)  # missing the argument `a`
        Till.→new(1, tip: 1)
        """,
}


def side(text, number):
    return re.sub(r"«(.*?)\|(.*?)»", lambda found: found[number], text)


def check(title, case, encode=str.encode):
    """The reasons that are given and those that are expected, by line."""
    path, symbol = title.split()
    lines = [line.partition("  # ") for line in textwrap.dedent(case).split("\n")]
    marked = "\n".join(code for code, _, _ in lines)
    before, after = (Callee(path, side(symbol, n), encode(side(marked, n).replace("→", ""))) for n in (1, 2))
    calls = [
        Call(path, number, len(line.partition("→")[0].encode()) + 1, after.content)
        for number, line in enumerate(side(marked, 2).split("\n"), 1)
        if "→" in line
    ]
    found = {misfit.call.line: misfit.reason for misfit in misfits(before, after, calls)}
    return found, {number: reason for number, (_, _, reason) in enumerate(lines, 1) if reason}


@pytest.mark.parametrize("title", CASES)
def test_only_the_calls_that_certainly_break_are_reported(title):
    found, expected = check(title, CASES[title])
    assert found == expected


@pytest.mark.parametrize(
    "encode", [lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(), lambda text: text.encode("utf-16")]
)
def test_a_file_is_read_however_it_was_saved(encode):
    found, expected = check("a.py pay", CASES["a.py pay"], encode)
    assert found == expected


@pytest.mark.parametrize(
    ("path", "new", "changed"),
    [
        ("a.py", b"def pay(a, b): ...", True),
        ("a.py", b"def pay(a: int) -> int: return 2", False),
        ("a.py", b"def other(a, b): ...", False),
        ("a.py", b"def pay(a, b c d): ...", False),
        ("a.py", b"\0\1", False),
        ("a.txt", b"def pay(a, b): ...", False),
    ],
)
def test_a_signature_has_changed_only_if_its_calls_may_break(path, new, changed):
    assert signature_changed(Callee(path, "pay", b"def pay(a): ..."), Callee(path, "pay", new)) is changed


def test_a_site_that_is_not_in_the_file_is_passed_over():
    before, after = Callee("a.py", "pay", b"def pay(): ..."), Callee("a.py", "pay", b"def pay(a): ...")
    calls = [Call("b.py", line, col, b"pay()") for line, col in [(9, 1), (1, 90), (1, None), (1, 1)]]
    assert [misfit.call for misfit in misfits(before, after, calls)] == calls[-1:]


def test_python_calls_fit_as_python_says():
    chance, files, broken = random.Random(1), Files(), 0
    before = Callee("a.py", "f", b"def f(*args, **named): ...")
    for _ in range(150):
        parts = ["a", chance.choice(["b", "b=0"]), "/", "c=0", chance.choice(["*", "*args"]) + ", d", "e=0", "**named"]
        kept = [part for part in parts if chance.random() < 0.6]
        head = f"def f({', '.join(kept[1:] if kept[:1] == ['/'] else kept)}): ..."
        scope = {}
        exec(head, scope)
        given = [*"1" * chance.randrange(4), *(f"{name}=1" for name in "abcde" if chance.random() < 0.25)]
        call = f"f({', '.join(given)})"
        try:
            eval(call, scope)
        except TypeError:
            fails = True
        else:
            fails = False
        found = misfits(before, Callee("a.py", "f", head.encode()), [Call("b.py", 1, 1, call.encode())], files)
        assert bool(found) == fails, (head, call)
        broken += fails
    assert 30 < broken < 140
