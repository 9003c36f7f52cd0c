"""The text and the names of whatever users hold their sequences in, and a refusal of anything else.

Other libraries' objects are known by their attributes, so that none of those libraries is imported.
"""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

_READ_IT = "read it first with hmmlib.read_fasta(path)"
_FILE_NAME = re.compile(r".*[^.]\.([A-Za-z][A-Za-z0-9]{0,9})")
_SEQUENCE_FILE = re.compile(
    r".*[^.]\.(f[a-z]?a|fas|fast[aq]?|fq|seq|txt|dat|[dr]na|pep|aln|sto|gbk?|bed|[ct]sv|tab|[gx]z|bz2|zip)"
)
_LONGEST_PATH = 4096


def texts_and_names(given: Any) -> tuple[list[str], list[str] | None]:
    """Each record's letters, and the records' names if they have any."""
    if isinstance(given, str):
        if _is_file_name(given):
            raise ValueError(f"{given!r} looks like a file's name, not a sequence; {_READ_IT}")
        return [given], None
    _refuse_files_and_tables(given)
    names = _labels(given)
    if isinstance(given, Mapping):
        records = list(given.values())
    elif hasattr(given, "textize") and hasattr(given, "sequences"):  # pyhmmer's digital alignment
        return texts_and_names(given.textize())
    elif hasattr(given, "coordinates") and hasattr(given, "sequences"):  # Biopython's `Alignment`
        return list(given), texts_and_names(given.sequences)[1]
    elif hasattr(given, "alignment") and hasattr(given, "names"):
        records, names = list(given.alignment), list(given.names)
    elif isinstance(given, np.ndarray):
        records = _array_records(given)
    elif _is_one_record(given) or not isinstance(given, Iterable):
        records = [given]
    else:
        records = list(given)

    if set(map(type, records)) <= {str}:
        if records and all(len(text) <= _LONGEST_PATH and _SEQUENCE_FILE.fullmatch(text) for text in records):
            raise ValueError(f"{records[0]!r} looks like a file's name, not a sequence; {_READ_IT}")
        return records, names
    texts = [_text(record, number) for number, record in enumerate(records, 1)]
    if names is None and any(own := list(map(_name, records))):
        names = [name or f"seq{number}" for number, name in enumerate(own, 1)]
    return texts, names


def _is_file_name(text: str) -> bool:
    """Dots are also gaps, and `data.txt` is all IUPAC letters. Bases alone are never taken for a name."""
    if len(text) > _LONGEST_PATH or not text.strip("ACGTUNacgtun-."):
        return False
    dotted = _FILE_NAME.fullmatch(text)
    return bool(dotted and dotted[1].strip("ACGTUNacgtun")) or os.path.isfile(text)  # noqa: PTH113


def _refuse_files_and_tables(given: Any) -> None:
    if isinstance(given, os.PathLike):
        raise TypeError(f"{os.fspath(given)!r} is a file's name, not a sequence; {_READ_IT}")
    if hasattr(given, "readline"):
        raise TypeError(f"an open file is not a list of sequences; {_READ_IT}")
    if hasattr(given, "columns"):
        raise TypeError(
            "a table is not a list of sequences; pass its column of sequences, as in table['sequence'],"
            " or read a FASTA file with hmmlib.read_fasta(path)"
        )


def _labels(given: Any) -> list[str] | None:
    """A dictionary's keys or a Series' index. The default index, 0, 1, 2, ..., names nothing."""
    if isinstance(given, Mapping):
        return list(map(str, given))
    if hasattr(given, "iloc") and (index := given.index.tolist()) != list(range(len(given))):
        return list(map(str, index))
    return None


def _array_records(array: Any) -> list[Any]:
    if array.dtype.kind not in "USOT" and array.size:
        raise TypeError(f"sequences are letters, not an array of {array.dtype}")
    if array.ndim < 2:
        return list(np.atleast_1d(array).tolist())
    rows = array.astype(object).tolist()
    if array.ndim == 2 and all(len(_text(cell, 1)) <= 1 for row in rows for cell in row):
        return ["".join(_text(cell, 1) for cell in row) for row in rows]
    raise TypeError(f"an array of shape {array.shape} is not a list of sequences; pass one column of it")


def _is_one_record(given: Any) -> bool:
    """Iterating over one of these would make each letter a record."""
    return not hasattr(given, "iloc") and any(hasattr(given, name) for name in ("upper", "seq", "sequence"))


def _text(record: Any, number: int) -> str:
    if isinstance(record, str):
        return str(record)
    if isinstance(record, bytes | bytearray):
        return record.decode("latin-1")
    _refuse_files_and_tables(record)
    if hasattr(record, "textize"):
        record = record.textize()
    for name in "seq", "sequence":
        if hasattr(record, name):
            return _text(getattr(record, name), number)
    if hasattr(record, "upper"):
        return str(record)
    raise TypeError(
        f"a sequence must be a string or a Biopython or pyhmmer sequence, but record {number}"
        f" is {record!r:.40} ({type(record).__name__})"
    )


def _name(record: Any) -> str | None:
    # pyfastx numbers its records in `id`, and Biopython fills in "<unknown id>".
    names = getattr(record, "id", None), getattr(record, "name", None)
    return next((name for name in names if isinstance(name, str) and not name.startswith("<unknown")), None)
