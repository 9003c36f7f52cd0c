"""A claim: an equation as printed, as derived, and the verdict that the checks reach."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from IPython.display import display

from hmmlib.derivation.checks import Check, same
from hmmlib.derivation.ledger import METADATA_KEY, REQUIRED, VERDICTS, Entry
from hmmlib.derivation.showing import latex, show_markdown

_made: dict[tuple[str, str], Entry] = {}


def claim(
    paper: str,
    equation: str | int,
    verdict: str,
    *,
    printed: Any,
    derived: Any = None,
    method: str,
    as_printed: Check | None = None,
    as_derived: Check | None = None,
    condition: str = "",
    without_condition: Check | None = None,
    counterexample: str = "",
    note: str = "",
) -> None:
    """Enter an equation in the ledger, and fail unless the checks reach `verdict`.

    `printed` and `derived` are sympy objects or LaTeX. `as_printed` tests the printed form; it
    defaults to `same(printed, derived)` for sympy objects. The verdict found is:

    - `definition` when there is nothing to test;
    - `holds` when `as_printed` passes;
    - `conditional` when it passes under `condition`, and `without_condition` fails;
    - `corrected` when it fails, and `as_derived`, the same test of the repair, passes;
    - `refuted` when it fails, and `counterexample` says where.
    """
    if as_printed is None and derived is not None:
        if isinstance(printed, str) or isinstance(derived, str):
            raise TypeError("LaTeX cannot be compared: pass a check as `as_printed`")
        as_printed = same(printed, derived, "printed and derived forms")
    checks = {
        "The printed form" if paper in REQUIRED else "The statement": as_printed,
        "The derived form": as_derived,
        "Without the condition it": without_condition,
    }
    if not all(check is None or isinstance(check, Check) for check in checks.values()):
        raise TypeError("checks come from same(), close() or that()")
    if bool(condition) != (without_condition is not None):
        raise TypeError("`condition` and `without_condition` go together")
    if verdict == "corrected" and derived is None:
        raise TypeError("a corrected equation needs its `derived` form")
    evidence = " ".join(f"{name} {check!r}." for name, check in checks.items() if check is not None)

    found = _verdict(as_printed, as_derived, without_condition, counterexample)
    if found != verdict:
        raise AssertionError(
            f"{paper} {equation} is claimed as {verdict!r}, but the checks find {found!r}. {evidence}"
        )
    entry = Entry(
        paper=paper,
        equation=str(equation),
        verdict=found,
        method=method,
        printed=latex(printed),
        derived="" if derived is None else latex(derived),
        condition=condition,
        counterexample=counterexample,
        note=note,
        evidence=evidence,
    )
    _made[paper, entry.equation] = entry
    bundle = {"text/markdown": entry.markdown(), "text/plain": f"{entry.title}: {found}"}
    display(bundle, raw=True, metadata={METADATA_KEY: asdict(entry)})


def _verdict(
    as_printed: Check | None, as_derived: Check | None, without_condition: Check | None, counterexample: str
) -> str:
    if as_derived is not None and not as_derived:
        return "a derived form that fails its own check"
    if without_condition:
        return "a condition that is not needed"
    if as_printed is None:
        return (
            "definition"
            if as_derived is None and without_condition is None
            else "no test of the printed form"
        )
    if as_printed:
        return "holds" if without_condition is None else "conditional"
    if counterexample:
        return "refuted"
    return "corrected" if as_derived else "a printed form that fails, with no repair or counterexample"


def verified() -> None:
    """Show what this notebook has entered in the ledger."""
    counts = Counter(entry.verdict for entry in _made.values())
    rows = [
        f"| {verdict} | {counts[verdict]} | "
        + ", ".join(entry.label for entry in _made.values() if entry.verdict == verdict)
        + " |"
        for verdict in VERDICTS
        if counts[verdict]
    ]
    show_markdown("\n".join(["| Verdict | Count | Claims |", "|:--|--:|:--|", *rows]))
