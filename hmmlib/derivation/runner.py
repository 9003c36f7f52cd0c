"""Executing a notebook."""

import os
import sys
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jupytext
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from hmmlib.derivation.ledger import Entry, entries_of


@dataclass(frozen=True)
class Run:
    """A notebook as executed, up to its first error."""

    source: Path
    notebook: Any
    error: str
    seconds: float

    @property
    def entries(self) -> list[Entry]:
        return entries_of(self.notebook, self.source.stem)


def execute(source: Path, environment: Mapping[str, str] | None = None, notebook: Any = None) -> Run:
    """Run `source`, or `notebook` in its name, in a new kernel of this Python and a scratch folder."""
    notebook = notebook or jupytext.read(source)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []
    # As in JupyterLab, the notebook can import the modules beside it.
    search_path = os.pathsep.join(filter(None, [str(source.resolve().parent), os.environ.get("PYTHONPATH")]))
    variables = {**os.environ, "PYTHONPATH": search_path, **(environment or {})}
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
            client.execute(cwd=scratch, env=variables, cleanup_kc=True)
        except CellExecutionError as failure:
            error = f"cell {client.code_cells_executed}: {failure.ename}: {failure.evalue}"
        except DeadKernelError:
            error = f"cell {client.code_cells_executed}: the kernel died"
    return Run(source, notebook, error, time.perf_counter() - started)
