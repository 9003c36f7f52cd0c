import gzip
import os
import shutil
import subprocess
import threading
from collections import Counter

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from pyhmmer.easel import Randomness
from pyhmmer.plan7 import Background
from scipy.stats import chisquare

import hmmlib
from hmmlib import ProfileHMM, read_hmmer, write_hmmer
from hmmlib.reference.profiles import words as all_words
from hmmlib.tools.hmmer_search.calibration import longest_hit
from tests.profiles.examples import family, plain, random_profile
from tests.tools.hmmer_peer import REAL_MODELS, hits, targets, written

needs_hmmer = pytest.mark.skipif(not shutil.which("hmmsearch"), reason="HMMER's programs are not on PATH")


def run(*command):
    return subprocess.run([*map(str, command)], check=True, capture_output=True, text=True).stdout


def named(name):
    return ProfileHMM(*plain(family(0, 4)), name=name)


def statistics(text):
    return np.array([line.split()[-2:] for line in text.splitlines() if line.startswith("STATS")], float)


@settings(max_examples=25)
@given(
    st.integers(0, 10**6), st.integers(1, 6), st.sampled_from(["plan7", "no-delete"]), st.permutations("ACGU")
)
def test_a_profile_comes_back(tmp_path_factory, seed, length, topology, letters):
    profile, path = family(seed, length, topology, "".join(letters)), tmp_path_factory.mktemp("x") / "a.hmm"
    write_hmmer(profile, path)
    (found,) = read_hmmer(path)
    assert (found.topology, found.alphabet) == (topology, "ACGU")
    for word in profile.sample(5, seed=0):
        assert found.probability(word) == pytest.approx(profile.probability(word), rel=1e-3)


def test_states_that_no_path_visits_and_zero_emissions(tmp_path):
    nodes = [{"MM": 1}, {"MD": 1}, {"DM": 1}, {"MM": 1}]
    profile = ProfileHMM(nodes, [[1, 0, 0, 0], [0, 1, 0, 0], ["1/2", 0, "1/2", 0]])
    written(profile, tmp_path).validate()
    assert hmmlib.equivalent(*read_hmmer(tmp_path / "model.hmm"), profile)


@pytest.mark.parametrize("name", REAL_MODELS)
def test_the_statistics_are_hmmbuilds(name, tmp_path):
    hmm = written(hmmlib.data.profile(name), tmp_path)
    original = gzip.decompress(hmmlib.data.path(f"{name}.hmm.gz").read_bytes()).decode()
    text = (tmp_path / "model.hmm").read_text()
    # Both are estimates from random words.
    assert (abs(statistics(text) - statistics(original)) < [0.6, 1e-4]).all() and len(statistics(text)) == 3
    longest = [[line for line in each.splitlines() if line.startswith("MAXL")] for each in (text, original)]
    assert longest[0] == longest[1] and bool(longest[0]) == hmm.alphabet.is_nucleotide()


@pytest.mark.parametrize(
    "profile", [family(0, 60, conserved=0.85), family(0, 30, alphabet="ACDEFGHIKLMNPQRSTVWY")]
)
def test_a_default_search_finds_the_family_and_its_p_values_are_right(profile, tmp_path):
    hmm = written(profile, tmp_path)
    assert sum(hit.evalue < 0.01 for hit in hits(hmm, targets(profile, 40)).values()) >= 30
    chances = np.array(Background(hmm.alphabet).residue_frequencies, float)
    letters = np.random.default_rng(1).choice(list(profile.alphabet), (4_000, 100), p=chances / chances.sum())
    found = hits(hmm, map("".join, letters), F1=1, F2=1, F3=0.02, bias_filter=False, null2=False, E=1e6)
    assert 20 <= sum(hit.pvalue < 0.01 for hit in found.values()) <= 60  # 40 are expected


def assert_follow(words, profile):
    counts, short = Counter(words), list(all_words(3))
    expected = np.array([float(profile.probability(word)) for word in short]) * len(words)
    seen = np.array([counts[word] for word in short])
    common = expected >= 5
    rest = len(words) - expected[common].sum(), len(words) - seen[common].sum()
    assert common.sum() > 20
    assert chisquare([*seen[common], rest[1]], [*expected[common], rest[0]]).pvalue > 1e-3


def test_hmmers_sampler_follows_probability(tmp_path):
    profile = random_profile(3, 2, "plan7", shared_insert=False)
    hmm, randomness = written(profile, tmp_path), Randomness(1)
    words = [hmm.emit_sequence(randomness).textize().sequence for _ in range(20_000)]
    assert_follow(words, profile)
    with pytest.raises(AssertionError):
        assert_follow(words, ProfileHMM(profile.transitions, profile.match, profile.insert[::-1]))


