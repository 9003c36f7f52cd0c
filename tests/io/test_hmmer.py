import gzip
import math
from fractions import Fraction

import numpy as np
import pytest
from pyhmmer.plan7 import HMMFile

import hmmlib
from hmmlib.io.hmmer import DENOMINATOR


def line(*chances):
    return " ".join(f"{-math.log(chance) + 0.0:.5f}" if chance else "*" for chance in chances)


def version_3(name="tiny", alphabet="DNA", stay=0.9):
    even = line(*[0.25] * 4)
    return f"""HMMER3/f [3.4 | Aug 2023]
NAME  {name}
LENG  2
ALPH  {alphabet}
HMM          A        C        G        T
            m->m     m->i     m->d     i->m     i->i     d->m     d->d
          {even}
          {line(0.8, 0.1, 0.1, 0.5, 0.5, 1, 0)}
      1   {line(0.7, 0.1, 0.1, 0.1)} - - - - -
          {even}
          {line(stay, 0.05, 0.05, 0.5, 0.5, 0.6, 0.4)}
      2   {line(0, 0, 0.5, 0.5)} - - - - -
          {even}
          {line(0.9, 0.1, 0, 0.5, 0.5, 1, 0)}
//
"""


VERSION_2 = """HMMER2.0
NAME  old
LENG  2
ALPH  Nucleic
XT      -8455     -4  -1000  -1000  -8455     -4  -8455     -4
NULT      -4  -8455
NULE       0      0      0      0
HMM        A      C      G      T
         m->m   m->i   m->d   i->m   i->i   d->m   d->d   b->m   m->e
        -1000      *  -1000
     1   1000      0  -1000  -1000
     -      0      0      0      0
     -  -1000  -2000  -2000  -1000  -1000  -1000  -1000  -1000      *
     2      0      0      0      0
     -      *      *      *      *
     -      *      *      *      *      *      *      *      *      0
//
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "models.hmm").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return hmmlib.read_hmmer(path)

    return read


def test_the_core_model_is_read(read):
    (model,) = read(version_3())
    assert (model.name, model.length, model.topology) == ("tiny", 2, "plan7")
    assert model.probability("") == pytest.approx(0.1 * 0.4, rel=1e-4)
    assert "DM" not in model.transitions[0] and model.transitions[2]["DM"] == 1
    assert model.exact.match[1] == (0, 0, Fraction(1, 2), Fraction(1, 2))
    assert set(model.exact.insert) == {(Fraction(1, 4),) * 4}


def test_version_2_has_no_first_or_last_insert_state(read):
    (model,) = read(VERSION_2)
    assert model.transitions[0] == {"MM": 0.5, "MD": 0.5} and model.transitions[2] == {"MM": 1, "DM": 1}
    assert model.match[0] == (0.5, 0.25, 0.125, 0.125)


def test_version_2_keeps_its_insert_rows_and_its_null_model(read):
    (model,) = read(VERSION_2.replace("-      0      0      0      0", "- -2000 0 1000 -415"))
    assert model.insert[1] == pytest.approx([1 / 16, 1 / 4, 1 / 2, 3 / 16], abs=1e-4)
    skewed = VERSION_2.replace("NULE       0      0      0      0", "NULE 1000 0 -1000 -1000")
    (model,) = read(skewed.replace("1   1000      0  -1000  -1000", "1 0 0 0 0"))
    assert model.insert[1] == model.match[0] == (0.5, 0.25, 0.125, 0.125)


def test_version_2_set_up_for_local_search_has_the_same_core_model(read):
    local = VERSION_2.replace("-1000  -2000  -2000", "-2000  -3000  -3000").replace(
        "-1000      *\n", "-1000 -1000\n"
    )
    assert read(local) == read(VERSION_2)


def test_every_model_is_kept_and_rna_accepts_t(read):
    dna, rna = read(version_3("=1+1") + "\n" + version_3("=1+1", "RNA"))
    assert (dna.name, rna.name, rna.alphabet) == ("=1+1", "=1+1", "ACGU")
    assert rna.log_probability("at") == rna.log_probability("AU") == dna.log_probability("AT")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "# comment\n\n" + text.rstrip(),
    ],
)
def test_the_way_a_file_is_saved_does_not_matter(read, saved):
    assert read(saved(version_3())) == read(version_3())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (version_3() + version_3("bad", stay=0.89), "model 'bad', node 1, transition row M sums to 0.99"),
        (version_3() + version_3()[:300], "cut short"),
        (version_3().replace("ALPH  DNA\n", ""), "ALPH or LENG"),
        (version_3().replace("LENG  2", "LENG  999999999"), "ALPH or LENG"),
        (version_3().replace("LENG  2", "LENG  3"), "model 1 is damaged"),
        (VERSION_2.replace("LENG  2", "LENG  3"), "model 1 is damaged.*three lines"),
        (VERSION_2.replace("1   1000", "1   x"), "model 1 is damaged"),
        (VERSION_2.replace("NULE", "XXXX"), "no NULE"),
        (b"\xb5\xed\xed\xe8\x00\x00", "binary HMMER 2"),
        (b"\xba\xed\xed\xe8\x00\x00", "binary file is damaged"),
        ("", "no model"),
        (">seq\nACGT\n", "starting with 'HMMER'"),
    ],
    ids=lambda value: str(value[:12]),
)
def test_errors_name_the_file_and_the_cause(read, content, message):
    with pytest.raises(ValueError, match=f"models.hmm: .*{message}"):
        read(content)


@pytest.mark.parametrize("name", ["MADE1", "RF00001", "fn3"])
def test_real_models_keep_their_values_on_one_denominator(name, tmp_path):
    model = hmmlib.data.profile(name)
    with HMMFile(hmmlib.data.path(f"{name}.hmm.gz")) as file, (tmp_path / "db.h3m").open("wb") as pressed:
        hmm = file.read()
        hmm.write(pressed, binary=True)
    np.testing.assert_allclose(model.match, np.asarray(hmm.match_emissions)[1:], atol=1e-5)
    assert len(set(model.insert)) <= len(np.unique(hmm.insert_emissions, axis=0))
    assert all(DENOMINATOR % value.denominator == 0 for row in model.exact.match for value in row)
    assert hmmlib.read_hmmer(tmp_path / "db.h3m") == [model]
    (tmp_path / "db.hmm").write_bytes(gzip.compress((tmp_path / "db.h3m").read_bytes()))
    assert hmmlib.read_hmmer(tmp_path / "db.hmm") == [model]
    (tmp_path / "junk.h3m").write_text("x\n")
    with pytest.raises(ValueError, match="junk.h3m"):
        hmmlib.read_hmmer(tmp_path / "junk.h3m")
