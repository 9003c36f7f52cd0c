"""The `hmmlib` command. Each subcommand's module has `add_arguments`, and a `run` that loads the rest."""

import argparse
import os
import sys
from collections.abc import Sequence

from hmmlib.cli import fit, identify, lab, plan, verify

_COMMANDS = {
    "verify": (verify, "re-run the derivations and print the ledger"),
    "lab": (lab, "copy the notebooks to a folder and open JupyterLab"),
    "fit": (fit, "find a motif in sequences, with error bars"),
    "plan": (plan, "say how much sequence a motif needs"),
    "identify": (identify, "say whether HMMER models are identifiable"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 for success, 1 for a failed check, 2 for bad input, 130 for Ctrl-C."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="hmmlib", description="Binding-site and profile hidden Markov models."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (module, summary) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    if cap := os.environ.get("NUMBA_NUM_THREADS"):  # The linear algebra has pools of its own.
        for variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS":
            os.environ.setdefault(variable, cap)
    try:
        return int(arguments.run(arguments))
    except KeyboardInterrupt:
        print(f"hmmlib {arguments.command}: interrupted", file=sys.stderr)
        return 130
    except (ValueError, OSError) as error:
        cause = (
            f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        )
        print(f"hmmlib {arguments.command}: {' '.join(str(cause).split())}", file=sys.stderr)
        return 2
