import gzip
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmlib import Sequences, read_fasta

CLEAN = ">one first\nACGTNAC\n>empty\n>one\nGGT\n"
RECORDS = Sequences(["ACGTNAC", "", "GGT"], ["one", "empty", "one"])


def saved(folder, content):
    path = folder / "peaks.fa"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace(">empty", "\ufeff>empty").replace("GGT", "GG\xa0T"),
        "\n# from a colleague\n\n" + CLEAN.rstrip(),
        CLEAN.replace("ACGTNAC", "AC G\n\tT\tN\n; a remark\n\nAC "),
        CLEAN.replace("ACGTNAC", "acgUnac").replace(">empty", " > empty"),
    ],
)
def test_files_as_people_save_them_give_the_same_records(tmp_path, content):
    assert read_fasta(saved(tmp_path, content)) == RECORDS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (">a\n>b\n", "every record is empty"),
        (">a\nACGT\n>p\nMKVLAAGIE\n", r"protein.*'L' at position 4 of record 2"),
        ("chr1\t100\t200\tpeak\n", "BED"),
        ("ACGT\n>a\nACGT\n", "header"),
        ("@read\nACGT\n+\nIIII\n", "not FASTA"),
        (">a\n1 ACGT\n", "'1' at position 1"),
        (">a\nACGT>b\nGG\n", "a header must begin a line"),
        (">a\nAC\u00e9T\n", "non-ASCII"),
        (">a\nACGT\n>b\nSequence unavailable\n", "record 2.*BioMart"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut short"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(ValueError, match=f"peaks.fa: .*{cause}"):
        read_fasta(saved(tmp_path, content))


def test_protein_is_read_on_request_and_keeps_its_u(tmp_path):
    assert list(read_fasta(saved(tmp_path, ">p\nmkUl\n"), protein=True)) == ["MKUL"]


def test_a_translation_loses_its_stop(tmp_path):
    assert list(read_fasta(saved(tmp_path, ">p\nMKV*\n>q\nMK\n*\n"), protein=True)) == ["MKV", "MK"]


def test_biomarts_placeholder_is_no_protein(tmp_path):
    with pytest.raises(ValueError, match="BioMart"):
        read_fasta(saved(tmp_path, ">p\nSequence unavailable\n"), protein=True)


def test_a_zip_archive_is_named_as_one(tmp_path):
    with zipfile.ZipFile(tmp_path / "download", "w") as archive:
        archive.writestr("peaks.fa", CLEAN)
    with pytest.raises(ValueError, match="zip archive"):
        read_fasta(tmp_path / "download")


@given(st.lists(st.text("ACGTN", min_size=1), min_size=1), st.integers(1, 9))
def test_wrapping_changes_nothing(tmp_path_factory, records, width):
    wrapped = ("\n".join(text[i : i + width] for i in range(0, len(text), width)) for text in records)
    path = saved(tmp_path_factory.mktemp("wrap"), "".join(f">r\n{text}\n" for text in wrapped))
    assert list(read_fasta(path)) == records
