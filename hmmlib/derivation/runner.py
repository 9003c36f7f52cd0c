"""Finding and executing the notebooks."""

import os
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jupytext
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from hmmlib.derivation.ledger import Entry, entries_of_cell

_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Run:
    """A notebook as executed, up to its first error."""

    source: Path
    notebook: Any
    error: str
    seconds: float

    @property
    def entries(self) -> list[Entry]:
        return [entry for cell in self.notebook.cells for entry in entries_of_cell(cell, self.source.stem)]


def course_folder() -> Path:
    """The notebooks: inside the package when installed, beside it in a checkout."""
    shipped = _PACKAGE / "notebooks"
    return shipped if shipped.is_dir() else _PACKAGE.parent / "notebooks"


def find_notebooks(names: Iterable[str] = ()) -> list[Path]:
    """The course's sources, or those that `names` give as a path, a name or a number."""
    course = sorted(course_folder().glob("[0-9][0-9]_*.py"))
    found = []
    for name in names:
        known = [
            path for path in course if Path(name).stem.zfill(2) in (path.stem, path.stem[:2], path.stem[3:])
        ]
        if Path(name).is_file():
            found.append(Path(name))
        elif known and Path(name).parent == Path():
            found += known
        else:
            raise ValueError(
                f"no notebook {name!r}; the course has {', '.join(path.stem for path in course)}"
            )
    return list(dict.fromkeys(found)) or course


def execute(source: Path, environment: Mapping[str, str] | None = None, notebook: Any = None) -> Run:
    """Run `source`, or `notebook` in its name, in a new kernel of this Python and a scratch folder."""
    notebook = notebook or jupytext.read(source)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
    started, error = time.perf_counter(), ""
    with tempfile.TemporaryDirectory() as scratch:
        # With no folders to search, "python3" is this interpreter and not a kernel that the user installed.
        kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        if sys.platform != "win32":  # Private sockets: parallel kernels cannot race for a port.
            kernel.transport, kernel.ip = "ipc", str(Path(scratch) / "kernel")
        client = NotebookClient(
            notebook, km=kernel, record_timing=False, store_widget_state=False, coalesce_streams=True
        )
        try:
            client.execute(cwd=scratch, env={**os.environ, **(environment or {})}, cleanup_kc=True)
        except CellExecutionError as failure:
            error = f"cell {client.code_cells_executed}: {failure.ename}: {failure.evalue}"
        except DeadKernelError:
            error = f"cell {client.code_cells_executed}: the kernel died"
    return Run(source, notebook, error, time.perf_counter() - started)
