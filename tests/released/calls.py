"""Seeded calls of every public function. `python tests/released/calls.py` records their results."""

import json
from pathlib import Path

import numpy as np

import hmmlib
from hmmlib import data
from hmmlib.profiles import closed_forms

RECORD = Path(__file__).with_name("results.json")
CALLS = {}


def recorded(call):
    CALLS[call.__name__] = call
    return call


def summary(values):
    """A few numbers that depend on every entry and on its place."""
    flat = np.asarray(values, float).ravel()
    return [len(flat), float(abs(flat).sum()), float(abs(flat) @ (1.5 + np.cos(np.arange(len(flat)))))]


def site_models():
    background = hmmlib.MarkovBackground.fit(data.peaks("CTCF"), order=2)
    yield hmmlib.SiteModel(data.motif("CTCF").pwm, 0.004, background)
    yield hmmlib.SiteModel([[0.7, 0.1, 0.1, 0.1], [0, 0.5, 0.4, 0.1]] * 2, 0.1, [0.3, 0.2, 0.2, 0.3], False)


def small_profile(length, topology, seed=None):
    rng = np.random.default_rng(length if seed is None else seed)

    def row(size):
        weights = rng.integers(1, 30, size).tolist()
        return [f"{weight}/{sum(weights)}" for weight in weights]

    absent = {"no-delete": {"MD", "ID", "DM", "DI", "DD"}, "plan7": {"ID", "DI"}, "standard": set()}[topology]
    nodes = [{} for _ in range(length + 1)]
    for k, node in enumerate(nodes):
        for source in "MID" if k else "MI":
            keys = [source + to for to in ("MID" if k < length else "MI") if source + to not in absent]
            node.update(zip(keys, row(len(keys)), strict=True))
    return hmmlib.ProfileHMM(nodes, [row(4) for _ in range(length)], row(4))


def small_profiles():
    return [small_profile(n, topology) for n in (1, 3) for topology in ("no-delete", "plan7", "standard")]


@recorded
def readers():
    peaks, motif, profile = data.peaks("crp0"), data.motif("CTCF"), data.profile("fn3")
    return [
        peaks.names,
        summary(peaks.letters),
        motif.name,
        summary(motif.pwm),
        *map(summary, profile.arrays),
    ]


@recorded
def background():
    chain = hmmlib.MarkovBackground.fit(data.peaks("TAp73"), order=3)
    return [summary(chain.contexts), summary(chain.probabilities), list(chain.sample(40, 2, seed=1))]


@recorded
def site_samples():
    return [list(model.sample([60, 3], 2, seed=2)) for model in site_models()]


@recorded
def site_inference():
    seqs = [*data.peaks("CTCF")[:200], "acgNNacguACGTAC", "", "A"]
    return [
        [
            model.log_likelihood(seqs),
            model.log_likelihood_ratio(seqs),
            summary(model.posterior(seqs)),
            summary(model.find_sites(seqs)[["start", "end", "probability"]]),
            "".join(model.find_sites(seqs, 0.9).strand),
            summary(model.information(seqs)),
        ]
        for model in site_models()
    ]


@recorded
def site_expected_information():
    return [
        summary(model.expected_information(how)) for model in site_models() for how in ("exact", "virial")
    ]


@recorded
def fit_motif():
    fit = hmmlib.fit_motif(data.peaks("CTCF"))
    return [
        fit.consensus,
        summary(fit.pwm),
        summary(fit.stderr),
        len(fit.sites),
        float(np.log(fit.p_value + 1e-300)),
    ]


@recorded
def sequence_needed():
    plan = hmmlib.sequence_needed(hmmlib.SiteModel(data.motif("CTCF").pwm, 1e-3), accuracy=0.02)
    return [plan.to_detect, plan.to_estimate]


@recorded
def profile_probabilities():
    patterns = ["", "A", "ACGT", "?A*", "*AC*A*", "AN?"]
    return [[str(profile.probability(pattern)) for pattern in patterns] for profile in small_profiles()]


@recorded
def profile_inference():
    results = []
    for profile in data.profile("fn3"), data.profile("MADE1"), small_profile(3, "standard"):
        words = profile.sample(50, seed=3)
        seqs = [*words, words[0][:2], words[1] * 3]
        results += [words[0], summary(profile.log_probability(seqs)), float(profile.probability(words[0]))]
        results += map(summary, profile.expected_counts(seqs))
    return results


@recorded
def profile_information():
    information = small_profile(3, "plan7").expected_information(samples=4000, seed=4)
    return [summary(information.matrix), information.table().index.tolist()]


@recorded
def fit_profile():
    fit = hmmlib.fit_profile(small_profile(3, "plan7").sample(400, seed=5))
    return [fit.length, fit.log_likelihood]


@recorded
def exact_tools():
    profiles = small_profiles()
    twins = [closed_forms.one_match_twin(small_profile(1, "standard", seed)) for seed in range(8)]
    return [
        [hmmlib.identifiability(profile).verdict for profile in profiles],
        [bool(hmmlib.equivalent(profiles[2], other).equal) for other in profiles],
        [hmmlib.recover_profile(profile.probability) == profile for profile in profiles[3:]],
        [twin and summary(twin.arrays.transitions) for twin in twins],
    ]


if __name__ == "__main__":
    RECORD.write_text(json.dumps({name: call() for name, call in CALLS.items()}, indent=1) + "\n", "utf-8")
