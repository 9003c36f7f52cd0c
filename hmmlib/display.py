"""How results show themselves in Jupyter."""

from collections.abc import Mapping
from html import escape
from importlib import import_module
from typing import Any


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


def draw(function: str, *args: Any, **options: Any) -> Any:
    """Call `hmmlib.plots.<module>.<function>`, named as `"module.function"`.

    This is the one late binding from models to plots, so that a result has `.plot()` without
    importing matplotlib.
    """
    module, name = function.split(".")
    return getattr(import_module(f"hmmlib.plots.{module}"), name)(*args, **options)
