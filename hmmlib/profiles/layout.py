"""A profile's adjustable probabilities as one vector, row after row."""

from __future__ import annotations

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hmmlib.profiles.parameters import KEYS, Arrays

Floats: TypeAlias = NDArray[np.float64]
InsertRule: TypeAlias = Literal["shared", "per-node", "known"]


class Layout:
    """The non-zero entries of `template`, save those that are alone in their row, or known.

    Inserts are `"shared"` by all nodes, `"per-node"`, or `"known"`. `rows` numbers each entry's row.
    """

    def __init__(self, template: Arrays, insert: InsertRule) -> None:
        if insert not in ("shared", "per-node", "known"):
            raise ValueError(f"insert must be 'shared', 'per-node' or 'known', not {insert!r}")
        self.template, self.insert = template, insert
        self._cells, sizes = [], []
        for entries in self._tables(template):
            used = entries > 0
            used &= used.sum(-1, keepdims=True) > 1
            self._cells.append(np.flatnonzero(used))
            sizes.append(used.sum(-1).ravel())
        self.sizes = np.concatenate(sizes)[np.concatenate(sizes) > 0]
        self.starts = self.sizes.cumsum() - self.sizes
        self.rows = np.repeat(np.arange(len(self.sizes)), self.sizes)
        self.free = int((self.sizes - 1).sum())
        table = np.repeat(range(3), [len(cells) for cells in self._cells])
        self.is_transition, self.is_match = table == 0, table == 1

    def _tables(self, arrays: Arrays) -> tuple[Floats, Floats, Floats]:
        insert = arrays.insert.sum(-2, keepdims=True) if self.insert == "shared" else arrays.insert
        return arrays.transitions, arrays.match, insert[..., :0, :] if self.insert == "known" else insert

    def gather(self, arrays: Arrays) -> Floats:
        """The vector of these counts, after any leading axis. A shared row sums over the nodes."""
        leading = arrays.match.shape[:-2]
        tables = zip(self._tables(arrays), self._cells, strict=True)
        return np.concatenate([table.reshape(*leading, -1)[..., cells] for table, cells in tables], axis=-1)

    def totals(self, vector: Floats) -> Floats:
        """For each entry, the sum of its row."""
        return np.add.reduceat(vector, self.starts)[self.rows]

    def normalised(self, vector: Floats) -> Floats:
        """`vector` with each row summing to 1."""
        return vector / self.totals(vector)

    def scatter(self, vector: Floats, rest: float | None = None) -> Arrays:
        """The arrays that hold `vector`, and elsewhere the template's entries, or `rest`."""
        tables = [table.copy() if rest is None else np.full(table.shape, rest) for table in self.template]
        ends = np.cumsum([len(cells) for cells in self._cells])
        for table, cells, end in zip(tables, self._cells, ends, strict=True):
            table.flat[cells] = vector[end - len(cells) : end]
        if self.insert == "shared":
            tables[2][1:] = tables[2][0]
        return Arrays(*tables)

    def names(self, alphabet: str) -> list[str]:
        """Such as `"MD[3]"` for a transition of node 3, `"M3[A]"` and `"I3[A]"`, or `"I[A]"` if shared."""
        moves, match, insert = (cells.tolist() for cells in self._cells)
        size, node = len(alphabet), "" if self.insert == "shared" else "{}"
        return (
            [f"{KEYS[cell % 9]}[{cell // 9}]" for cell in moves]
            + [f"M{cell // size + 1}[{alphabet[cell % size]}]" for cell in match]
            + [f"I{node.format(cell // size)}[{alphabet[cell % size]}]" for cell in insert]
        )
