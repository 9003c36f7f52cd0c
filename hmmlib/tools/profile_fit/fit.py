"""Learning a profile from unaligned sequences, with error bars."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import chdtri

from hmmlib.display import summary_html
from hmmlib.formulas import estimability
from hmmlib.profiles.alphabets import checked_alphabet
from hmmlib.profiles.inference.scheduler import MAX_STORED_CELLS, Records
from hmmlib.profiles.information import MAX_PARAMETERS, ProfileInformation
from hmmlib.profiles.layout import Floats, InsertRule
from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import TOPOLOGIES, Arrays, Value, checked_emissions, node_keys
from hmmlib.sequences import Sequences, SequencesLike, as_sequences
from hmmlib.tools.profile_fit.baum_welch import Estimate, Trainer
from hmmlib.tools.profile_fit.search import Search

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MAX_LENGTH = 2_000
FEWEST_TRIALS, CLEARANCE = 5, 2
_START_CELLS, _SURGERY_CELLS = 2e5, 5e7


@dataclass(frozen=True, repr=False, eq=False)
class ProfileFit:
    """A profile learned from `count` sequences.

    `names`, `estimate` and `stderr` have an entry for each fitted probability. `stderr` is NaN for those
    that the data do not determine, and `notes` says so. `information` is that of the fitted `model`.
    """

    model: ProfileHMM
    count: int
    log_likelihood: float
    names: tuple[str, ...]
    estimate: Floats
    stderr: Floats
    information: ProfileInformation | None
    notes: tuple[str, ...]

    @property
    def length(self) -> int:
        """The number of match states."""
        return self.model.length

    @property
    def undetermined(self) -> list[str]:
        """The parameters that have no error bar."""
        return [name for name, error in zip(self.names, self.stderr, strict=True) if np.isnan(error)]

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """Low and high ends for each parameter, inside [0, 1]; NaN where there is no error bar."""
        if not 0 < level < 1:
            raise ValueError(f"level must be between 0 and 1, not {level}")
        trials = estimability.labelled_variance(self.estimate, 1) / self.stderr**2
        return estimability.score_interval(self.estimate, trials, NormalDist().inv_cdf((1 + level) / 2))

    def table(self, level: float = 0.95) -> pd.DataFrame:
        """A row for each parameter: estimate, standard error and interval."""
        import pandas as pd

        low, high = self.interval(level)
        columns = {"estimate": self.estimate, "stderr": self.stderr, "low": low, "high": high}
        return pd.DataFrame(columns, pd.Index(self.names, name="parameter"))

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the fitted profile's state diagram."""
        return self.model.plot(ax, **options)

    def _summary(self) -> dict[str, object]:
        alphabet, columns = self.model.alphabet, self.model.arrays.match.argmax(1)
        return {
            "sequences": f"{self.count:,}",
            "match states": self.length,
            "topology": self.model.topology,
            "consensus": "".join(alphabet[column] for column in columns),
            "log-likelihood": f"{self.log_likelihood:,.1f}",
        } | ({"notes": " ".join(self.notes)} if self.notes else {})

    def __repr__(self) -> str:
        return "\n".join(["ProfileFit", *(f"  {key}: {value}" for key, value in self._summary().items())])

    def _repr_html_(self) -> str:
        return summary_html("Fitted profile HMM", self._summary())


