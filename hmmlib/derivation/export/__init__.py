"""From a derived expression to a function in a package, and the check that it has not drifted."""

from hmmlib.derivation.export.formulas import Formulas
from hmmlib.derivation.export.modules import FOLDER_VARIABLE, REWRITE_VARIABLE, WRITABLE_VARIABLE

__all__ = ["FOLDER_VARIABLE", "REWRITE_VARIABLE", "WRITABLE_VARIABLE", "Formulas"]
