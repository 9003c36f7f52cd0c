"""The ledger: every claim that the notebooks make, and every one that they must."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

METADATA_KEY = "hmmlib_claim"
VERDICTS = {
    "definition": "it asserts nothing.",
    "holds": "it passes its check as printed.",
    "conditional": "it passes under a stated condition, and fails without it.",
    "corrected": "it fails as printed, and passes once repaired.",
    "refuted": "it fails on a counterexample.",
}
PAPERS = {
    "binding": "Mehta, Schwab and Sengupta (2011)",
    "profile": "Pattabiraman and Warnow (2018)",
    "new": "Beyond the papers",
}


def _numbered(prefix: str, last: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(1, last + 1)]


REQUIRED = {
    "binding": _numbered("", 41) + _numbered("A.", 10) + _numbered("B.", 18) + _numbered("C.", 7),
    "profile": _numbered("", 54) + _numbered("Theorem 2.", 3),
}


@dataclass(frozen=True)
class Entry:
    """One claim. `printed` and `derived` are LaTeX; the other texts are Markdown."""

    paper: str
    equation: str
    verdict: str
    method: str
    printed: str
    derived: str
    condition: str
    counterexample: str
    note: str
    evidence: str
    notebook: str = ""

    @property
    def label(self) -> str:
        return f"({self.equation})" if re.fullmatch(r"([A-Z]\.)?\d+", self.equation) else self.equation

    @property
    def title(self) -> str:
        return f"{self.paper.capitalize()} {self.label}" if self.paper in REQUIRED else self.label

    @property
    def is_erratum(self) -> bool:
        return self.paper in REQUIRED and self.verdict in ("corrected", "refuted")

    @property
    def anchor(self) -> str:
        return re.sub(
            r"[^a-z0-9]+", "-", f"claim {self.paper} {self.equation}".lower().replace("'", "-prime")
        )

    def markdown(self) -> str:
        """The claim as a block quote: both forms, then the reasons."""
        stated = "As printed" if self.paper in REQUIRED else "Statement"
        blocks = [f"**{self.title}: {self.verdict}.** {self.note}".strip()]
        if self.derived == self.printed:
            blocks += [f"{stated}, and as derived:", f"$${self.printed}$$"]
        else:
            blocks += [f"{stated}:", f"$${self.printed}$$"]
            blocks += ["Derived:", f"$${self.derived}$$"] * bool(self.derived)
        reasons = {
            "Condition": self.condition,
            "Counterexample": self.counterexample,
            "Method": self.method,
            "Evidence": self.evidence,
        }
        blocks += [" ".join(f"*{name}:* {text.rstrip('.')}." for name, text in reasons.items() if text)]
        return "\n>\n".join("> " + " ".join(block.split()) for block in blocks)


def entries_of_cell(cell: Any, notebook: str) -> list[Entry]:
    """The claims in the outputs of an executed cell."""
    records = (output.get("metadata", {}).get(METADATA_KEY) for output in cell.get("outputs", []))
    return [Entry(**{**record, "notebook": notebook}) for record in records if record]


def entries_of(notebook: Any, name: str) -> list[Entry]:
    """The claims in the outputs of an executed notebook."""
    return [entry for cell in notebook.cells for entry in entries_of_cell(cell, name)]


def in_paper_order(entries: Iterable[Entry]) -> list[Entry]:
    """Numbered equations first, as each paper has them; the rest as the notebooks do."""

    def place(entry: Entry) -> tuple[int, int]:
        numbered = REQUIRED.get(entry.paper, [])
        return (
            [*PAPERS, entry.paper].index(entry.paper),
            [*numbered, entry.equation].index(entry.equation),
        )

    return sorted(entries, key=place)
