"""`Formulas`: a module that a notebook writes, and afterwards checks."""

import ast
import inspect
import itertools
import keyword
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np
import sympy as sp

import hmmlib.formulas
from hmmlib.derivation.export import modules
from hmmlib.derivation.export.box import Argument, Box, entries, values_at
from hmmlib.derivation.export.drift import constants_in, drift, miscomputed_point
from hmmlib.derivation.export.poles import find_pole
from hmmlib.derivation.export.printing import array_body, as_floats
from hmmlib.derivation.export.steps import step_body, type_of
from hmmlib.derivation.names import unfolded
from hmmlib.derivation.showing import show_markdown

_RESERVED = ("numpy", "scipy", "Values", "OnSymbols")


class Formulas:
    """The module `<package>.<module>`, whose functions `notebook` derives.

    Parameters
    ----------
    module : str
    notebook : str
        Its name, for the docstrings.
    package : package or path, optional
        An imported package, or its folder. A relative path starts beside the notebook, and the folder is
        made when it is first written. By default, `hmmlib.formulas`.
    write : bool, optional
        Whether each export writes its function. Otherwise it only compares, and fails if the module differs
        from the derivation; `hmmlib verify` always does that. A module outside hmmlib does not import hmmlib.

    Examples
    --------
    >>> import sympy as sp
    >>> from hmmlib.derivation import Formulas
    >>> x = sp.Symbol("x")
    >>> formulas = Formulas("odds", notebook="draft", package="my_results", write=True)
    >>> formulas.export("odds", x / (1 - x), equation="(1)", doc="The odds.", chance=(x, 0, 0.99))
    `my_results.odds.odds(chance)` matches this derivation.
    >>> formulas.load("odds")(0.75)
    3.0
    """

    def __init__(
        self,
        module: str,
        notebook: str,
        package: ModuleType | str | os.PathLike[str] = hmmlib.formulas,
        *,
        write: bool = False,
    ) -> None:
        if not module.isidentifier():
            raise ValueError(f"{module!r} cannot be the name of a module")
        if isinstance(package, ModuleType):
            name, folder = package.__name__, Path(package.__path__[0])
        else:
            folder = Path(os.environ.get(modules.FOLDER_VARIABLE, ""), Path(package).expanduser()).resolve()
            name = folder.name
        self.module = f"{name}.{module}"
        self.notebook = notebook
        self.path = folder.absolute() / f"{module}.py"
        self.write = write

    def export(
        self, name: str, expression: Any, /, *, equation: str, doc: str, **arguments: Argument
    ) -> None:
        """Lambdify `expression`, and fail unless the module's function `name` agrees with it.

        The function takes numbers, arrays that broadcast, and sympy values. If rational, it takes Fractions.

        Parameters
        ----------
        name : str
        expression : sympy expression, matrix, or tuple of these
            A matrix comes back as an array of shape (rows, columns, *the arguments' shape*).
        equation, doc : str
            For the docstring: where the formula comes from, and what it gives.
        **arguments : (symbol, low, high)
            Each keyword names an argument. The function must be finite on that whole box, corners included.

        Raises
        ------
        AssertionError
            If the function is not finite somewhere in the box, or the module differs from the derivation.
        ValueError
            If NumPy and SciPy have no code for the expression.

        Examples
        --------
        >>> import sympy as sp
        >>> from hmmlib.derivation import Formulas
        >>> z, w = sp.symbols("z w")
        >>> formulas = Formulas("binding", notebook="draft", package="my_results", write=True)
        >>> bound = z * w / (1 + z * w)
        >>> formulas.export("bound", bound, equation="(2)", doc="P(bound).", z=(z, 0, 1), weight=(w, 0, 1e6))
        `my_results.binding.bound(z, weight)` matches this derivation.
        """
        if not arguments:
            raise ValueError(f"{name} needs at least one argument")
        box = Box.of(arguments)
        result = _in_arguments(name, expression, {arguments[str(x)][0]: x for x in box.symbols})
        source, fresh = self._array_function(name, result, box, equation, doc)
        constants = constants_in(source) | constants_in(modules.functions_in(self.path).get(name, ""))
        probes = box.probes(constants)
        _require_finite(name, fresh, result, box, probes)
        self._write_if_asked(name, source)

        stored = self._stored(name)
        if list(inspect.signature(stored).parameters) != list(arguments):
            self._differs(name, "it has other arguments")
        if _description(stored) != _description(fresh):
            self._differs(name, "it has another docstring")
        if difference := drift(stored, fresh, result, box, probes):
            self._differs(name, difference)
        self._confirm(name, arguments)

    def export_step(
        self,
        name: str,
        result: Any,
        /,
        *,
        equation: str,
        doc: str,
        last: Iterable[Any] = (),
        **arguments: Any,
    ) -> None:
        """Export one step of a recursion as plain arithmetic, and fail unless the module has that very code.

        The function runs inlined in numba, and on any type with its operations, such as a max-plus number.
        Brackets are kept, and terms and factors come in the order of the arguments.

        Parameters
        ----------
        name, equation, doc : str
            As for `export`.
        result : sympy expression, matrix, or nested tuples of these
            Sums, products and quotients only. A matrix comes back as a flat tuple.
        last : iterable of symbols, optional
            Terms with these are added last. Name what a loop carries, so that the rest need not wait for it.
        **arguments : symbol, sequence of symbols, or dict of symbols
            Each keyword names an argument. A sequence is indexed, and a dict is unpacked into its keys.

        Examples
        --------
        >>> import sympy as sp
        >>> from hmmlib.derivation import Formulas
        >>> a, b = sp.symbols("a b")
        >>> formulas = Formulas("steps", notebook="draft", package="my_results", write=True)
        >>> formulas.export_step("fibonacci", (b, a + b), equation="(1)", doc="One step.", pair=(a, b))
        `my_results.steps.fibonacci(pair)` matches this derivation.
        >>> formulas.load("fibonacci")((3, 5))
        (5, 8)
        """
        statements = step_body(result, arguments, last)
        source = self._function(name, arguments, type_of(result), equation, doc, statements)
        self._write_if_asked(name, source)
        self._stored(name)
        if ast.dump(ast.parse(source)) != ast.dump(ast.parse(modules.functions_in(self.path).get(name, ""))):
            self._differs(name, "its code is another")
        self._confirm(name, arguments)

    def load(self, name: str) -> Callable[..., Any]:
        """The function as the module's file has it now.

        Parameters
        ----------
        name : str

        Returns
        -------
        callable

        Examples
        --------
        >>> import sympy as sp
        >>> from hmmlib.derivation import Formulas
        >>> x = sp.Symbol("x")
        >>> formulas = Formulas("areas", notebook="draft", package="my_results", write=True)
        >>> formulas.export("square", x**2, equation="(3)", doc="A square's area.", side=(x, 0, 10))
        `my_results.areas.square(side)` matches this derivation.
        >>> formulas.load("square")(np.array([1.0, 3.0]))
        array([1., 9.])
        """
        return self._stored(name)

    def _array_function(
        self, name: str, result: Any, box: Box, equation: str, doc: str
    ) -> tuple[str, Callable[..., Any]]:
        returns = f"tuple[{', '.join('Values' for _ in result)}]" if isinstance(result, tuple) else "Values"
        try:
            statements, is_exact = array_body(result, box.symbols)
        except NotImplementedError as gap:
            raise ValueError(f"{name} cannot be exported: {str(gap).splitlines()[0]}") from None
        if not modules.is_in_library(self.path):  # The library's are also compiled, and called in loops.
            statements = [*as_floats(box.symbols, is_exact), *statements]
        source = self._function(name, map(str, box.symbols), returns, equation, doc, statements)
        if not is_exact:
            source = f"@OnSymbols({sp.sstr(result)!r})\n{source}"
        try:
            function = modules.compiled(modules.module_text([source], True), name)
            assert function is not None
            point = miscomputed_point(function, result, box)
            kept = is_exact or miscomputed_point(function, function(*box.symbols), box) is None
        except (NameError, AttributeError, TypeError, ValueError) as failure:
            raise ValueError(
                f"{name} cannot be exported: NumPy and SciPy cannot compute {result}"
            ) from failure
        if point is not None and np.isfinite(values_at(function, point[None])).all():
            raise ValueError(f"{name} cannot be exported: floats give a wrong value at {box.describe(point)}")
        if point is None and not kept:
            raise ValueError(f"{name} cannot be exported: an argument has the name of one of its constants")
        return source, function

    def _function(
        self,
        name: str,
        arguments: Iterable[str],
        returns: str,
        equation: str,
        doc: str,
        statements: list[str],
    ) -> str:
        names = list(arguments)
        for word in (name, *names):
            if not word.isidentifier() or keyword.iskeyword(word) or word in _RESERVED or word[0] == "_":
                raise ValueError(f"{word!r} cannot be the name of an exported function or of its argument")
        signature = ", ".join(f"{argument}: Values" for argument in names)
        summary = textwrap.fill(modules.in_docstring(doc), 100, subsequent_indent="    ")
        origin = modules.in_docstring(f"Notebook {self.notebook}, equation {equation}.")
        body = textwrap.indent("\n".join(statements), "    ")
        return f'def {name}({signature}) -> {returns}:\n    """{summary}\n\n    {origin}\n    """\n{body}'

    def _write_if_asked(self, name: str, source: str) -> None:
        if (self.write or modules.is_due_for_rewrite(self.path)) and not modules.is_protected(self.path):
            modules.write_function(self.path, name, source)

    def _stored(self, name: str) -> Callable[..., Any]:
        is_there = name in modules.functions_in(self.path)
        stored = modules.compiled(self.path.read_text("utf-8"), name) if is_there else None
        if stored is None:
            self._differs(name, "it is missing")
        return stored

    def _differs(self, name: str, how: str) -> NoReturn:
        if modules.is_in_library(self.path):
            remedy = "run `make formulas`"
        elif modules.is_protected(self.path):
            remedy = "run the notebook in Jupyter with `write=True`, since `hmmlib verify` never writes"
        else:
            remedy = "pass `write=True` to Formulas"
        raise AssertionError(
            f"{self.module}.{name} differs from this derivation: {how}. The module is unchanged; "
            f"if the derivation is the right one, {remedy}."
        )

    def _confirm(self, name: str, arguments: Iterable[str]) -> None:
        show_markdown(f"`{self.module}.{name}({', '.join(arguments)})` matches this derivation.")


