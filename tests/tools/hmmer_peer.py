"""HMMER's own answers, through pyhmmer."""

import numpy as np
from pyhmmer.easel import DigitalSequenceBlock, TextSequence
from pyhmmer.plan7 import HMMFile, Pipeline

import hmmlib

REAL_MODELS = ["MADE1", "RF00001", "fn3"]


def written(profile, folder):
    hmmlib.write_hmmer(profile, folder / "model.hmm")
    with HMMFile(folder / "model.hmm") as file:
        return file.read()


def hits(hmm, words, **options):
    """The hit that each word has, by the word's index."""
    records = [
        TextSequence(name=str(i), sequence=word).digitize(hmm.alphabet) for i, word in enumerate(words)
    ]
    found = Pipeline(hmm.alphabet, **options).search_hmm(hmm, DigitalSequenceBlock(hmm.alphabet, records))
    return {int(hit.name): hit for hit in found}


def unfiltered_hits(hmm, words):
    """A hit's `pre_score` is its Forward score, unless the higher `sum_score` of its domains replaced it."""
    hmm.renormalize()  # as `read_hmmer` does: a file's rows sum to 1 only to five decimals
    return hits(hmm, words, F1=1, F2=1, F3=1, bias_filter=False, null2=False, T=-1e6, domT=-1e6)


def forward_bits(hmm, words):
    """The Forward scores that HMMER reports."""
    found = unfiltered_hits(hmm, words)
    return {index: hit.pre_score for index, hit in found.items() if hit.pre_score != hit.sum_score}


def targets(profile, count, longest=60):
    """Fragments of the profile's words between random flanks, every third one twice."""
    rng, letters = np.random.default_rng(0), list(profile.alphabet)
    for index, word in enumerate(profile.sample(count, seed=0)):
        start = rng.integers(max(1, len(word) - longest))
        before, after = ("".join(rng.choice(letters, rng.integers(1, 20))) for _ in range(2))
        hit = before + word[start : start + longest]
        yield hit + (after if index % 3 else hit)
