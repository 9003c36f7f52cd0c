"""Opening a user's text file."""

import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, TypeAlias

from xopen import xopen

FilePath: TypeAlias = str | os.PathLike[str]


@contextmanager
def reading(path: FilePath) -> Iterator[TextIO]:
    """The file as text, compressed or not. A ValueError raised while reading it gains the file's name."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"expected a file's name or path, not {type(path).__name__}")
    with xopen(path, "rt", encoding="utf-8-sig", threads=0) as handle:
        try:
            yield handle
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"{path}: the file is damaged or cut short ({error})") from None
        except ValueError as error:
            raise ValueError(f"{path}: {_cause(path, error)}") from None


def _cause(path: FilePath, error: ValueError) -> object:
    if Path(path).is_file() and zipfile.is_zipfile(path):
        return "this is a zip archive or a workbook; unpack it, or save it as plain text"
    return (
        "not UTF-8 text; save it as plain text in UTF-8" if isinstance(error, UnicodeDecodeError) else error
    )
