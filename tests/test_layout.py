"""The package has the shape that CONTRIBUTING describes."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MODULES = sorted(path for path in (ROOT / "abduction_tx").rglob("*.py") if path.name != "_modidx.py")
FLOORS = [
    {
        "episodes",
        "errors",
        "config",
        "hardware",
        "storage",
        "tensor_files",
        "records",
        "progress",
        "sources",
        "exercises",
        "exporting",
        "symbols",
    },
    {"io"},
    {"nvib", "tpr"},
    {"tasks"},
    {"models"},
    {"search"},
    {
        "checkpoints",
        "confidence",
        "hypothesis",
        "solver",
        "solutions",
        "solving",
        "replays",
        "readings",
        "marking",
        "evaluation",
        "latents",
        "default_models",
    },
    {"training"},
    {"experiments"},
    {"viz"},
    {"cli", "__init__", "__main__"},
]


def floor(module):
    part = [*module.split("."), "__init__"][1]
    return next(number for number, parts in enumerate(FLOORS) if part in parts)


def imports(path):
    "Each (module, name) that a file imports from the package, but for where an object draws itself."
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    tree = ast.parse(path.read_text("utf-8"))
    drawing = [f for f in ast.walk(tree) if isinstance(f, ast.FunctionDef) and f.name.startswith("_repr_")]
    exempt = {node for function in drawing for node in ast.walk(function)}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node not in exempt:
            module = resolve_name("." * node.level + (node.module or ""), package)
            if module.startswith("abduction_tx"):
                yield from ((module, alias.name) for alias in node.names)


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_imports_point_down_and_name_nothing_private(path):
    own = floor(".".join(path.relative_to(ROOT).with_suffix("").parts))
    assert not [module for module, _ in imports(path) if floor(module) > own]
    assert not [name for _, name in imports(path) if name.startswith("_")]
    assert not (ast.get_docstring(ast.parse(path.read_text("utf-8"))) or "").endswith("?")