def _description(function: Callable[..., Any]) -> list[str]:
    """The docstring's words, less the notebook's name: a reader's copy may predate a move to another."""
    return modules.ORIGIN.sub("", str(function.__doc__)).split()


def _in_arguments(name: str, expression: Any, renamed: Mapping[Any, Any]) -> Any:
    """`expression` in symbols that are named after the arguments."""
    if isinstance(expression, tuple | list | sp.Tuple):
        return tuple(_in_arguments(name, part, renamed) for part in expression)
    expression = unfolded(sp.sympify(expression))
    if not isinstance(expression, sp.Expr | sp.MatrixBase):
        raise ValueError(f"{name} cannot be exported: {expression} is not an expression or a matrix")
    numbers = itertools.count()

    def with_fresh_indices(loop: Any) -> Any:
        """So that no argument captures one."""
        term = loop.function
        for index, *limits in loop.limits:
            fresh = sp.Symbol(f"k{next(numbers)}_", integer=True)
            term = loop.func(term.xreplace({index: fresh}), (fresh, *limits))
        return term

    expression = expression.replace(lambda node: isinstance(node, sp.Sum | sp.Product), with_fresh_indices)
    dummies = {symbol: sp.Dummy() for symbol in renamed}
    if unbound := expression.xreplace(dummies).free_symbols - set(dummies.values()):
        raise ValueError(f"{name} has no argument for {sorted(map(str, unbound))}")
    return expression.xreplace(renamed)


def _require_finite(name: str, function: Callable[..., Any], result: Any, box: Box, probes: Any) -> None:
    values = values_at(function, probes)
    faulty = (~np.isfinite(values) | (values.imag != 0)).any(axis=0)
    point = probes[faulty][0] if faulty.any() else find_pole(sp.Tuple(*entries(result)), box, probes)
    if point is not None:
        raise AssertionError(f"{name} is not finite at {box.describe(point)}")
