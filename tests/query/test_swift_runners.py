"""Swift's tests by the ids of their runners, and its calls that a changed signature breaks."""

from pipeline.review.signatures import Call, Callee, misfits

FILES = {
    "Kit/Package.swift": 'import PackageDescription\nlet package = Package(targets: [.target(name: "Kit")])',
    "Kit/Sources/Kit/Till.swift": "func ring() {}\nfunc open() {}",
    "Kit/Tests/KitTests/TillTests.swift": """@testable import Kit
class TillTests: XCTestCase {
    override func setUp() { open() }
    func testRing() { ring() }
    func testOther() {}
}
struct Drawer { @Test func rings() { ring() } }
""",
    "App/Desk.swift": "func tidy() {}",
    "AppTests/DeskTests.swift": """class DeskTests: XCTestCase { func testTidy() { tidy() } }
@Test(arguments: [1]) func tidies(count: Int) { tidy() }
""",
}


def test_ids(space):
    space.index(FILES, "--skip-blame")

    def ids(symbol):
        return space.run("affected", symbol, "--tests-only").out.splitlines()

    assert ids("ring") == [r"\.TillTests/testRing\b", r"\.Drawer/rings\b"]
    assert ids("open") == [r"\.TillTests\b"]
    assert ids("tidy") == ["-only-testing:AppTests/DeskTests/testTidy", "-only-testing:AppTests/tidies(count:)"]


def test_a_changed_label_breaks_the_calls_that_give_it():
    calls = "till.pay(1, by: card)\npay(1, with: card)\npay(1) { card }\npay(_:by:)\n"
    old, new = (f"{calls}func pay(_ sum: Int, {label} card: Card) {{}}".encode() for label in ("by", "with"))
    sites = [Call("a.swift", line, 6 if line == 1 else 1, new) for line in (1, 2, 3, 4)]
    found = misfits(Callee("a.swift", "pay", old), Callee("a.swift", "pay", new), sites)
    assert [(one.call.line, one.reason) for one in found] == [(1, "unknown keyword `by`; missing the argument `with`")]
