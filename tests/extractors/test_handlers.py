"""Every language's walker has the same shape, and its table of handlers fits its grammars."""

import ast
import graphlib
from importlib import import_module
from pathlib import Path

import pytest

from extractors import languages, registry
from extractors.source import grammar
from extractors.writer import FactWriter

# C has the walker of C++.
LANGUAGES = sorted(registry.LANGUAGES - {"c"})
each_language = pytest.mark.parametrize("name", LANGUAGES)


def modules_of(name):
    """The path of each module in a language's folder, by its dotted name."""
    folder = Path(languages.__file__).with_name(name)
    return {f"{languages.__name__}.{name}.{path.stem}": path for path in folder.glob("[!_]*.py")}


@each_language
def test_each_handled_node_type_is_in_a_grammar(name):
    grammars = [grammar(found.grammar) for found in registry.EXTRACTORS if found.language == name and found.grammar]
    node_types = {one.node_kind_for_id(kind_id) for one in grammars for kind_id in range(one.node_kind_count)}
    assert set(registry.language(name).handlers) - node_types == set()


@each_language
def test_each_handler_is_in_the_table(name):
    modules = map(import_module, modules_of(name))
    written = {value for module in modules for key, value in vars(module).items() if key.startswith("on_")}
    assert written
    assert written - set(registry.language(name).handlers.values()) == set()


@each_language
def test_a_walker_is_one_class_on_top_of_the_fact_writer(name):
    assert registry.language(name).walker.__bases__ == (FactWriter,)


@each_language
def test_the_modules_of_a_language_import_each_other_without_a_cycle(name):
    imports = {
        module: {node.module for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)}
        for module, path in modules_of(name).items()
    }
    order = list(graphlib.TopologicalSorter(imports).static_order())  # raises on a cycle
    assert order.index(registry.language(name).walker.__module__) < order.index(f"{languages.__name__}.{name}.handlers")
