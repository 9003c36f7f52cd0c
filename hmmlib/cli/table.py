"""Aligned columns for a terminal."""

from collections.abc import Sequence


def print_table(rows: Sequence[Sequence[str]], numeric: Sequence[int]) -> None:
    """Print `rows`, with the `numeric` columns flush right. Control characters in users' names become `?`."""
    cells = [["".join(char if char.isprintable() else "?" for char in cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        aligned = (
            cell.rjust(widths[i]) if i in numeric else cell.ljust(widths[i]) for i, cell in enumerate(row)
        )
        print("  ".join(aligned).rstrip())
