"""The `hmmlib` command. Each subcommand's module has `add_arguments`, and a `run` that loads the rest."""

import argparse
import errno
import io
import os
import sys
import warnings
from collections.abc import Sequence
from types import ModuleType

from hmmlib.cli.memory import require_address_space
from hmmlib.display import printable

_COMMANDS = {
    "verify": "re-run the derivations and print the ledger",
    "lab": "copy the notebooks to a folder and open JupyterLab",
    "fit": "find a motif in sequences, with error bars",
    "plan": "say how much sequence a motif needs",
    "identify": "say whether HMMER models are identifiable",
}
_ADVICE = "try more memory, a smaller input, or fewer threads with NUMBA_NUM_THREADS"


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status.

    That is 0 for success, 1 for a failed check, 2 for bad input or too little memory, 130 for Ctrl-C, and
    141 if the output's reader has left, as `head` does.
    """
    words = list(sys.argv[1:] if argv is None else argv)

    def say(message: object, *_: object, **__: object) -> None:
        print(f"hmmlib {words[0]}: {printable(' '.join(str(message).split()))}", file=sys.stderr)

    try:
        with warnings.catch_warnings():
            warnings.showwarning = say
            try:
                return _run(words)
            finally:  # At exit, a closed pipe or a full disk could no longer be handled.
                if sys.stdout is not None:
                    sys.stdout.flush()
    except BrokenPipeError:
        _discard_output()
        return 141
    except KeyboardInterrupt:
        say("interrupted")
        return 130
    except MemoryError as error:
        cause = f" ({error})" if str(error) else ""
        say(f"out of memory{cause}; {_ADVICE}")
    except ImportError as error:  # A limit on memory shows first when a compiled library is mapped.
        say(f"a library is missing, or memory is too short to load it: {error}")
    except RuntimeError as error:
        from concurrent.futures import BrokenExecutor

        if isinstance(error, BrokenExecutor):
            say("a worker process was killed, most likely for want of memory; try NUMBA_NUM_THREADS=1")
        elif "can't start new thread" in str(error):
            say(f"a thread could not start, most likely for want of memory; {_ADVICE}")
        else:
            raise
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else error)
        if error.errno == errno.ENOSPC:
            _discard_output()
    except ValueError as error:
        say(error)
    return 2


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="hmmlib", description="Binding-site and profile hidden Markov models."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = _module(name)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    if isinstance(
        sys.stdout, io.TextIOWrapper
    ):  # A name that the terminal cannot show must not cost a result.
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments.command not in ("verify", "lab"):  # Their work is done in notebook kernels.
        require_address_space()
    return int(arguments.run(arguments))


def _module(command: str) -> ModuleType:
    from hmmlib.cli import fit, identify, lab, plan, verify  # Not before, so that `--help` is quick.

    return {"verify": verify, "lab": lab, "fit": fit, "plan": plan, "identify": identify}[command]


def _discard_output() -> None:
    """Python would try again at exit to write what is left, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
