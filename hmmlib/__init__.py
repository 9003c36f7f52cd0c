"""Binding-site and profile hidden Markov models: what can be learned, and from how much."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hmmlib.io.fasta import read_fasta as read_fasta
    from hmmlib.io.hmmer import read_hmmer as read_hmmer
    from hmmlib.io.motifs import read_motifs as read_motifs
    from hmmlib.profiles.equivalence import equivalent as equivalent
    from hmmlib.profiles.fit import fit_profile as fit_profile
    from hmmlib.profiles.identifiability import identifiability as identifiability
    from hmmlib.profiles.model import ProfileHMM as ProfileHMM
    from hmmlib.profiles.recovery import recover_profile as recover_profile
    from hmmlib.sequences import Sequences as Sequences
    from hmmlib.sites.background import MarkovBackground as MarkovBackground
    from hmmlib.sites.fit import fit_motif as fit_motif
    from hmmlib.sites.model import SiteModel as SiteModel
    from hmmlib.sites.planning import sequence_needed as sequence_needed

# Each name loads on first use, so that importing the package costs nothing.
_HOMES = {
    "Sequences": "sequences",
    "read_fasta": "io.fasta",
    "read_motifs": "io.motifs",
    "read_hmmer": "io.hmmer",
    "SiteModel": "sites.model",
    "MarkovBackground": "sites.background",
    "fit_motif": "sites.fit",
    "sequence_needed": "sites.planning",
    "ProfileHMM": "profiles.model",
    "equivalent": "profiles.equivalence",
    "identifiability": "profiles.identifiability",
    "recover_profile": "profiles.recovery",
    "fit_profile": "profiles.fit",
}
_SUBPACKAGES = ("data", "formulas", "plots", "reference")
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"hmmlib.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'hmmlib' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"hmmlib.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES]
