import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Align import Alignment, MultipleSeqAlignment
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st
from pyhmmer import easel

from hmmlib import Sequences
from hmmlib.sequences import require_letters

TEXTS, NAMES = ["ACGT", "GGNT"], ["a", "b"]
BIOPYTHON = [SeqRecord(Seq(text), name) for text, name in zip(TEXTS, NAMES, strict=True)]
PYHMMER = [easel.TextSequence(name=name, sequence=text) for text, name in zip(TEXTS, NAMES, strict=True)]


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


def test_a_string_is_one_record():
    assert list(Sequences("ACGT")) == ["ACGT"]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(([1],), "must be a string"), ((["é"],), "letter"), ((["A"], []), "0 names")]
)
def test_bad_input_is_refused(arguments, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        Sequences(*arguments)


@pytest.mark.parametrize(
    "records",
    [
        BIOPYTHON,
        SeqIO.to_dict(BIOPYTHON),
        MultipleSeqAlignment(BIOPYTHON),
        Alignment(BIOPYTHON),
        SeqIO.parse(io.StringIO(">a x\nACGT\n>b\nGGNT\n"), "fasta"),
        PYHMMER,
        easel.TextSequenceBlock(PYHMMER).digitize(easel.Alphabet.dna()),
        easel.TextMSA(sequences=PYHMMER),
        easel.TextMSA(sequences=PYHMMER).digitize(easel.Alphabet.dna()),
        pd.Series(TEXTS, NAMES),
        pd.Series(list(map(Seq, TEXTS)), NAMES),
        Sequences(TEXTS, NAMES),
    ],
    ids=lambda records: type(records).__name__,
)
def test_other_libraries_records_keep_their_names(records):
    assert Sequences(records) == Sequences(TEXTS, NAMES)


@pytest.mark.parametrize(
    "records",
    [
        list(map(Seq, TEXTS)),
        [SeqRecord(Seq(text)) for text in TEXTS],
        [text.encode() for text in TEXTS],
        pd.Series(TEXTS),
        pd.Index(TEXTS),
        np.array(TEXTS),
        np.array(TEXTS, "S"),
        np.array(list(map(list, TEXTS))),
        iter(TEXTS),
    ],
    ids=lambda records: type(records).__name__,
)
def test_records_without_names_are_numbered(records):
    assert Sequences(records) == Sequences(TEXTS, ["seq1", "seq2"])


@pytest.mark.parametrize(
    "one", [Seq("ACGT"), MutableSeq("ACGT"), b"ACGT", np.array("ACGT"), BIOPYTHON[0], PYHMMER[0]], ids=type
)
def test_one_sequence_is_not_taken_for_a_list_of_letters(one):
    assert list(Sequences(one)) == ["ACGT"]


@pytest.mark.parametrize(
    "given",
    ["peaks.fa", "data.txt", "DATA.TXT", "chr.fa.gz", "crp.s", ["a.dat", "b.dat"], Path("acgt"), [Path("a")]]
    + [io.StringIO("ACGT\n"), io.BytesIO(b"ACGT\n"), pd.DataFrame({"A": TEXTS})],
    ids=lambda given: type(given).__name__,
)
def test_files_and_tables_point_to_the_reader(given):
    with pytest.raises((TypeError, ValueError), match="read_fasta"):
        Sequences(given)


def test_a_file_without_an_extension_is_no_sequence_unless_it_spells_bases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "data", "GATA":
        Path(name).touch()
    with pytest.raises(ValueError, match="read_fasta"):
        Sequences("data")
    assert list(Sequences("GATA")) == ["GATA"]


def test_dots_may_be_gaps():
    assert list(Sequences("AC.GT")) == ["AC.GT"] and len(Sequences(["MKV.LW", "MKVaLW"])) == 2


@pytest.mark.parametrize(
    "given",
    [None, 7, np.eye(4), pd.Series(["AC", None]), [("a", "ACGT")], np.array([NAMES, TEXTS])],
    ids=type,
)
def test_what_is_not_a_sequence_is_refused(given):
    with pytest.raises(TypeError, match="sequence"):
        Sequences(given)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("MKVL", "protein.*'L' at position 4 of record 2"),
        ("AC GT", "' ' at position 3"),
        (">a\nACGT", "read_fasta"),
        ("dna/chr", "read_fasta"),
        ("Sequence unavailable", "BioMart"),
    ],
)
def test_letters_in_no_iupac_code_are_named(text, cause):
    require_letters(Sequences("ACGTUacgtuRYSWKMBDHVNXn-."))
    with pytest.raises(ValueError, match=cause):
        require_letters(Sequences(["ACGT", text]))


LETTERS = np.frombuffer(b"ACGT", np.uint8)


@pytest.mark.parametrize(
    ("letters", "offsets"),
    [(LETTERS, bad) for bad in ([0, 9], [0, 3], [1, 4], [-1, 4], [0, 3, 2, 4], [], [0, 1.5, 4], [[0, 4]])]
    + [(bad, [0, 4]) for bad in (LETTERS.astype(int), LETTERS.reshape(4, 1), LETTERS + 128, "ACGT")],
)
def test_packed_arrays_are_checked(letters, offsets):
    with pytest.raises((TypeError, ValueError), match="must"):
        Sequences.from_packed(letters, offsets)


def test_packed_letters_may_be_strided_and_their_offsets_are_copied():
    offsets = np.array([0, 2])
    seqs = Sequences.from_packed(LETTERS[::2], offsets)
    offsets[1] = 99
    assert list(seqs) == ["AG"] and seqs.offsets[1] == 2


def test_a_lone_string_is_not_copied():
    text = "ACGT" * 100
    assert np.shares_memory(Sequences(text).letters, Sequences(text).letters)
