"""The runner's agent inside a notebook's kernel."""

import ast
import os
import sys
import sysconfig
from dataclasses import asdict
from typing import Any

from IPython import get_ipython
from IPython.display import publish_display_data

from hmmlib.derivation.export import FOLDER_VARIABLE
from hmmlib.derivation.journal import standing
from hmmlib.derivation.outcome import Check, unconsumed

_ended_a_cell: list[Check] = []


def begin() -> None:
    """Let the notebook import the modules beside it, as JupyterLab does, and leave no bytecode there."""
    sys.dont_write_bytecode = True
    installed = os.path.normcase(sysconfig.get_path("purelib"))
    places = [os.path.normcase(place) for place in sys.path]
    # After the standard library, which a file such as signal.py must not shadow.
    sys.path.insert(
        places.index(installed) if installed in places else len(places), os.environ[FOLDER_VARIABLE]
    )
    get_ipython().events.register("post_run_cell", _note_short_circuit)


def _note_short_circuit(cell: Any) -> None:
    """`a and b` asks whether `a` passed, but a cell that ends so has asserted nothing."""
    if isinstance(cell.result, Check) and cell.result.outcome != "pass":
        last = ast.parse(get_ipython().transform_cell(cell.info.raw_cell)).body[-1]
        if isinstance(last, ast.Expr) and isinstance(last.value, ast.BoolOp):
            _ended_a_cell.append(cell.result)


def report() -> None:
    """Send the runner the claims that stand and the failed checks on which nothing acted."""
    findings = {
        "claims": [asdict(entry) for entry in standing()],
        "ignored": [check.summary for check in (*unconsumed(), *_ended_a_cell)],
    }
    publish_display_data({"application/json": findings})
