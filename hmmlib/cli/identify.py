"""`hmmlib identify`: a verdict on each model of a HMMER file."""

import argparse
import textwrap
from functools import partial
from pathlib import Path

from hmmlib.cli.workers import map_processes
from hmmlib.display import text_table

_CORE_MODEL = (
    "These verdicts are about the core model, which emits a whole sequence from Begin to End. For what "
    "HMMER's local search can see, use --among 'search scores'."
)
# Below this many nodes in all, starting worker processes costs more than it saves.
_PARALLEL_NODES = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL.hmm", help="HMMER 2 or 3 files")
    parser.add_argument(
        "--among",
        choices=["same length", "any length", "search scores"],
        default="same length",
        type=lambda text: text.replace("-", " ").replace("_", " "),
        metavar="RIVALS",
        help="'same length' (the default) or 'any length' compare core models, which emit a whole sequence; "
        "'search scores' compares the scores of HMMER 3's local search",
    )


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from hmmlib.io.hmmer import read_hmmer
    from hmmlib.tools.identifiability.verdict import identifiability

    profiles = [profile for path in arguments.models for profile in read_hmmer(path)]
    many = sum(profile.length for profile in profiles) > _PARALLEL_NODES
    work = map_processes(partial(identifiability, among=arguments.among), profiles, many)
    results = list(tqdm(work, total=len(profiles), unit="model", delay=1, leave=False, disable=None))

    notes: dict[str, int] = {}
    rows = [("model", "nodes", "letters", "verdict", "among", "basis", "determined", "reason")]
    for profile, result in zip(profiles, results, strict=True):
        note = notes.setdefault(f"Among {result.rivals}: {result.reason}", len(notes) + 1)
        model = profile.name or "-", str(profile.length), str(len(profile.alphabet))
        rows.append(
            (*model, result.verdict, result.among, result.basis, f"{len(result.determined):,}", f"[{note}]")
        )
    print(text_table(rows, numeric=(1, 2, 6)))
    for text, note in notes.items():
        print("\n" + textwrap.fill(f"[{note}] {text}", 100))
    if arguments.among != "search scores":
        print("\n" + textwrap.fill(_CORE_MODEL, 100))
    return 0
