"""For authors: `python -m hmmlib.derivation.refresh [--formulas] [NOTEBOOK ...]` stores fresh outputs."""

import argparse
import re
import sys

import nbformat

from hmmlib.derivation.course import find_notebooks
from hmmlib.derivation.export.modules import LIBRARY_ONLY, REWRITE_VARIABLE, WRITABLE_VARIABLE
from hmmlib.derivation.runner import Run, execute

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def store(run: Run) -> None:
    """Write the executed half of a pair, with nothing in it that varies from run to run."""
    run.notebook.metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    for number, cell in enumerate(run.notebook.cells):
        cell.id = f"cell-{number}"
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    nbformat.write(run.notebook, run.source.with_suffix(".ipynb"))
    run.source.touch()  # Jupytext distrusts a source that is older than its notebook.


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*")
    parser.add_argument("--formulas", action="store_true", help="rewrite hmmlib/formulas too")
    arguments = parser.parse_args()
    failed = False
    environment = {REWRITE_VARIABLE: LIBRARY_ONLY, WRITABLE_VARIABLE: ""} if arguments.formulas else {}
    for source in find_notebooks(arguments.notebooks):
        run = execute(source, environment)
        print(f"{source.stem}: {run.error or f'{len(run.entries)} claims, {run.seconds:.0f} s'}")
        if run.error:
            failed = True
            for output in (output for cell in run.notebook.cells for output in cell.get("outputs", [])):
                for line in output.get("traceback", []):
                    print(re.sub(r"\x1b\[[0-9;]*m", "", line), file=sys.stderr)
        else:
            store(run)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
