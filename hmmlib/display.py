"""How results show themselves in Jupyter."""

from collections.abc import Mapping
from html import escape
from typing import Any

from hmmlib import drawing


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


def draw(result: object, ax: object, **options: Any) -> Any:
    """The figure that `hmmlib.plots.results` has for `result`."""
    return drawing.painter(result, ax, **options)
