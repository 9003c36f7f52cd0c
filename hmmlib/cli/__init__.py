"""The `hmmlib` command. Each subcommand's module has `add_arguments`, and a `run` that loads the rest."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

_COMMANDS = {
    "verify": "re-run the derivations and print the ledger",
    "lab": "copy the notebooks to a folder and open JupyterLab",
    "fit": "find a motif in sequences, with error bars",
    "plan": "say how much sequence a motif needs",
    "identify": "say whether HMMER models are identifiable",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 for success, 1 for a failed check, 2 for bad input, 130 for Ctrl-C."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="hmmlib", description="Binding-site and profile hidden Markov models."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = import_module(f"hmmlib.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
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
