"""How results show themselves, in a terminal and in Jupyter. Users' names stay text throughout."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from html import escape
from typing import Any

from hmmlib import drawing


class Summary:
    """A result that shows the title and rows of its `_summary`. As a dataclass it needs `repr=False`."""

    def _summary(self) -> tuple[str, Mapping[str, object]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        title, rows = self._summary()
        return "\n".join(filter(None, [printable(title), text_table([("", *row) for row in rows.items()])]))

    def _repr_html_(self) -> str:
        return summary_html(*self._summary())


def summary_html(title: str, rows: Mapping[str, object]) -> str:
    """A two-column table in which every name and value stays text."""
    cell = '<{0} style="text-align:left">{1}</{0}>'.format
    body = "".join(
        f"<tr>{cell('th', escape(name))}{cell('td', escape(str(value)))}</tr>" for name, value in rows.items()
    )
    # The classes keep MathJax away from dollar signs in users' names.
    return (
        '<table class="tex2jax_ignore mathjax_ignore">'
        f'<caption style="caption-side:top;text-align:left"><b>{escape(title)}</b></caption>{body}</table>'
    )


def printable(value: object) -> str:
    """`str(value)`, with `?` for each character that would steer a terminal."""
    return "".join(char if char.isprintable() else "?" for char in str(value))


def text_table(rows: Iterable[Sequence[object]], numeric: Collection[int] = ()) -> str:
    """Aligned columns for a terminal, with the `numeric` ones flush right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligned = (
        [cell.rjust(widths[i]) if i in numeric else cell.ljust(widths[i]) for i, cell in enumerate(row)]
        for row in cells
    )
    return "\n".join("  ".join(row).rstrip() for row in aligned)


def markdown_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], numeric: Collection[int] = ()
) -> str:
    """A table of cells that are already Markdown, with the `numeric` columns flush right."""
    rule = ["--:" if i in numeric else ":--" for i in range(len(header))]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in [header, rule, *rows])


def draw(result: object, ax: object, **options: Any) -> Any:
    """The figure that `hmmlib.plots.results` has for `result`."""
    return drawing.painter(result, ax, **options)
