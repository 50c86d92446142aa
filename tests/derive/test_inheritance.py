import pytest


def short(pairs):
    return {tuple(end.partition("::")[2] for end in pair) for pair in pairs}


def test_overrides_and_inherits_follow_each_line_of_ancestry(space):
    source = """
        from typing import Protocol
        class Floats(Protocol):
            def sail(self): ...
        class Hull:
            def __init__(self): ...
            def sail(self): ...
            def moor(self): ...
            def _caulk(self): ...
            @property
            def name(self): ...
        class Sloop(Hull):
            def sail(self): ...
        class Barge(Hull): ...
        class Winch:
            def moor(self): ...
            def haul(self): ...
        class Ferry(Sloop, Floats):
            def __init__(self): ...
            def sail(self): ...
            def moor(self): ...
            @property
            def name(self): ...
            @name.setter
            def name(self, value): ...
        class Tug(Barge, Winch): ...
        class Stranger:
            def sail(self): ...
    """
    space.index({"boats.py": source, "test_boats.py": "from boats import Hull\nclass Fake(Hull): ...\n"})
    assert short(space.edges("overrides")) == {
        ("Sloop.sail", "Hull.sail"),
        ("Ferry.sail", "Sloop.sail"),
        ("Ferry.sail", "Floats.sail"),
        ("Ferry.moor", "Hull.moor"),
        ("Ferry.name", "Hull.name"),
    }
    assert short(space.edges("inherits")) == {
        *(("Sloop", f"Hull.{name}") for name in ("moor", "name")),
        *(("Barge", f"Hull.{name}") for name in ("sail", "moor", "name")),
        ("Tug", "Winch.haul"),  # its `moor` is Hull's, which comes first
    }


def test_hints_reach_through_aliases_and_interfaces(space):
    source = """
        from typing import Protocol
        class Store(Protocol): ...
        class Disk(Store): ...
        class Path: ...
        type Place = Store | Path | str | Places
        type Places = list[Place]
        def save(where: Places): ...
        def load(where: Place, path: Path): ...
    """
    space.index({"a.py": source, "test_a.py": "from a import Store\nclass Fake(Store): ...\n"})
    derived = space.sql(
        "SELECT s.symbol AS source, t.symbol AS target, provenance, confidence FROM edges"
        " JOIN nodes s ON s.node_hash = source_hash JOIN nodes t ON t.node_hash = target_hash"
        " WHERE edge_type = 'type_hint_of' AND provenance <> 'ast_resolved'"
    )
    assert sorted(derived) == [
        ("load", "Disk", "interface_type_hint_propagation", 0.8),
        ("load", "Store", "type_hint_resolved", 0.8),
        ("save", "Disk", "interface_type_hint_propagation", 0.8),
        ("save", "Path", "type_hint_resolved", 0.8),
        ("save", "Store", "type_hint_resolved", 0.8),
    ]


@pytest.mark.parametrize(("count", "expected"), [(20, 20), (21, 0)])
def test_an_interface_with_too_many_implementors_passes_on_no_hint(space, count, expected):
    classes = "".join(f"class Kind{number}(Store): ...\n" for number in range(count))
    space.index({"a.py": f"import typing\nclass Store(typing.Protocol): ...\n{classes}def save(to: Store): ...\n"})
    assert space.sql("SELECT count(*) FROM edges WHERE provenance = 'interface_type_hint_propagation'") == [(expected,)]
