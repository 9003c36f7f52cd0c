"""Learning a profile from unaligned sequences."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral

import numpy as np
from scipy.special import chdtri

from hmmlib.matrices import in_letter_order
from hmmlib.profiles.alphabets import DNA, checked_alphabet
from hmmlib.profiles.inference.scheduler import Records
from hmmlib.profiles.layout import Floats, InsertRule
from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import TOPOLOGIES, Arrays, Value, checked_emissions, node_keys
from hmmlib.seeds import Seed, generator
from hmmlib.sequences import Sequences, SequencesLike, as_sequences
from hmmlib.tools.profile_fit.baum_welch import Estimate, Trainer
from hmmlib.tools.profile_fit.family import Family, family_of, without_gaps
from hmmlib.tools.profile_fit.kinship import Kinship, kinship
from hmmlib.tools.profile_fit.prior import Prior
from hmmlib.tools.profile_fit.progress import Progress, ProgressLike
from hmmlib.tools.profile_fit.result import ProfileFit
from hmmlib.tools.profile_fit.search import ColumnSearch

MAX_FITTED_LENGTH = 2_000
MAX_RECORD_CELLS = 5_000_000  # letters times nodes
FEWEST_FOR_STANDARD = 200  # records; fewer cannot show edges between insert and delete states
FEWEST_FOR_NO_DELETE = 100  # independent records; fewer cannot show that no member is shorter
_SEARCH_AGAIN = 0.6  # if a record is worth less, relatives may have shaped the columns
_MOST_SEARCHES, _LIKE_LENGTH = 2, 0.1
_AFRESH = 80  # passes; with fewer, new starts would leave none for surgery
_START_CELLS, _SURGERY_CELLS, _FEWEST_SEARCHED = 2e5, 5e7, 150
_SPARE_CELLS, _MOST_CELLS, _CELLS_A_CALL = 2e7, 6e8, 1e5


def _check_request(seqs: Sequences, length: int | None, topology: str | None) -> None:
    if not len(seqs.letters):
        raise ValueError("there are no letters to fit a profile to")
    if length is not None and (isinstance(length, bool) or not isinstance(length, Integral) or length < 1):
        raise ValueError(f"length must be a whole number, 1 or more, not {length!r}")
    if (size := length or int(np.median(seqs.lengths))) > MAX_FITTED_LENGTH:
        raise ValueError(
            f"a profile of about {size:,} match states is past the limit of {MAX_FITTED_LENGTH:,} for a fit"
        )
    if (longest := seqs.lengths.max()) > (limit := MAX_RECORD_CELLS // (size + 1)):
        raise ValueError(
            f"a record has {longest:,} letters, past the limit of {limit:,} for {size:,} match states"
        )
    node_keys(topology or "standard", 0, 0)
    if topology == "no-delete" and (shortest := seqs.lengths.min()) < (length or 1):
        name = seqs.names[seqs.lengths.argmin()]
        raise ValueError(
            f"record {name!r} has {shortest} letters, too few for {length or 1} match states without deletes"
        )


def _check_start(start: ProfileHMM, length: int | None, alphabet: str | None) -> None:
    if not isinstance(start, ProfileHMM):
        hint = "; pass its .model" if isinstance(start, ProfileFit) else ""
        raise TypeError(f"start must be one ProfileHMM, not a {type(start).__name__}{hint}")
    if not start.length:
        raise ValueError("start has no match states to refit")
    if length not in (None, start.length):
        raise ValueError(
            f"a refit keeps the {start.length} match states of start, so length cannot be {length}"
        )
    if alphabet is not None and checked_alphabet(alphabet) != start.alphabet:
        raise ValueError(f"start is over {start.alphabet}, so the alphabet cannot be {alphabet!r}")


def _insert_rule(
    insert: str | Iterable[Value], alphabet: str, background: Floats
) -> tuple[InsertRule, Floats]:
    if not isinstance(insert, str):
        ordered = in_letter_order(insert, alphabet, "the insert row")
        row = np.array(checked_emissions(ordered, alphabet, "the insert row"), float)
        if not row.all():
            raise ValueError("a known insert row must give every letter a positive probability")
        return "known", row / row.sum()
    if insert not in ("shared", "per-node"):
        raise ValueError(f"insert must be 'shared', 'per-node' or a row of probabilities, not {insert!r}")
    return ("shared" if insert == "shared" else "per-node"), background


def _passes(trainer: Trainer, length: int, count: float) -> int:
    """How many passes over `trainer`'s records one stage of a fit to `count` records may take.

    Few records for their length cannot tell close profiles apart, and a long climb only learns their
    accidents. So the effort grows with the records a node, from a tenth of a second up to a few seconds.
    """
    cells = trainer.cells(length) + _CELLS_A_CALL
    return int(min(_SPARE_CELLS / cells + count**2 / (5 * length), _MOST_CELLS / cells))


def _searched(family: Family, trainer: Trainer, lengths: range, rng: np.random.Generator) -> Estimate:
    """The search looks at a few records, and goes on with more."""
    sizes, count = trainer.records.lengths, trainer.count
    # The shortest is always among them, since it bounds the length of a profile without deletes.
    rows = np.append(sizes.argmin(), rng.permutation(np.arange(len(sizes)).repeat(family.draws)))
    length = int(np.clip(np.median(sizes), lengths[0], lengths[-1]))
    few, more = (
        max(int(cells * len(sizes) / trainer.cells(length)), _FEWEST_SEARCHED)
        for cells in (_START_CELLS, _SURGERY_CELLS)
    )

    def search(size: int, length: int) -> ColumnSearch:
        part = trainer
        if size < count:
            chosen, draws = np.unique(rows[:size], return_counts=True)
            records = Records(family.distinct.take(chosen.tolist()), trainer.prior.alphabet)
            part = replace(trainer, records=records, weights=draws.astype(float))
        return ColumnSearch(part, lengths, _passes(part, length, count))

    estimate = search(few, length).start(rng)
    # A profile much shorter than its records affords a longer search than they seemed to.
    if few < min(count, more) or 2 * estimate.length < length:
        return search(more, estimate.length).resume(estimate.counts)
    return estimate


def _weighed(
    family: Family, trainer: Trainer, estimate: Estimate, lengths: range | None, rng: np.random.Generator
) -> tuple[Kinship, Estimate]:
    """The records' kinship, and the columns that it leaves standing. Without `lengths` they are kept.

    A fit to relatives gives the larger clades nodes of their own, and that alignment hides their kinship. So
    the records are weighed again if the search with weights changes the length much.
    """
    kin = kinship(family.distinct, estimate, trainer, rng)
    for _ in range(_MOST_SEARCHES):
        if lengths is None or kin.worth >= _SEARCH_AGAIN:
            break
        weighted, length = replace(trainer, weights=kin.weights), estimate.length
        search = ColumnSearch(weighted, lengths, _passes(weighted, length, weighted.count), kin.worth)
        afresh = search.passes >= _AFRESH
        estimate = search.start(rng, estimate.counts) if afresh else search.resume(estimate.counts)
        # One column cannot show the kinship that has been found.
        if abs(estimate.length - length) <= _LIKE_LENGTH * length or estimate.length < 2:
            break
        kin = kinship(family.distinct, estimate, trainer, rng, related=True)
    return kin, estimate


def _simplest(trainer: Trainer, estimate: Estimate, worth: float, passes: int) -> tuple[Trainer, Estimate]:
    """The smallest topology that a likelihood ratio test at about 1% does not reject."""
    smaller = list(TOPOLOGIES)[: list(TOPOLOGIES).index(trainer.topology)]
    for topology in smaller:
        if topology == "no-delete" and (
            trainer.records.lengths.min() < estimate.length or worth * trainer.count < FEWEST_FOR_NO_DELETE
        ):
            continue
        simpler = replace(trainer, topology=topology)
        rival = simpler.train(estimate.counts, passes)
        dropped = estimate.layout.free - rival.layout.free
        # An absent edge is on the boundary, where half of its chance gains would need a negative probability.
        if 2 * worth * (estimate.log_likelihood - rival.log_likelihood) < chdtri(dropped / 2, 0.01):
            return simpler, rival
    return trainer, estimate


def _first_topology(family: Family, start: ProfileHMM | None) -> str:
    if start is None:
        return "standard" if family.draws.sum() >= FEWEST_FOR_STANDARD else "plan7"
    too_short = start.topology == "no-delete" and family.distinct.lengths.min() < start.length
    return "plan7" if too_short else start.topology


def _counts_under(start: ProfileHMM, trainer: Trainer) -> Arrays:
    """The records' counts under `start`, blurred a little so that it can emit every one of them."""
    edges = trainer.layout(start.length).template
    tables = [(table + 1e-3) * (allowed > 0) for table, allowed in zip(start.arrays, edges, strict=True)]
    blurred = Arrays(*(table / table.sum(-1, keepdims=True).clip(1e-100) for table in tables))
    return trainer.records.expected_counts(blurred, weights=trainer.weights)[1]


