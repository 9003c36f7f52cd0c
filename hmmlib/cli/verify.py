"""`hmmlib verify`: execute the notebooks afresh and report the ledger."""

from __future__ import annotations

import argparse
import json
import re
import sys
import textwrap
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hmmlib.derivation.ledger import Entry
    from hmmlib.derivation.runner import Run

_JSON_FIELDS = ("paper", "equation", "verdict", "method", "notebook")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "notebooks",
        nargs="*",
        metavar="NOTEBOOK",
        help="a number, a name or a path (default: the whole course)",
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the ledger to FILE")


def run(arguments: argparse.Namespace) -> int:
    from hmmlib.derivation.course import find_notebooks, stored_entries
    from hmmlib.derivation.ledger import REQUIRED, in_paper_order

    sources = find_notebooks(arguments.notebooks)
    if arguments.json and (arguments.json.is_dir() or not arguments.json.parent.is_dir()):
        raise ValueError(f"cannot write the ledger to {arguments.json}")
    if arguments.json and arguments.json.suffix in (".py", ".ipynb"):
        raise ValueError(f"--json takes the file to write, and {arguments.json} is a notebook")
    expected = [(paper, equation) for paper, equations in REQUIRED.items() for equation in equations]
    if arguments.notebooks:
        originals = [path for path in find_notebooks() if path.stem in {source.stem for source in sources}]
        theirs = {(entry.paper, entry.equation) for entry in stored_entries(originals)}
        expected = [key for key in expected if key in theirs]

    runs = _execute_all(sources)
    entries = in_paper_order(entry for each in runs for entry in each.entries)
    if arguments.json:
        records = [{field: getattr(entry, field) for field in _JSON_FIELDS} for entry in entries]
        arguments.json.write_text(json.dumps(records, indent=1) + "\n", "utf-8")
    _print_ledger(entries)

    made = {(entry.paper, entry.equation) for entry in entries}
    problems = [f"FAILED {each.source.stem}, {each.error}" for each in runs if each.error]
    if absent := [" ".join(key) for key in expected if key not in made]:
        problems.append(f"MISSING {len(absent)} claims: {', '.join(absent)}")
    print("", *problems, sep="\n")
    print(
        f"{'Not verified' if problems else 'Verified'}: {sum(not each.error for each in runs)} of "
        f"{len(runs)} notebooks ran, with {len(entries)} claims; {len(expected) - len(absent)} of "
        f"{len(expected)} numbered equations and theorems are covered."
    )
    return int(bool(problems))


def _execute_all(sources: list[Path]) -> list[Run]:
    from hmmlib.cli.workers import map_processes
    from hmmlib.derivation.export import REWRITE_VARIABLE
    from hmmlib.derivation.runner import execute

    print(f"Running {len(sources)} notebook{'s' * (len(sources) > 1)} afresh.", file=sys.stderr)
    paths = [source.resolve() for source in sources]
    runs = []
    for each in map_processes(lambda path: execute(path, {REWRITE_VARIABLE: ""}), paths, True):
        runs.append(each)
        outcome = "FAILED" if each.error else f"{len(each.entries):3} claims"
        print(
            f"[{len(runs):2}/{len(sources)}] {each.source.stem:32} {outcome} {each.seconds:4.0f} s",
            file=sys.stderr,
        )
    return sorted(runs, key=lambda each: each.source.name)


def _print_ledger(entries: list[Entry]) -> None:
    from hmmlib.derivation.ledger import PAPERS, VERDICTS

    for paper in dict.fromkeys(entry.paper for entry in entries):
        own = [entry for entry in entries if entry.paper == paper]
        counts = Counter(entry.verdict for entry in own)
        title = PAPERS.get(paper, paper)
        print(f"\n{title}\n{'=' * len(title)}")
        for verdict in filter(counts.get, VERDICTS):
            labels = [entry.label for entry in own if entry.verdict == verdict]
            _print_row(f"{verdict:12}{counts[verdict]:3}", ("; " if paper == "new" else " ").join(labels))
        if errata := [entry for entry in own if entry.is_erratum]:
            print("\nErrata:")
        for entry in errata:
            example = f" Counterexample: {entry.counterexample}" * bool(entry.counterexample)
            _print_row(
                f"  {entry.label:13}", f"{entry.verdict.capitalize()}. {_without_latex(entry.note + example)}"
            )


def _print_row(heading: str, text: str) -> None:
    print(textwrap.fill(text, 100, initial_indent=f"{heading}  ", subsequent_indent=" " * 17))


def _without_latex(text: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    convert = LatexNodes2Text().latex_to_text
    return re.sub(r"\$([^$]+)\$", lambda maths: convert(maths[0].replace(r"\tfrac", r"\frac")), text)
