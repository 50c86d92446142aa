"""The tests of C and C++ by their ids, a declaration as a part of its definition, and a changed signature."""

from pipeline.review.signatures import Call, Callee, misfits

FILES = {
    "till.h": "class Till {\n  // Opens the drawer.\n  static void Open();\n public:\n  void Ring();\n};",
    "till.cc": '#include "till.h"\nvoid Till::Open() {}\nvoid Till::Ring() {}\nvoid tidy() {}',
    "till_test.cc": """#include "till.h"
class TillTest : public testing::Test { void SetUp() override { Till::Open(); } };
TEST_F(TillTest, Rings) { Till().Ring(); }
TEST_F(TillTest, Rests) {}
TEST_P(Sizes, Rings) { Till().Ring(); }
TEST(Desk, Rests) {}
""",
    "tests/tidy.c": "int main(void) { tidy(); }",
}


def test_ids_and_declarations(space):
    space.index(FILES, "--skip-blame")

    def ids(symbol):
        return space.run("affected", symbol, "--tests-only").out.splitlines()

    assert ids("Till.Ring") == ["TillTest.Rings", "*Sizes.Rings/*"]
    assert ids("Till.Open") == ["TillTest.Rings", "TillTest.Rests"]
    assert ids("tidy") == ["tests/tidy.c"]
    assert "void Till::Ring() {}" in space.run("explain", "Till.Ring").out
    places = "SELECT d.path FROM definitions d JOIN nodes USING (node_hash) WHERE name = 'Ring' ORDER BY 1"
    assert space.sql(places) == [("till.cc",), ("till.h",)]
    query = "SELECT path, language, visibility, doc FROM nodes WHERE name IN ('Open', 'main') ORDER BY path"
    assert space.sql(query) == [
        ("tests/tidy.c", "c", "public", None),
        ("till.cc", "cpp", "private", "Opens the drawer."),
    ]


def test_a_new_parameter_breaks_the_calls_in_c():
    calls = "void buy(void) {\npay(1);\npay(BOTH);\n}\n"
    old, new = (f"{calls}API int pay({listed}) {{}}".encode() for listed in ("int sum", "int sum, char *by"))
    found = misfits(Callee("a.c", "pay", old), Callee("a.c", "pay", new), [Call("a.c", at, 1, new) for at in (2, 3)])
    assert [(one.call.line, one.reason) for one in found] == [(2, "missing the argument `by`")]