def fit_profile(
    seqs: SequencesLike,
    length: int | None = None,
    seed: Seed = 0,
    *,
    start: ProfileHMM | None = None,
    progress: ProgressLike = None,
    topology: str | None = None,
    insert: str | Iterable[Value] = "shared",
    alphabet: str | None = None,
) -> ProfileFit:
    """Learn a profile from whole members of one family, by Baum-Welch and model surgery.

    Parameters
    ----------
    seqs : sequences
        Unaligned, or the rows of an alignment, whose gaps (`-`, `.` and `~`) are dropped. So is a final `*`.
    length : int, optional
        The number of match states. By default it is chosen from the data.
    seed : int, list of int, SeedSequence, Generator or None
        The result depends on it, and not on the number of cores.
    start : ProfileHMM, optional
        A profile to refit. Its nodes, alphabet and topology are kept, and its probabilities are learned anew.
    progress : bool or callable, optional
        By default a long fit shows a line of progress, and erases it at the end. True always shows it and
        False never. A function is called instead, after each pass over the records, with the stage's name.
    topology : {"no-delete", "plan7", "standard"}, optional
        By default the smallest that the data do not reject.
    insert : "shared", "per-node" or array of shape (letters,)
        Learn one row of insert emissions, learn one for each node, or take this row as known.
    alphabet : str, optional
        That of `start`, or else `"ACGT"`. For proteins pass `"ACDEFGHIKLMNPQRSTVWY"`.

    Returns
    -------
    ProfileFit
        The profile, with error bars that allow for relatives and are computed when first asked for.

    References
    ----------
    Notebook 15 derives the prior's formulas and the error bars.

    Examples
    --------
    >>> rows = ["GATTACA-G", "GATTACACG", "GAT-ACA-G", "GACTACA-G", "GATTATA-G", "CATTACA-G"]
    >>> fit = hmmlib.fit_profile(rows)
    >>> "".join("ACGT"[letter] for letter in fit.model.arrays.match.argmax(1))
    'GATTACAG'
    >>> hmmlib.fit_profile(rows[:4], start=fit.model).length
    8
    """
    if start is not None:
        _check_start(start, length, alphabet)
        length, alphabet = start.length, start.alphabet
    alphabet, rng, meter = (
        checked_alphabet(DNA if alphabet is None else alphabet),
        generator(seed),
        Progress(progress),
    )
    seqs = without_gaps(as_sequences(seqs), alphabet)
    _check_request(seqs, length, topology)
    family = family_of(seqs, alphabet)
    records, draws = Records(family.distinct, alphabet), family.draws.astype(float)
    letters = np.bincount(records.codes, draws.repeat(records.lengths), len(alphabet))[: len(alphabet)] + 1
    prior = Prior(alphabet, letters / letters.sum())
    rule, row = _insert_rule(insert, alphabet, prior.background)
    trainer = Trainer(
        records, draws, prior, topology or _first_topology(family, start), rule, row, meter.advance
    )
    longest = min(seqs.lengths.min() if topology == "no-delete" else seqs.lengths.max(), MAX_FITTED_LENGTH)
    lengths = range(length or 1, (length or longest) + 1)

    with meter:
        meter.stage = "Finding the columns"
        if start is None:
            estimate = _searched(family, trainer, lengths, rng)
        else:
            passes = _passes(trainer, start.length, trainer.count)
            estimate = trainer.train(_counts_under(start, trainer), int(np.clip(passes, 8, 40)))

        meter.stage = "Weighing relatives"
        kin, estimate = _weighed(family, trainer, estimate, lengths if start is None else None, rng)

        meter.stage = "Fitting the probabilities"
        trainer, worth = replace(trainer, weights=kin.weights), kin.worth
        passes = _passes(trainer, estimate.length, trainer.count)
        estimate = trainer.train(estimate.counts, int(np.clip(passes // 4, 2, 100)))
        if topology is None and start is None:
            trainer, estimate = _simplest(trainer, estimate, worth, int(np.clip(passes // 4, 3, 200)))
        estimate = trainer.train(estimate.counts, int(np.clip(passes // 2, 3, 2000)), 1e-3)

    remarks = []
    if estimate.last_gain * worth > 0.01 * estimate.layout.free:
        remarks.append("Baum-Welch was still improving when it stopped; pass the model as start to go on.")
    if topology is None and trainer.topology != "standard":
        remarks.append(
            f"Error bars assume the {trainer.topology} topology; topology='standard' allows every edge."
        )
    return ProfileFit(
        ProfileHMM.from_arrays(estimate.arrays, alphabet),
        len(seqs),
        float(estimate.logs[family.which].sum()),
        estimate.values,
        (kin.weights / np.bincount(family.which))[family.which],
        estimate.layout,
        kin,
        tuple(remarks),
        int(rng.integers(2**63)),
        False if callable(progress) else progress,
    )
