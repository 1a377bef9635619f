"""Imports point one way, and heavy libraries load only when something needs them."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "gdlib"
MAY_USE = {
    "optimize": set(),
    "data": {"optimize"},
    "figures": {"optimize", "data"},
    "explorers": {"optimize", "data", "figures"},
    "checks": {"optimize", "data"},
    "grading": {"optimize", "data", "figures", "checks", "publish"},
    "publish": {"optimize", "data", "figures", "explorers", "checks"},
    "cli": {"optimize", "data", "figures", "checks", "grading", "publish"},
}


def imports(layer):
    """Every dotted name that a layer imports, wherever in a file it does so."""
    for path in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                yield from ([*node.module.split("."), alias.name] for alias in node.names)


def libraries(layer):
    return {name[0] for name in imports(layer)} - sys.stdlib_module_names - {"gdlib"}


def test_every_layer_has_a_rule():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(MAY_USE)


@pytest.mark.parametrize("layer", MAY_USE)
def test_imports_point_one_way(layer):
    used = {name[1] for name in imports(layer) if name[0] == "gdlib" and len(name) > 1}
    assert used & set(MAY_USE) <= MAY_USE[layer] | {layer}


def test_the_maths_needs_only_numpy_and_only_explorers_need_widgets():
    assert libraries("optimize") == {"numpy"}
    assert [layer for layer in MAY_USE if "ipywidgets" in libraries(layer)] == ["explorers"]


@pytest.mark.parametrize("use", ["", "gdlib.fit([1, 2], [3, 5])", "gdlib.check('cost', len)"])
def test_nothing_heavy_is_loaded_before_it_is_needed(use):
    code = f"import sys, gdlib\n{use}\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert "gdlib" in loaded
    assert not {"matplotlib", "pandas", "ipywidgets"} & set(loaded)
