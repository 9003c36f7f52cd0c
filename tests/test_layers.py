"""Imports run one way, and importing the package loads nothing heavy."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import hmmlib

PACKAGE = Path(hmmlib.__file__).parent
SHARED = {"sequences", "threads", "vectors", "display"}
MODELS = SHARED | {"formulas", "sites", "profiles"}
MAY_IMPORT = {
    **dict.fromkeys([*SHARED, "formulas", "reference"], set()),
    "sites": SHARED | {"formulas"},
    "profiles": SHARED | {"formulas"},
    "io": MODELS,
    "plots": MODELS,
    "data": MODELS | {"io"},
    "derivation": {"formulas"},
    "cli": MODELS | {"io", "plots", "derivation", "hmmlib"},
}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    "path",
    sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}),
    ids=lambda path: path.relative_to(PACKAGE).as_posix(),
)
def test_imports_run_one_way(path):
    layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
    names = [name.split(".") for name in imported_modules(path)]
    assert {name[1] if name[1:] else "hmmlib" for name in names if name[0] == "hmmlib"} <= MAY_IMPORT[
        layer
    ] | {layer}
    if layer == "formulas":
        assert {name[0] for name in names} <= {"numpy", "typing", "hmmlib"}


@pytest.mark.parametrize("command", ["verify", "lab", "fit", "plan", "identify"])
def test_the_package_and_its_help_load_nothing_heavy(command):
    script = (
        "import atexit, sys, hmmlib.cli\n"
        "atexit.register(lambda: print({'numpy', 'sympy', 'numba', 'matplotlib'} & set(sys.modules)))\n"
        f"hmmlib.cli.main([{command!r}, '--help'])"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.endswith("set()\n")


def test_every_public_name_resolves():
    assert [getattr(hmmlib, name).__name__ for name in hmmlib.__all__] == hmmlib.__all__