def _check_request(seqs: Sequences, length: int | None, topology: str | None) -> None:
    if not len(seqs.letters):
        raise ValueError("there are no letters to fit a profile to")
    if length is not None and (not isinstance(length, Integral) or length < 1):
        raise ValueError(f"length must be a whole number, 1 or more, not {length!r}")
    if (size := length or int(np.median(seqs.lengths))) > MAX_LENGTH:
        raise ValueError(
            f"a profile of about {size:,} match states is past the limit of {MAX_LENGTH:,} for a fit"
        )
    if (longest := seqs.lengths.max()) > (limit := MAX_STORED_CELLS // (size + 1)):
        raise ValueError(
            f"a record has {longest:,} letters, past the limit of {limit:,} for {size:,} match states"
        )
    node_keys(topology or "standard", 0, 0)
    if topology == "no-delete" and (shortest := seqs.lengths.min()) < (length or 1):
        name = seqs.names[seqs.lengths.argmin()]
        raise ValueError(
            f"record {name!r} has {shortest} letters, too few for {length or 1} match states without deletes"
        )


def _simplest(trainer: Trainer, estimate: Estimate) -> tuple[Trainer, Estimate]:
    """The smallest topology that a likelihood ratio test at about 1% does not reject."""
    for topology in list(TOPOLOGIES)[:-1]:
        if topology == "no-delete" and trainer.records.lengths.min() < estimate.length:
            continue
        smaller = replace(trainer, topology=topology)
        rival = smaller.train(estimate.counts, 200)
        dropped = estimate.layout.free - rival.layout.free
        # An absent edge is on the boundary, where half of its chance gains would need a negative probability.
        if 2 * (estimate.log_likelihood - rival.log_likelihood) < chdtri(dropped / 2, 0.01):
            return smaller, rival
    return trainer, estimate


def _swappable(estimate: Estimate, trials: Floats) -> Floats:
    """1 for each transition beside a match state that the data cannot tell from an insert state.

    Without deletes, the gaps on the two sides of such a state can trade places (Theorem 2.1). The
    information is local, and does not see that twin.
    """
    layout = estimate.layout
    model, uses = layout.scatter(estimate.values), layout.scatter(trials, 0.0).match
    distance = (uses * (model.match - model.insert[1:]) ** 2 / model.insert[1:]).sum(1)
    background = np.pad(distance < chdtri(model.match.shape[1] - 1, 1e-3), 1)
    marks = Arrays(*map(np.zeros_like, model))
    marks.transitions[background[:-1] | background[1:]] = 1
    return layout.gather(marks)


def _with_errors(model: ProfileHMM, estimate: Estimate, count: int, rng: np.random.Generator) -> ProfileFit:
    layout, values = estimate.layout, estimate.values
    notes = [] if estimate.converged else ["Baum-Welch was still improving slowly when it stopped."]
    information, stderr = None, np.full(len(values), np.nan)
    if layout.free > MAX_PARAMETERS:
        notes.append(
            f"No error bars: {layout.free:,} free parameters are past the limit of {MAX_PARAMETERS:,}."
        )
    else:
        information = model.expected_information(layout.insert, seed=rng)
        # The data are worth `trials` uses of a row with the path in view. A singular model lies about
        # sqrt(retained) away, so the second test asks that the error, 1 / sqrt(trials), be well below that.
        trials = count * information.visits * information.retained
        determined = (trials >= FEWEST_TRIALS) & (trials * information.retained >= CLEARANCE)
        if model.topology == "no-delete":
            determined &= _swappable(estimate, trials) == 0
        stderr[determined] = information.stderr(count)[determined]
        if not determined.all():
            notes.append(
                f"The information is singular, or nearly so at this sample size: {(~determined).sum()} of "
                f"{len(values)} probabilities are not determined, and have no error bar (see `undetermined`)."
            )
    names = tuple(layout.names(model.alphabet))
    return ProfileFit(model, count, estimate.log_likelihood, names, values, stderr, information, tuple(notes))


def fit_profile(
    seqs: SequencesLike,
    length: int | None = None,
    seed: int | None = 0,
    *,
    topology: str | None = None,
    insert: str | Iterable[Value] = "shared",
    alphabet: str = "ACGT",
) -> ProfileFit:
    """Learn a profile from whole, unaligned members of one family, by Baum-Welch and model surgery.

    `length`, the number of match states, and `topology` (`"no-delete"`, `"plan7"` or `"standard"`) are
    chosen from the data unless given. `insert` is `"shared"` or `"per-node"` to learn the insert
    emissions, or their known row. For proteins pass `alphabet="ACDEFGHIKLMNPQRSTVWY"`.
    """
    seqs, alphabet, rng = as_sequences(seqs), checked_alphabet(alphabet), np.random.default_rng(seed)
    _check_request(seqs, length, topology)
    records = Records(seqs, alphabet)
    background = np.bincount(records.codes, minlength=len(alphabet))[: len(alphabet)] + 1.0
    rule: InsertRule = "known"
    if not isinstance(insert, str):
        background = np.array(checked_emissions(insert, alphabet, "the insert row"), float)
        if not background.all():
            raise ValueError("a known insert row must give every letter a positive probability")
    elif insert in ("shared", "per-node"):
        rule = insert  # type: ignore[assignment]
    else:
        raise ValueError(f"insert must be 'shared', 'per-node' or a row of probabilities, not {insert!r}")
    trainer = Trainer(records, topology or "standard", rule, background / background.sum())

    # The search looks at a few records, surgery at more, and the last climb at all of them.
    # The shortest is always among them, since it bounds the length of a profile without deletes.
    order = np.argsort(np.where(np.arange(len(seqs)) == seqs.lengths.argmin(), -1, rng.random(len(seqs))))
    cells = (seqs.lengths.mean() + 1) * ((length or np.median(seqs.lengths)) + 1)
    few, more = (order[: max(int(budget / cells), 150)] for budget in (_START_CELLS, _SURGERY_CELLS))

    def search(chosen: Iterable[int]) -> Search:
        return Search(replace(trainer, records=Records(seqs.take(chosen), alphabet)), length)

    estimate = search(few).start(rng)
    if len(more) > len(few):
        estimate = search(more).resume(estimate)
    if topology is None:
        trainer, estimate = _simplest(trainer, trainer.train(estimate.counts, 100))
    estimate = trainer.train(estimate.counts, 2000, 1e-3)
    model = ProfileHMM.from_arrays(estimate.layout.scatter(estimate.values), alphabet)
    fit = _with_errors(model, estimate, len(seqs), rng)
    if topology is None and trainer.topology != "standard":
        caveat = f"Error bars assume the {trainer.topology} topology; topology='standard' allows every edge."
        return replace(fit, notes=(*fit.notes, caveat))
    return fit
