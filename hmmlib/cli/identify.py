"""`hmmlib identify`: a verdict on each model of a HMMER file."""

import argparse
import textwrap
from pathlib import Path

from hmmlib.cli.workers import map_processes
from hmmlib.display import text_table

_CORE_MODEL = (
    "These verdicts are about the core model, which emits a whole sequence from Begin to End, and not about "
    "HMMER's local search profile. Each model is compared with those of the same length, topology and insert "
    "emissions."
)
# Below this many nodes in all, starting worker processes costs more than it saves.
_PARALLEL_NODES = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL.hmm", help="HMMER 2 or 3 files")
    parser.epilog = _CORE_MODEL


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from hmmlib.io.hmmer import read_hmmer
    from hmmlib.tools.identifiability.verdict import identifiability

    profiles = [profile for path in arguments.models for profile in read_hmmer(path)]
    many = sum(profile.length for profile in profiles) > _PARALLEL_NODES
    work = map_processes(identifiability, profiles, many)
    results = list(tqdm(work, total=len(profiles), unit="model", delay=1, leave=False))

    reasons = {reason: i for i, reason in enumerate(dict.fromkeys(each.reason for each in results), 1)}
    rows = [("model", "nodes", "letters", "verdict", "basis", "reason")]
    for profile, result in zip(profiles, results, strict=True):
        sizes = str(profile.length), str(len(profile.alphabet))
        rows.append(
            (profile.name or "-", *sizes, result.verdict, result.basis, f"[{reasons[result.reason]}]")
        )
    print(text_table(rows, numeric=(1, 2)))
    for paragraph in (*(f"[{i}] {reason}" for reason, i in reasons.items()), _CORE_MODEL):
        print("\n" + textwrap.fill(paragraph, 100))
    return 0
