"""Results of the notebooks, lambdified. `make formulas` writes every module here."""

import functools
import inspect
from typing import Any, TypeAlias

# Numbers, sympy values, or arrays that broadcast together. Rational formulas also keep Fractions exact.
Values: TypeAlias = Any


class OnSymbols:
    """Lets a function of arrays take sympy values too, for which it gives the exact `formula`."""

    def __init__(self, formula: str) -> None:
        self.formula = formula

    def __call__(self, on_arrays: Any) -> Any:
        @functools.wraps(on_arrays)
        def on_either(*values: Values, **named: Values) -> Values:
            if not any(hasattr(value, "free_symbols") for value in (*values, *named.values())):
                return on_arrays(*values, **named)
            import sympy

            given = inspect.signature(on_arrays).bind(*values, **named).arguments
            symbols = {name: sympy.Dummy(name) for name in given}
            exact = sympy.parse_expr(self.formula, dict(symbols))
            whole = sympy.Tuple(exact)
            indices = {index for loop in whole.atoms(sympy.Sum, sympy.Product) for index in loop.variables}
            # The indices of sums are renamed, or a value that has one of them would be captured.
            changes = {index: sympy.Dummy(index.name, integer=True) for index in indices}
            changes |= {symbols[name]: sympy.sympify(value) for name, value in given.items()}
            result = whole.xreplace(changes)[0]
            return tuple(result) if isinstance(exact, tuple) else result

        return on_either
