"""Results of the notebooks, lambdified. `make formulas` writes every module here."""

from typing import Any, TypeAlias

# Numbers or arrays that broadcast together. Rational formulas also take Fractions and sympy values.
Values: TypeAlias = Any
