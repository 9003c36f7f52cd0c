"""The file that holds exported functions, and when it may be written."""

import ast
import importlib.util
import inspect
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import hmmlib.formulas

# `make formulas` sets the first. The runner sets the others: the only folder in which an export may write,
# and the notebook's own folder, which is not the working one there.
REWRITE_VARIABLE = "HMMLIB_REWRITE_FORMULAS"
WRITABLE_VARIABLE = "HMMLIB_WRITABLE_FOLDER"
FOLDER_VARIABLE = "HMMLIB_NOTEBOOK_FOLDER"
LIBRARY_ONLY = "library"  # a value of the first that spares the packages which notebooks make for themselves

ORIGIN = re.compile(r"^ *Notebook (.+?), equation ", re.MULTILINE)

_SIGNATURE = "Written by notebook "
_LIBRARY = Path(hmmlib.formulas.__file__).parent


def is_due_for_rewrite(path: Path) -> bool:
    asked = os.environ.get(REWRITE_VARIABLE)
    return is_in_library(path) if asked == LIBRARY_ONLY else bool(asked)


def is_protected(path: Path) -> bool:
    """Whether a notebook is being verified, and `path` is outside its scratch folder."""
    writable = os.environ.get(WRITABLE_VARIABLE)
    return bool(writable) and not path.resolve().is_relative_to(writable or "")


def is_in_library(path: Path) -> bool:
    return path.parent == _LIBRARY


def compiled(text: str, name: str) -> Callable[..., Any] | None:
    """The function `name` of a module with this text."""
    namespace: dict[str, Any] = {"__name__": "exported"}
    exec(text, namespace)
    return namespace.get(name)


def functions_in(path: Path) -> dict[str, str]:
    """The source of each function in the file, decorator included."""
    text = path.read_text("utf-8") if path.exists() else ""
    lines = text.split("\n")
    sources = {}
    for node in ast.parse(text).body:
        if isinstance(node, ast.FunctionDef):
            start = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            sources[node.name] = "\n".join(lines[start - 1 : node.end_lineno])
    return sources


def module_text(functions: list[str], in_library: bool) -> str:
    """A whole module. Outside the library it does not import hmmlib."""
    used = {
        node.id for source in functions for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)
    }
    decorator = hmmlib.formulas.OnSymbols
    packages = "\n".join(f"import {name}" for name in ("numpy", "scipy") if name in used)
    if in_library:
        names = [decorator.__name__, "Values"] if decorator.__name__ in used else ["Values"]
        header = [packages, f"from hmmlib.formulas import {', '.join(names)}"]
    elif decorator.__name__ in used:
        standard = "import functools\nimport inspect\nfrom typing import Any"
        header = [standard, packages, "Values = Any\n", inspect.getsource(decorator).rstrip()]
    else:
        header = ["from typing import Any", packages, "Values = Any"]
    route = " through `make formulas`" if in_library else ""
    writers = " and ".join(sorted({name for source in functions for name in ORIGIN.findall(source)}))
    title = f'"""{_SIGNATURE}{writers}{route}. Do not edit."""'
    return "\n\n\n".join(["\n\n".join(filter(None, [title, *header])), *functions]) + "\n"


def in_docstring(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"""', r"\"\"\"")


def write_function(path: Path, name: str, source: str) -> None:
    """Put `source` in the file, beside its other functions, and in the module if that is loaded."""
    existing = path.read_text("utf-8") if path.exists() else ""
    if existing.strip() and not existing.startswith(f'"""{_SIGNATURE}'):
        raise ValueError(f"{path} was not written by an export, so it is left alone: choose another module")
    functions = functions_in(path) | {name: source}
    text = module_text(list(functions.values()), is_in_library(path))
    if text == existing:
        return
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8")
    # Bytecode is trusted if the size and the second are the same, as after changing one digit.
    Path(importlib.util.cache_from_source(str(path))).unlink(missing_ok=True)
    importlib.invalidate_caches()
    for module in list(sys.modules.values()):
        if inspect.ismodule(module) and _file_of(module) == path:
            exec(compile(text, path, "exec"), vars(module))


def _file_of(module: Any) -> Path | None:
    file = vars(module).get("__file__")
    return Path(file).absolute() if isinstance(file, str) else None
