"""The claims that stand in this process, kept true as cells fail and are run again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from IPython import get_ipython

from hmmlib.derivation.ledger import METADATA_KEY, STRENGTHS, VERDICTS, WITHDRAWAL_KEY, Entry
from hmmlib.derivation.showing import publish, show_markdown
from hmmlib.display import markdown_table

_standing: dict[tuple[str, str], Entry] = {}
_cells: dict[tuple[str, str], str | None] = {}


def standing() -> list[Entry]:
    """The claims whose last attempt succeeded."""
    return list(_standing.values())


@contextmanager
def entering(paper: str, equation: str) -> Iterator[Callable[[Entry], None]]:
    """An attempt at a claim. If it fails, the entry of an earlier attempt is withdrawn."""
    try:
        yield _enter
    except BaseException:
        if earlier := _standing.pop((paper, equation), None):
            notice = {"text/plain": f"{earlier.title} is withdrawn from the ledger."}
            publish(notice, {WITHDRAWAL_KEY: list(earlier.key)})
        raise


def verified() -> None:
    """Show what this notebook has entered in the ledger, by verdict and strength.

    A claim that failed when it was last made is left out.

    Examples
    --------
    >>> from hmmlib.derivation import verified
    >>> verified()  # doctest: +ELLIPSIS
    | Verdict | Strength | Count | Claims |
    ...
    """
    rows = []
    ranked = sorted(standing(), key=lambda entry: list(STRENGTHS).index(entry.strength))
    for verdict in VERDICTS:
        for reach in dict.fromkeys(entry.reach for entry in ranked):
            alike = [entry for entry in ranked if (entry.verdict, entry.reach) == (verdict, reach)]
            labels = (entry.label + ("†" if entry.has_unchecked_display else "") for entry in alike)
            if alike:
                rows.append([verdict, reach, len(alike), ", ".join(labels)])
    blocks = [markdown_table(["Verdict", "Strength", "Count", "Claims"], rows, numeric=[2])]
    if any(entry.has_unchecked_display for entry in standing()):
        blocks.append("† The display is not checked.")
    if assumptions := dict.fromkeys(name for entry in standing() for name in entry.assumptions):
        blocks.append(f"The proofs rest on: {'; '.join(assumptions)}.")
    show_markdown("\n\n".join(blocks))


def _enter(entry: Entry) -> None:
    _standing[entry.key] = entry
    shell = get_ipython()
    if shell is not None:
        _cells[entry.key] = getattr(shell, "parent_header", {}).get("metadata", {}).get("cellId")
        if _forget_cell not in shell.events.callbacks["pre_run_cell"]:
            shell.events.register("pre_run_cell", _forget_cell)
    remarks = [] if entry.strength == "none" else [entry.strength]
    if entry.has_unchecked_display:
        remarks.append("its display is not checked")
    plain = f"{entry.title}: {entry.verdict}" + (f" ({'; '.join(remarks)})" if remarks else "")
    publish({"text/markdown": entry.markdown(), "text/plain": plain}, {METADATA_KEY: asdict(entry)})


def _forget_cell(info: Any) -> None:
    """A cell that is run again may fail before it reaches its claim, or no longer make it."""
    for key, cell in _cells.items():
        if cell is not None and cell == info.cell_id:
            _standing.pop(key, None)
