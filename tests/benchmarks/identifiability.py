"""`equivalent` beside Tzeng's algorithm over the rationals, and `identifiability` from small to large."""

import subprocess
import sys
import tempfile
import time
from collections import deque
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from flint import fmpq, fmpq_mat

import hmmlib
from hmmlib import ProfileHMM, equivalent, identifiability
from hmmlib.profiles.alphabets import PROTEIN
from hmmlib.profiles.model import Arrays
from hmmlib.reference import profiles as reference
from tests.benchmarks.harness import best_time, faster, timed, within
from tests.profiles.examples import plain, random_profile
from tests.profiles.pairs import altered, nudged, padded, reordered, tied_pair, with_background

PATIENCE = 6.0


def automaton(a, b):
    """The start, letter and stop matrices of P_a - P_b, in FLINT's rationals."""

    def matrix(values):
        return fmpq_mat([[fmpq(x.numerator, x.denominator) for x in row] for row in values])

    (start_a, step_a, stop_a), (start_b, step_b, stop_b) = (
        reference.transfer_matrices(*plain(p)) for p in (a, b)
    )
    corner = np.zeros((len(start_a), len(start_b)), object)
    steps = [matrix(np.block([[step_a[x], corner], [corner.T, step_b[x]]])) for x in a.alphabet]
    stop = matrix(np.concatenate([stop_a, -stop_b])[:, None])
    return matrix([[*start_a, *start_b]]), steps, stop


def tzeng(start, steps, stop):
    """Tzeng's breadth-first search for a basis of forward vectors. None if `PATIENCE` seconds run out."""
    pending, basis = deque([start]), []
    deadline = time.perf_counter() + PATIENCE
    while pending:
        if time.perf_counter() > deadline:
            return None
        vector = rest = pending.popleft()
        if (vector * stop)[0, 0]:
            return False
        for pivot, row in basis:
            if factor := rest[0, pivot]:
                rest = rest - factor * row
        if (pivot := next((j for j, x in enumerate(rest.entries()) if x), None)) is not None:
            basis.append((pivot, rest / rest[0, pivot]))
            pending += [vector * step for step in steps]
    return True


def equal_pairs(n):
    profile = random_profile(0, n)
    blank = with_background(random_profile(0, n, "no-delete"), range(1, n + 1))
    yield "tied transitions", tied_pair(0, n)
    yield "padding", (profile, padded(profile))
    yield "all gaps reversed", (blank, reordered(blank, range(n, -1, -1)))


def seconds_for(work, expected):
    def checked():
        assert work() == expected

    return best_time(checked, repeats=1, warm=False)


def protein_like(n):
    """fn3's nodes over and over, in floats, as a long HMMER model would come."""
    nodes, match, insert = hmmlib.data.profile("fn3").arrays
    inner = [0, *(1 + np.arange(n - 1) % 85), 86]
    return ProfileHMM.from_arrays(
        Arrays(nodes[inner], match[np.array(inner[1:]) - 1], insert[inner]), PROTEIN
    )


def verdict_cases(n):
    """Each kind of verdict, on a profile of its own so that nothing is cached."""
    real, standard = protein_like(n), random_profile(0, n, alphabet=PROTEIN, shared_insert=False)
    blank = altered(standard, match={100: standard.insert[100]})
    loose = altered(with_background(tied_pair(0, n, PROTEIN)[0], [100]), {n: {"DM": "1/2", "DI": "1/2"}})
    yield "same length", "Theorem C", protein_like(n), "identifiable"
    yield "same length", "a swap", tied_pair(0, n, PROTEIN)[0], "not identifiable"
    yield "same length", "the Jacobian rank", blank, "locally identifiable"
    yield "same length", "a rank drop", loose, "undecided"
    shared = ProfileHMM(real.transitions, real.match, real.insert[0], PROTEIN)
    yield "any length", "Theorem L3", shared, "identifiable"
    yield "any length", "padding", standard, "not identifiable"
    yield "any length", "Theorem L5", protein_like(n), "undecided"
    yield "search scores", "Theorem S", protein_like(n), "not identifiable"


def beside_tzeng(n, kind, pair):
    """Our time is the whole call. The peer's leaves out building its matrices."""
    ours, matrices = best_time(lambda: equivalent(*pair), repeats=3), automaton(*pair)
    started = time.perf_counter()
    answer = tzeng(*matrices)
    theirs = time.perf_counter() - started
    assert equivalent(*pair).equal and answer is not False
    peer = "Tzeng over the rationals" + ", stopped unfinished" * (answer is None)
    row = faster(f"`equivalent` with its certificate, n = {n}, {kind}", ours, peer, theirs, 50)
    if answer is None:
        row = replace(row, result=f"more than {row.result} (a lower bound)")
    return row if n == 50 else replace(row, target="", met=None)


def rows():
    a, b = tied_pair(0, 6)
    for other in (b, nudged(b, 3, "II", "IM", a.transitions[3]["II"] / 2)):
        assert tzeng(*automaton(a, other)) == equivalent(a, other).equal

    for n in (20, 50):
        for kind, pair in islice(equal_pairs(n), 2):
            yield beside_tzeng(n, kind, pair)
    for kind, pair in equal_pairs(200):
        seconds = seconds_for(lambda pair=pair: equivalent(*pair).equal, True)
        yield within(f"`equivalent`, n = 200, {kind}", seconds, "s", 10)
    pair = tied_pair(0, 2000)
    yield timed(
        "`equivalent`, n = 2,000, tied transitions", seconds_for(lambda: equivalent(*pair).equal, True)
    )

    long = protein_like(2600)
    seconds = seconds_for(lambda: identifiability(long).verdict, "identifiable")
    yield within("`identifiability`, 2,600 protein nodes, by Theorem C", seconds, "s", 60)
    identifiability(with_background(random_profile(0, 5), [3]))  # compiles the rank
    for among, kind, profile, verdict in verdict_cases(260):
        seconds = seconds_for(lambda p=profile, among=among: identifiability(p, among).verdict, verdict)
        yield within(f"`identifiability`, 260 protein nodes, {among}: {verdict}, {kind}", seconds, "s", 5)
    with tempfile.TemporaryDirectory() as folder:
        profile = protein_like(260)
        seconds = best_time(lambda: hmmlib.write_hmmer(profile, Path(folder, "a.hmm")), repeats=3)
        yield timed("`write_hmmer` with its calibration, 260 protein nodes", seconds)

    for copies in (1, 10):
        command = [sys.executable, "-c", "from hmmlib.cli import main; main()", "identify"]
        command += [str(hmmlib.data.path("fn3.hmm.gz"))] * copies
        seconds = best_time(
            lambda command=command: subprocess.run(command, check=True, capture_output=True), 1
        )
        yield timed(f"`hmmlib identify`, {copies} x fn3 (86 nodes), from start to exit", seconds)
