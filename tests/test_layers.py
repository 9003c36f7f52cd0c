"""Imports run one way, in no circle and in plain sight, and importing the package loads nothing heavy."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import hmmlib

PACKAGE = Path(hmmlib.__file__).parent
SOURCES = sorted(path for path in PACKAGE.rglob("*.py*") if path.suffix in (".py", ".pyi"))
SHARED = {
    "blas",
    "compiling",
    "display",
    "drawing",
    "matrices",
    "records",
    "seeds",
    "sequences",
    "threads",
    "vectors",
}
MODELS = SHARED | {"formulas", "sites", "profiles"}
TOOLS = {
    "tools.motif_fit": set(),
    "tools.planning": {"tools.motif_fit"},
    "tools.profile_fit": set(),
    "tools.equivalence": set(),
    "tools.hmmer_search": set(),
    "tools.identifiability": {"tools.equivalence", "tools.hmmer_search"},
    "tools.recovery": {"tools.equivalence"},
}
MAY_IMPORT = {
    **dict.fromkeys(["formulas", "reference", "tools"], set()),
    **dict.fromkeys(SHARED, SHARED),
    **dict.fromkeys(["sites", "profiles"], SHARED | {"formulas"}),
    **{tool: MODELS | others for tool, others in TOOLS.items()},
    **dict.fromkeys(["io", "plots"], MODELS | set(TOOLS)),
    "data": MODELS | {"io"},
    "derivation": {"formulas", "display"},
    "exercises": MODELS | set(TOOLS) | {"io", "data", "derivation", "reference", ""},
    "__main__": {"cli"},
    "cli": MODELS | set(TOOLS) | {"io", "plots", "derivation", ""},
    "": MODELS | set(TOOLS) | {"io", "plots", "data", "derivation", "reference"},
}


def module_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")


def layer_of(module):
    parts = module.split(".")[1:]
    return ".".join(parts[: 2 if parts[:1] == ["tools"] else 1])


MODULES = {module_of(path) for path in SOURCES}


def imported_modules(path):
    """Every import counts, also one inside a function or under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0 or path.suffix == ".pyi", f"{path} has a relative import"
            base = ".".join(filter(None, [node.level and module_of(path), node.module]))
            for alias in node.names:
                yield f"{base}.{alias.name}" if f"{base}.{alias.name}" in MODULES else base


every_source = pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.relative_to(PACKAGE).as_posix())


@every_source
def test_imports_run_one_way(path):
    layer, names = layer_of(module_of(path)), set(imported_modules(path))
    assert {layer_of(name) for name in names & MODULES} <= MAY_IMPORT[layer] | {layer}
    if layer == "formulas":
        outside = {name.split(".")[0] for name in names} - sys.stdlib_module_names
        assert outside <= ({"sympy"} if path.stem == "__init__" else {"numpy", "scipy", "hmmlib"})


def test_imports_make_no_circle():
    needs = {module: set() for module in MODULES}
    for path in SOURCES:
        needs[module_of(path)] |= set(imported_modules(path)) & MODULES
    assert set(TopologicalSorter(needs).static_order()) == MODULES


@every_source
def test_no_import_hides_in_a_string(path):
    # An export's module is named by its author, and a judge's by the exercise's label.
    if not module_of(path).startswith(("hmmlib.derivation.export", "hmmlib.exercises.checking")):
        assert not any(word in path.read_text("utf-8") for word in ("import_module", "__import__"))


def loaded_by(script):
    heavy = "{'numpy', 'sympy', 'numba', 'matplotlib'}"
    report = f"import atexit, sys; atexit.register(lambda: print({heavy} & set(sys.modules)))"
    command = [sys.executable, "-c", f"{report}\n{script}"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1]


@pytest.mark.parametrize("command", ["verify", "lab", "fit", "plan", "identify"])
def test_the_package_and_its_help_load_nothing_heavy(command):
    assert loaded_by(f"import hmmlib.cli; hmmlib.cli.main([{command!r}, '--help'])") == "set()"


def test_documented_modules_need_no_import_of_their_own():
    names = "profiles.closed_forms", "sites.virial", "data.peaks"
    assert "matplotlib" not in loaded_by("import hmmlib; " + "; ".join(f"hmmlib.{name}" for name in names))


def test_every_public_name_resolves():
    assert [getattr(hmmlib, name).__name__.split(".")[-1] for name in hmmlib.__all__] == hmmlib.__all__
