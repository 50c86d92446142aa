import itertools
import random
from collections import Counter

WORDS = ["load", "save", "user", "order", "price", "cart", "item", "stock", "total"]
SIMILAR = (
    "SELECT s.symbol AS source, t.symbol AS target, confidence FROM edges JOIN nodes s ON s.node_hash = source_hash"
    " JOIN nodes t ON t.node_hash = target_hash WHERE edge_type = 'similar_to'"
)


def functions(names):
    return "".join(f"def {name}(): ...\n" for name in names)


def test_the_token_join_finds_what_comparing_all_pairs_does(space):
    choose, files, expected = random.Random(1), {}, []
    for number in range(60):  # six functions a file, so that the cap never bites
        sets = sorted({(f"mark{number}", *sorted(choose.sample(WORDS, choose.randint(0, 8)))) for _ in range(6)})
        files[f"m{number}.py"] = functions(map("_".join, sets))
        for a, b in itertools.combinations(sets, 2):
            if (index := len({*a} & {*b}) / len({*a, *b})) > 0.5:
                expected.append(("_".join(a), "_".join(b), index))
    space.index(files)
    assert len(expected) > 100
    assert sorted(space.sql(SIMILAR)) == sorted(expected)


def test_similarity_is_capped_and_stays_in_its_package(space):
    space.index(
        {
            "many.py": functions(f"loadHTTPUser_v{number:03}" for number in range(30)),
            "other.py": functions(["load_http_user", "go", "do"]),
            "huge.py": functions(f"save_cart_item_v{number:03}" for number in range(501)),
        }
    )
    degrees = Counter(end for source, target, _ in space.sql(SIMILAR) for end in (source, target))
    assert set(degrees) == {f"loadHTTPUser_v{number:03}" for number in range(30)}
    assert max(degrees.values()) == 5


def test_tests_lead_to_their_subjects_and_join_them(space):
    suite = """
        import json
        from shop import Case, pay, ship
        def prepare(): ...
        class TestShop(Case):
            def test_ship(self):
                prepare()
                self.check(json.dumps(ship()))
            def test_pay(self):
                pay()
    """
    shop = "class Case:\n    def check(self, value): ...\ndef pay(): ...\ndef ship(): pay()\n"
    space.index({"shop.py": shop, "test_shop.py": suite})
    assert space.edges("tests") == {
        ("test_shop.py::TestShop.test_ship", "shop.py::ship"),
        ("test_shop.py::TestShop.test_pay", "shop.py::pay"),
    }
    assert space.edges("co_tested_with") == {("shop.py::pay", "shop.py::ship")}


def test_a_file_joins_twenty_subjects_in_twenty_pairs(space):
    names = [f"f{number}" for number in range(30)]
    calls = "".join(f"    shop.{name}()\n" for name in names)
    space.index({"shop.py": functions(names), "test_shop.py": f"import shop\ndef test_all():\n{calls}"})
    pairs = space.edges("co_tested_with")
    assert len(pairs) == 20
    assert {end for pair in pairs for end in pair} == {f"shop.py::{name}" for name in names[:20]}
