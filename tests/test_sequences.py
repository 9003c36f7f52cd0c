import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmlib import Sequences


@given(st.lists(st.text("ACGTn")))
def test_it_behaves_as_the_list_it_was_made_from(records):
    seqs = Sequences(records)
    assert list(seqs) == [seqs[i] for i in range(-len(records), 0)] == records
    assert list(seqs[::2]) == records[::2] and seqs[::2].names == seqs.names[::2]
    assert pickle.loads(pickle.dumps(seqs)) == seqs


@given(st.lists(st.sampled_from([0, 1, 5, 30_000, 65_536, 200_000]), max_size=8))
def test_long_and_empty_records_pack_in_order(lengths):
    records = [("ACGTN"[i % 5 :] * length)[:length] for i, length in enumerate(lengths)]
    assert list(Sequences(records)) == records


def test_a_string_is_one_record():
    assert list(Sequences("ACGT")) == ["ACGT"]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(([1],), "must be a string"), ((["é"],), "letter"), ((["A"], []), "0 names")]
)
def test_bad_input_is_refused(arguments, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        Sequences(*arguments)
