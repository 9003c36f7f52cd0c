"""Opening a user's text file."""

import lzma
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO, TypeAlias

from xopen import xopen

FilePath: TypeAlias = str | os.PathLike[str]


@contextmanager
def reading(path: FilePath) -> Iterator[TextIO]:
    """The file as text, compressed or not. A ValueError raised while reading it gains the file's name."""
    with xopen(path, "rt", encoding="utf-8-sig", threads=0) as handle:
        try:
            yield handle
        except UnicodeDecodeError:
            raise ValueError(f"{path}: not UTF-8 text; save it as plain text in UTF-8") from None
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(f"{path}: the file is damaged or cut short ({error})") from None
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
