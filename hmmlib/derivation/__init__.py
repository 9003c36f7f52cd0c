"""What the notebooks stand on: checks, claims, export to the library, and display."""

from hmmlib.derivation.checks import Check, close, same, that
from hmmlib.derivation.claims import claim
from hmmlib.derivation.export import Formulas
from hmmlib.derivation.journal import verified
from hmmlib.derivation.names import named, unfolded
from hmmlib.derivation.showing import show, slider, table

__all__ = [
    "Check",
    "Formulas",
    "claim",
    "close",
    "named",
    "same",
    "show",
    "slider",
    "table",
    "that",
    "unfolded",
    "verified",
]
