import pickle

import pytest
from Bio.Seq import Seq
from hypothesis import given
from hypothesis import strategies as st

from hmmlib import Sequences


@given(st.lists(st.text("ACGTn")))
def test_it_behaves_as_the_list_it_was_made_from(records):
    seqs = Sequences(records)
    assert list(seqs) == [seqs[i] for i in range(-len(records), 0)] == records
    assert list(seqs[::2]) == records[::2] and seqs[::2].names == seqs.names[::2]
    assert pickle.loads(pickle.dumps(seqs)) == seqs


def test_the_letters_outlive_their_string_and_cannot_change_it():
    letters = Sequences("".join(["ACGT"] * 100_000)).letters[4:]
    overwriting = ["T" * (400_000 + i) for i in range(4)]
    assert letters.tobytes() == b"ACGT" * 99_999 and overwriting
    with pytest.raises(ValueError):
        letters.flags.writeable = True


def test_a_dictionary_gives_names_and_records():
    assert Sequences({"a": "AC", "b": "G"}) == Sequences(["AC", "G"], ["a", "b"])


def test_a_biopython_sequence_is_not_taken_for_a_list_of_letters():
    with pytest.raises(TypeError, match="not a Seq"):
        Sequences(Seq("ACGT"))


def test_a_string_is_one_record():
    assert list(Sequences("ACGT")) == ["ACGT"]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(([1],), "must be a string"), ((["é"],), "letter"), ((["A"], []), "0 names")]
)
def test_bad_input_is_refused(arguments, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        Sequences(*arguments)
