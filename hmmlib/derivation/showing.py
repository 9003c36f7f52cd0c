"""Equations, tables and sliders as a notebook displays them."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from typing import Any

import sympy as sp
from IPython import get_ipython
from IPython.display import display
from sympy.printing.latex import LatexPrinter

from hmmlib.derivation.names import Named
from hmmlib.derivation.widths import PAGE, width
from hmmlib.display import markdown_table


class _Printer(LatexPrinter):
    def _needs_mul_brackets(self, expr: Any, first: bool = False, last: bool = False) -> bool:
        """Sympy brackets a factor that holds a sum, even one that is hidden behind a name."""
        visible = expr.xreplace({name: sp.Dummy() for name in expr.atoms(Named)})
        return bool(super()._needs_mul_brackets(visible, first, last))

    def _as_ordered_terms(self, expr: Any, order: Any = None) -> list[Any]:
        """1 - x, where sympy would write -x + 1."""
        terms = list(super()._as_ordered_terms(expr, order))
        if terms[0].could_extract_minus_sign():
            terms.sort(key=lambda term: term.could_extract_minus_sign())
        return terms


class _RowsPrinter(_Printer):
    """Breaks each long sum into rows, which leave room for the other side of an equation."""

    ROW = 0.65 * PAGE

    def _print_Add(self, expr: Any, order: Any = None) -> str:
        rows: list[str] = []
        for term in self._as_ordered_terms(expr, order):
            sign, size = ("-", -term) if term.could_extract_minus_sign() else ("+", term)
            text = (
                rf"\left({self._print(size)}\right)" if self._needs_add_brackets(size) else self._print(size)
            )
            if rows and width(f"{rows[-1]} {sign} {text}") <= self.ROW:
                rows[-1] += f" {sign} {text}"
            else:
                rows.append(f"{sign} {text}" if rows or sign == "-" else text)
        return rows[0] if len(rows) == 1 else r"\begin{aligned}&" + r" \\ &".join(rows) + r"\end{aligned}"


def latex(value: Any) -> str:
    """LaTeX for a sympy object, for LaTeX itself, or for a list of them, one a line.

    A statement that is too wide for a page is broken into rows.
    """
    if isinstance(value, sp.And):
        return latex(value.args)
    if isinstance(value, list | tuple):
        return r"\begin{gathered}" + r" \\ ".join(map(latex, value)) + r"\end{gathered}"
    text = value if isinstance(value, str) else str(_Printer().doprint(value))
    if not isinstance(value, sp.Rel) or width(text) <= PAGE:
        return text
    in_rows = str(_RowsPrinter().doprint(value))
    if width(in_rows) <= PAGE or not isinstance(value, sp.Eq):
        return in_rows.replace(r"= \begin{aligned}", r"= \begin{aligned}[t]")  # Level with the first row.
    return latex([_RowsPrinter().doprint(value.lhs), "= " + _RowsPrinter().doprint(value.rhs)])


def publish(bundle: dict[str, str], metadata: dict[str, Any] | None = None) -> None:
    """Display a MIME bundle; outside IPython, print its plain text."""
    if get_ipython() is None:
        print(bundle["text/plain"])
    else:
        display(bundle, raw=True, metadata=metadata)


def show_markdown(text: str) -> None:
    publish({"text/markdown": text, "text/plain": text})


def show(*parts: Any) -> None:
    """Typeset sympy objects and LaTeX strings side by side, as in `show("Z =", Z)`."""
    show_markdown("$$" + r"\; ".join(map(latex, parts)) + "$$")


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], digits: int = 3) -> None:
    """Show Markdown strings, sympy objects and numbers; floats keep `digits` significant digits."""

    def cell(value: Any) -> str:
        if isinstance(value, sp.Basic | sp.MatrixBase):
            return "$" + latex(value).replace("|", r"\vert ") + "$"
        if isinstance(value, float):
            return f"{value + 0.0:.{digits}g}"
        if isinstance(value, Integral) and not isinstance(value, bool):
            return f"{value:,}"
        return str(value)

    show_markdown(markdown_table([*map(cell, header)], ([*map(cell, row)] for row in rows)))


def slider(draw: Callable[[Any], object], label: str, values: Iterable[Any], start: Any = None) -> None:
    """Show the figure that `draw(value)` makes, and redraw it as a slider moves over `values`.

    The first picture is an ordinary output, so a reader with no kernel sees it too.
    """
    import ipywidgets
    import matplotlib.pyplot as plt

    def picture(value: Any) -> Any:
        draw(value)
        figure = plt.gcf()
        plt.close(figure)
        return figure

    options = [(f"{value:.3g}" if isinstance(value, float) else str(value), value) for value in values]
    control = ipywidgets.SelectionSlider(
        options=options,
        value=options[0][1] if start is None else start,
        description=label,
        continuous_update=False,
        style={"description_width": "initial"},
        layout={"width": "32em"},
    )
    shown = display(picture(control.value), display_id=True)
    control.observe(lambda change: shown.update(picture(change["new"])), "value")
    view = control._repr_mimebundle_()
    display({**view, "text/plain": f"In JupyterLab, a slider here sets {label}."}, raw=True)
