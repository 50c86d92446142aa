"""C and C++ parse without a preprocessor, in linear time, and what is blanked gives no secret away."""

import time

import pytest

from extractors.extract import extract
from extractors.facts import Flag
from extractors.languages.cpp.platforms import platform_of
from extractors.registry import matching


def facts_of(name, text):
    return extract(name, text.encode(), matching(name), bodies=True)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ('#ifdef __cplusplus\nextern "C" {\n#endif\nstruct rule { int class; }; // a::b\n', "c"),
        ("int open(const char *name);", "c"),
        ("namespace shop { int open(); }", "cpp"),
        ("#include <string>\nint open();", "cpp"),
        ("struct Cart { int size() const; };", "cpp"),
    ],
)
def test_a_header_has_the_language_of_its_content(text, language):
    facts = facts_of("a.h", text)
    assert (facts.format, facts.status) == (language, "indexed")


@pytest.mark.parametrize(
    "code",
    [
        "void f() { auto p = new const char*[seen()]; new (T); (a->*b)(1); int (A::*m)(); }",
        'void f() { seen("%" PRIu64 "\\n" RED RESET, unsigned(1), (a = 1, b)); }',
        "void f(Options o = {}, int* = 0) { Lock a(seen()), b(c); TRY { g(int16_t, ^); } CATCH(...) {} }",
        "template <class T, ENABLE_IF(A<T>::value)> API auto f(T t) -> decltype(t, 1) NOEXCEPT { seen(); }",
        "A::A() = default;\ntemplate class API B<int>;\nenum : BASE { X DEPRECATED, Y = seen() };",
        "struct S { typedef class A B; class A a{seen()}; API ::std::string f(); };",
        "BEGIN_NAMESPACE\nDWORD WINAPI f(IN int a UNUSED) { BEGIN_THREADS\n seen(); END_THREADS\n }\nEND_NAMESPACE",
        "struct S : decltype(f(0)) { static API auto (max)() -> S { return S(); }\n API T g() { seen(); } };",
        "void f() {\n CASE_OF(ADD):\n CASE_OF(SUB):\n return (long)count * seen(Item); }",
        "#if 0\nit's prose\n#endif\nvoid f() {\n#ifdef A\n g(1,\n#else\n g(seen(),\n#endif\n 2); }",
    ],
)
def test_code_that_the_grammar_lacks_is_respelled(code):
    facts = facts_of("a.cc", code)
    assert facts.status == "indexed"
    assert "seen" in {reference.name for reference in facts.references}


def test_a_syntax_error_stays_in_its_declaration():
    facts = facts_of(
        "a.cc", "class A {\n class B {\n  int ) odd ( <;\n };\n void f() { if (seen() ? ; }\n void g();\n};"
    )
    assert facts.status == "partial"
    assert {"A.B", "A.f", "A.g"} <= {one.symbol for one in facts.definitions}
    assert "seen" in {reference.name for reference in facts.references}


def test_branches_are_judged_for_a_plain_build_on_linux():
    conditions = ["defined(__linux__) && !defined(_WIN32)", "_MSC_VER >= 1900", "USE_ZIP", "HAVE_ZIP", "ON", "!ON"]
    text = "#define ON 1\n" + "".join(f"#if {one}\nint a;\n#endif\n" for one in conditions)
    flags = [one.flags for one in facts_of("a.c", text).definitions if one.name == "a"]
    assert flags == [0, Flag.INACTIVE | Flag.UNLIKELY, Flag.UNLIKELY, 0, 0, Flag.UNLIKELY]


def test_a_path_names_its_platform():
    paths = ["src/win/fs.c", "util/env_posix.cc", "src/unix/darwin.c", "FileWin32.cpp", "src/window.c"]
    assert list(map(platform_of, paths)) == ["windows", "unix", "apple", "windows", None]


def test_blanked_strings_reach_neither_signatures_nor_the_search_index():
    facts = facts_of("a.c", '#define KEY "hunter2"\nint f(void) ALIAS("hunter2") { g(char *, "a"); }\nUSE("hunter2");')
    assert "hunter2" not in repr((facts.definitions, facts.bodies, facts.references))


@pytest.mark.parametrize(
    "piece", ["#if A\nint a;\n", "A_B(a) ", "a < ", '"', "/* ", "#if A\n(\n#endif\n", "a::", "f(a, "]
)
def test_repetition_takes_linear_time(piece):
    start = time.process_time()
    facts = facts_of("a.cc", f"{piece}\n" * 2000)
    assert time.process_time() - start < 3
    assert facts.status != "skipped"
    assert "fault" not in (facts.reason or "")
