"""The course uses only what the API reference lists, and nothing is exported in vain."""

import ast
import re
from pathlib import Path

import pytest

import hmmlib
from docs.api import SECTIONS, public_names
from hmmlib.derivation.course import find_notebooks

ROOT = Path(__file__).parents[1]
MODULES = {module for modules in SECTIONS.values() for module in modules}
PUBLIC = MODULES | {f"{module}.{name}" for module in MODULES for name in public_names(module)}


def imported_names(source):
    for node in ast.walk(ast.parse(source.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("source", find_notebooks(), ids=lambda path: path.stem)
def test_a_notebook_imports_only_documented_names(source):
    assert {name for name in imported_names(source) if name.split(".")[0] == "hmmlib"} <= PUBLIC


@pytest.mark.parametrize("module", SECTIONS["Exported formulas"])
def test_each_export_is_called_by_the_library_or_explained_in_the_manual(module):
    short = module.rpartition(".")[2]
    library = [path for path in Path(hmmlib.__file__).parent.rglob("*.py") if path.parent.name != "formulas"]
    texts = [path.read_text("utf-8") for path in [*library, *(ROOT / "docs").glob("*.md")]]
    users = "\n".join(text for text in texts if short in text)
    assert [name for name in public_names(module) if not re.search(rf"\b{name}\b", users)] == []
