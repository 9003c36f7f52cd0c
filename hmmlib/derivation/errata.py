"""A paper's errata, counted by slip and not by equation."""

from collections.abc import Iterable
from dataclasses import dataclass

from hmmlib.derivation.ledger import Entry

KINDS = {
    "error": "Errors that change a result",
    "misprint": "Harmless misprints",
    "": "Errata, not classified",
}


@dataclass(frozen=True)
class Slip:
    """One mistake, and the claims in which it shows."""

    name: str
    kind: str
    entries: tuple[Entry, ...]

    @property
    def labels(self) -> str:
        return ", ".join(entry.label for entry in self.entries)


def slips_by_kind(entries: Iterable[Entry]) -> dict[str, list[Slip]]:
    """The errata among `entries`. A slip that changes any one result counts as an error."""
    groups: dict[tuple[str, ...], list[Entry]] = {}
    for entry in entries:
        if entry.is_erratum:
            groups.setdefault((entry.paper, entry.slip, "" if entry.slip else entry.equation), []).append(
                entry
            )
    slips = [
        Slip(group[0].slip, min((entry.slip_kind for entry in group), key=list(KINDS).index), tuple(group))
        for group in groups.values()
    ]
    found = {kind: [slip for slip in slips if slip.kind == kind] for kind in KINDS}
    return {kind: alike for kind, alike in found.items() if alike}


def tally(slips: list[Slip]) -> str:
    """Such as "2, in 7 claims"."""
    claims = sum(len(slip.entries) for slip in slips)
    return f"{len(slips)}, in {claims} {'claim' if claims == 1 else 'claims'}"
