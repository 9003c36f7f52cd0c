"""What a family's columns and gaps are expected to look like before its records are counted.

A column is drawn from a mixture of Dirichlet laws, each centred on one letter and the letters that replace
it. A row of transitions is drawn from a Dirichlet law around the family's average row. The average row and
the shares of the mixture are learned from the family itself.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from hmmlib.formulas import estimability
from hmmlib.profiles.alphabets import PROTEIN
from hmmlib.profiles.layout import Floats

USUAL_MOVES = np.array([[0.9, 0.05, 0.05], [0.45, 0.45, 0.1], [0.55, 0.1, 0.35]])
MOVE_PSEUDOCOUNTS = np.array([[4.0], [2.0], [2.0]])  # in the rows of M, I and D
# Kinds of column, from conserved to free: pseudocounts of its letter, of its substitutes, of the background.
COLUMN_KINDS = np.array([[7.2, 0.8, 0], [1.2, 2.8, 0], [0, 10, 0], [0, 17, 8], [1, 0.6, 0]])
_CENTRES_TRIED = 3  # the mixture's other components are all but ruled out by a column's counts


@cache
def _substitution_odds(alphabet: str) -> Floats:
    """How much likelier than by chance two letters share a column: BLOSUM62 for proteins, else 1."""
    if sorted(alphabet) != sorted(PROTEIN):
        return np.ones((len(alphabet), len(alphabet)))
    from Bio.Align import substitution_matrices

    return 2 ** (np.array(substitution_matrices.load("BLOSUM62").select(alphabet)) / 2)  # type: ignore[no-untyped-call]


def log_evidence(counts: Floats, pseudocounts: Floats) -> Floats:
    """The log-probability of the draws that each row counts, under a Dirichlet law."""
    pseudocounts = pseudocounts + 1e-100  # An absent edge has neither.
    each = estimability.log_rising(counts, pseudocounts)
    return each.sum(-1) - estimability.log_rising(counts.sum(-1), pseudocounts.sum(-1))


def _log_beta(pseudocounts: Floats) -> Floats:
    """`log_evidence` of the counts that lead from the flat law to this one."""
    return log_evidence(pseudocounts - 1, np.ones(pseudocounts.shape[-1]))


@dataclass(frozen=True)
class Prior:
    """The prior for a family over `alphabet` whose letters have the frequencies `background`."""

    alphabet: str
    background: Floats

    @cached_property
    def components(self) -> Floats:
        """Pseudocounts, by the letter at a column's centre, the kind of column, and the letter counted."""
        substitutes = _substitution_odds(self.alphabet) * self.background
        substitutes /= substitutes.sum(1, keepdims=True)
        sources = np.broadcast_arrays(np.eye(len(self.alphabet)), substitutes, self.background)
        return COLUMN_KINDS @ np.stack(sources, axis=1)

    @cached_property
    def _log_norms(self) -> Floats:
        return _log_beta(self.components)

    @property
    def inserts(self) -> Floats:
        """Pseudocounts for a row of insert emissions: two a letter on average."""
        return 2 * len(self.alphabet) * self.background

    def columns(self, counts: Floats) -> tuple[Floats, Floats]:
        """Pseudocounts that give each column its posterior mean, and each column's log-evidence."""
        centres = np.argsort(-counts / np.sqrt(self.background), axis=1, kind="stable")[:, :_CENTRES_TRIED]
        components = self.components[centres]
        # This is `log_evidence`, whose half for the prior is the same in every call.
        logs = _log_beta(counts[:, None, None] + components) - self._log_norms[centres]
        logs += np.log(self.background)[centres, None]
        peaks = logs.max((1, 2))
        chances = np.exp(logs - peaks[:, None, None])
        by_kind, shares = chances.sum(1), np.full(len(COLUMN_KINDS), 1 / len(COLUMN_KINDS))
        for _ in range(3):  # steps of EM, with two pseudocounts a kind
            shares = (shares * (by_kind.T @ (1 / (by_kind @ shares))) + 2) / (len(counts) + 2 * len(shares))
        evidence = peaks + np.log(by_kind @ shares)
        pull = estimability.component_pull(chances * shares, counts.sum(1)[:, None, None], components.sum(-1))
        return np.einsum("kcj,kcja->ka", pull, components) / pull.sum((1, 2))[:, None], evidence

    def moves(self, counts: Floats, edges: Floats) -> Floats:
        """Pseudocounts for the transitions that `edges` marks with 1."""
        # A row counts once at most, so that a few busy nodes do not speak for the rest.
        votes = (counts / (counts.sum(-1, keepdims=True) + 1)).sum(0) + 3 * USUAL_MOVES
        rows = edges * votes
        pseudocounts = MOVE_PSEUDOCOUNTS * rows / (rows.sum(-1, keepdims=True) + 1e-100)
        # The two ends say how the records were cut, of which the inner nodes know nothing.
        pseudocounts[[0, -1]] = edges[[0, -1]] / 2
        return pseudocounts
