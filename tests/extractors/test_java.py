from extractors.extract import extract
from extractors.registry import matching

DESK = """\
package shop;

import java.util.*;

/** Takes bookings. */
@Deprecated
public class Desk<T extends Comparable<T>> implements Runnable {
    /** Opens the till. */
    private static final String TOKEN = "hunter2";
    enum Cup { SMALL(1) { int size() { return 1; } }; Cup(int n) {} }
    record Seat(int row, String... names) { Seat { row++; } }

    // Books a seat.
    protected <R> List<R> book(int seat, T[] guests) throws Exception {
        for (var guest : guests) if (guest instanceof Seat(int row, var names)) break;
        try (var in = open()) { new Thread(() -> run()) { void stop() {} }; } catch (A | B e) { throw e; }
        return switch (seat) { case 1 -> (List<R>) List.of(Desk::new); default -> { yield null; } };
    }

    void close() {}
}
"""


def test_docs_signatures_and_visibility(space):
    space.index({"Desk.java": DESK.encode()}, "--skip-blame")
    rows = space.sql("SELECT symbol, signature, doc, visibility FROM nodes WHERE path = 'Desk.java'")
    found = {symbol: (signature, doc or "", visibility) for symbol, signature, doc, visibility in rows}
    assert found["Desk"] == (
        "public class Desk<T extends Comparable<T>> implements Runnable",
        "Takes bookings.",
        "public",
    )
    assert found["Desk.TOKEN"] == ("private static final String TOKEN", "Opens the till.", "private")
    assert found["Desk.book"][1:] == ("Books a seat.", "protected")
    assert found["Desk.close"] == ("void close()", "", "package")


def test_test_code_is_known_by_source_set_name_and_annotation(space):
    paths = ["src/test/java/A.java", "src/main/java/test/BTest.java", "lib/CTest.java", "lib/Latest.java"]
    files = dict.fromkeys(paths, b"class X { void plain() {} }")
    space.index(files | {"lib/E.java": b"class E { @Test void marked() {} void plain() {} }"}, "--skip-blame")
    assert set(space.sql("SELECT path, name FROM nodes WHERE kind = 'method' AND is_test")) == {
        ("src/test/java/A.java", "plain"),
        ("lib/CTest.java", "plain"),
        ("lib/E.java", "marked"),
    }


def test_a_file_cut_off_or_missing_a_stretch_still_gives_facts():
    source = DESK.encode()
    for cut in range(10, len(source), 3):
        for broken in (source[:cut], source[:cut] + source[cut + 7 :]):
            facts = extract("Desk.java", broken, matching("Desk.java"))
            assert facts.status in ("indexed", "partial"), facts.reason