@needs_hmmer
def test_words_from_hmmemit_follow_probability(tmp_path):
    profile = random_profile(3, 2, "plan7", shared_insert=False)
    write_hmmer(profile, tmp_path / "a.hmm")
    records = run("hmmemit", "-N", 20_000, "--seed", 1, tmp_path / "a.hmm").split(">")[1:]
    assert_follow(["".join(record.split("\n")[1:]) for record in records], profile)


@needs_hmmer
@pytest.mark.parametrize("name", REAL_MODELS)
def test_hmmers_programs_take_a_model_and_its_twin(name, tmp_path):
    profile, fasta, models = hmmlib.data.profile(name), tmp_path / "a.fa", tmp_path / "a.hmm"
    fasta.write_text("".join(f">{i}\n{word}\n" for i, word in enumerate(targets(profile, 20, longest=200))))
    write_hmmer([profile, *hmmlib.identifiability(profile, among="search scores").twins], models)
    run("hmmsearch", "--tblout", tmp_path / "table", models, fasta)
    rows = [line.split() for line in (tmp_path / "table").read_text().splitlines() if line[0] != "#"]
    first, second = (
        [(row[0], *row[4:6]) for row in rows if row[2] == query]
        for query in (profile.name, f"{profile.name}-2")
    )
    assert first == second and len(first) >= 10
    run("hmmpress", models)
    assert f"{profile.name}-2" in run("hmmscan" if name == "fn3" else "nhmmscan", models, fasta)
    with pytest.raises(FileExistsError, match="h3m"):
        write_hmmer(profile, models)


def test_names_are_made_distinct(tmp_path):
    write_hmmer(map(named, ["a", "a", "a-2", None, None, "HMM"]), tmp_path / "a.hmm.gz")
    assert gzip.decompress((tmp_path / "a.hmm.gz").read_bytes()).startswith(b"HMMER3")
    names = [each.name for each in read_hmmer(tmp_path / "a.hmm.gz")]
    assert names == ["a", "a-3", "a-2", "profile", "profile-2", "HMM"]


x = sp.Symbol("x")


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (random_profile(0, 3), "no transition ID"),
        (family(0, 3, alphabet="AT"), "letters AT"),
        (family(0, 3, alphabet="ACGU"), "one alphabet"),
        (named("two words"), "one word"),
        (named("a\nLENG 5"), "one word"),
        (named("#1"), "comment"),
        (ProfileHMM([{"MM": 1}], []), "has none"),
        (ProfileHMM([{"MM": 1}] * 2, [["1/4"] * 4]), "only HMMER's background"),
        (ProfileHMM([{"MM": 1}] * 2, [[x, 1 - x, 0, 0]]), "symbols"),
    ],
)
def test_a_refusal_leaves_the_old_file(bad, words, tmp_path):
    (path := tmp_path / "a.hmm").write_text("old")
    with pytest.raises(ValueError, match=words):
        write_hmmer([family(0, 3), bad], path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_an_interruption_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (path := tmp_path / "a.hmm").write_text("old")
    monkeypatch.setattr("shutil.copymode", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_hmmer(family(0, 3), path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_links_modes_and_pipes_stay_what_they_are(tmp_path):
    real, link, pipe, received = tmp_path / "real", tmp_path / "link", tmp_path / "pipe", []
    real.touch(0o600)
    link.symlink_to(real)
    write_hmmer(family(0, 3), link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    write_hmmer(family(0, 3), pipe)
    reader.join(10)
    assert received == [real.read_bytes()] and pipe.is_fifo()


def test_bad_arguments(tmp_path):
    with pytest.raises(ValueError, match="no profile"):
        write_hmmer([], tmp_path / "a.hmm")
    with pytest.raises(TypeError, match="not a str first"):
        write_hmmer("a.hmm", family(0, 3))
    with pytest.raises(ValueError, match="cannot read .xz"):
        write_hmmer(family(0, 3), tmp_path / "a.hmm.xz")
    for path in (tmp_path, tmp_path / "missing" / "a.hmm"):
        with pytest.raises(OSError, match="existing folder"):
            write_hmmer(family(0, 3), path)


def test_hits_of_unbounded_length_stop_at_twenty_times_the_model():
    endless = {"MI": 1, "IM": 1e-9, "II": 1 - 1e-9}
    assert longest_hit(ProfileHMM([endless] * 5, family(0, 4).match)) == 80


def test_a_fitted_profile_finds_new_members(tmp_path):
    truth = family(0, 40, conserved=0.95, gaps=0.02)
    fit = hmmlib.fit_profile(truth.sample(40, seed=1), start=truth)
    assert (
        sum(hit.evalue < 0.01 for hit in hits(written(fit.model, tmp_path), targets(truth, 20)).values())
        >= 17
    )
