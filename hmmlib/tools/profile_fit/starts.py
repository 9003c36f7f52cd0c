"""First profiles, each grown from one record."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hmmlib.profiles.layout import Floats
from hmmlib.profiles.parameters import Arrays, I, M
from hmmlib.tools.profile_fit.baum_welch import Trainer
from hmmlib.tools.profile_fit.surgery import USUAL_USES, Edit, edited, occupied, opened, record_count

# For each pass of a draft, how many records its counts pass for. Nodes change between the rounds.
_ROUNDS = (1, 3, 3, 3), (4, 5, 6), (8, 10, 12), (15, 20, 30)
DRAFT_PASSES = sum(map(len, _ROUNDS))
_BUSY, _EMPTY = 0.45, 0.35  # shares of the records: an insert state becomes nodes, and a node goes


def middling_record(trainer: Trainer, rng: np.random.Generator) -> Floats:
    """One of the records nearest the median length, as a row of probabilities for each letter."""
    records, weighed = trainer.records, np.flatnonzero(trainer.weights)
    distance = abs(records.lengths[weighed] - np.median(records.lengths[weighed]))
    chosen = rng.choice(weighed[np.argsort(distance, kind="stable")[: len(distance) // 4 + 1]])
    letters = records.members[records.record(chosen)]
    return letters / letters.sum(1, keepdims=True)


def _counts_of(match: Floats, trainer: Trainer) -> Arrays:
    nodes = len(match) + 1
    tables = np.tile(USUAL_USES, (nodes, 1, 1)), match, np.tile(trainer.prior.background, (nodes, 1)) / 20
    return Arrays(*(table * trainer.count for table in tables))


def leaning(trainer: Trainer, length: int, rng: np.random.Generator) -> Arrays:
    """Counts of `length` columns that lean towards a part of one record, between flanks of inserts."""
    letters = middling_record(trainer, rng)
    spare = len(letters) - length
    match = np.tile(trainer.prior.background, (length, 1))
    if len(letters):
        spread = np.linspace(0, len(letters) - 1, length).round().astype(int)
        match += letters[rng.binomial(spare, 0.5) + np.arange(length) if spare > 0 else spread] / 2
    counts = _counts_of(match, trainer)
    if (flank := (trainer.records.lengths.mean() - length) / 2) > 1:
        counts.transitions[[0, -1], M, I] = counts.transitions[[0, -1], I, M] = trainer.count
        counts.transitions[[0, -1], I, I] = flank * trainer.count
    return counts


def reshaped(counts: Arrays, lengths: range, background: Floats) -> Arrays:
    """`counts` with nodes where many records insert and none where few match, and a length in `lengths`."""
    inserted, matched = counts.insert.sum(1) / record_count(counts), occupied(counts)
    added = np.where(opened(counts) > _BUSY, inserted.round().clip(1), 0).astype(int)
    removed = matched < _EMPTY
    while (length := len(matched) + added.sum() - removed.sum()) not in lengths:
        if length < lengths.start:
            added[(inserted - added).argmax()] += 1
        elif added.any():
            added[added.argmax()] -= 1
        else:
            removed[np.where(removed, np.inf, matched).argmin()] = True
    edits = [Edit(k, 1) for k in np.arange(len(added)).repeat(added).tolist()]
    return edited(counts, edits + [Edit(k + 1, -1) for k in np.flatnonzero(removed).tolist()], background)


def draft(trainer: Trainer, letters: Floats, lengths: range) -> Arrays:
    """The counts of a profile that starts as one record, and takes the others in by degrees.

    Baum-Welch at full strength would fix the first, poor alignment in place. So the counts first pass for
    only a few records, which keeps the columns near the prior and lets the alignment move.
    """
    background = trainer.prior.background
    if trainer.topology == "no-delete":
        trainer = replace(trainer, topology="plan7")
    counts = _counts_of(letters if len(letters) else background[None], trainer)
    for number, sizes in enumerate(_ROUNDS):
        if number:
            last = number == len(_ROUNDS) - 1
            counts = reshaped(
                counts, lengths if last else range(1, max(lengths.stop, 2 * len(letters))), background
            )
        for size in sizes:
            share = min(size / trainer.count, 1)
            counts = trainer.train(Arrays(*(table * share for table in counts)), 1).counts
    return counts
