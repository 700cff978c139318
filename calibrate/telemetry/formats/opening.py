"""A file's bytes or text, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, TextIO, cast

import pyarrow as pa
from python_calamine import CalamineError

from calibrate.errors import InputError

LONGEST_LINE = 2**20


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unzipped. A library's failure to read them becomes a message."""
    try:
        with path.open("rb") as file:
            is_zipped = file.peek(2).startswith(b"\x1f\x8b")
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_zipped else file
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}: is not UTF-8 text. Save it as UTF-8 (in Excel, as `CSV UTF-8` or xlsx)."
        ) from error
    except (OSError, EOFError, zlib.error, CalamineError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or f"{error}. Export it again"
        raise InputError(f"{path}: cannot be read: {cause}.") from error


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    with open_bytes(path) as file, io.TextIOWrapper(file, encoding="utf-8-sig") as text:
        yield text


def read_lines(path: Path, text: TextIO) -> Iterator[str]:
    """As iterating over `text`, but a file that is all one line is refused before it is read."""

    def block() -> list[str]:
        start, end = text.read(LONGEST_LINE // 16), text.readline(LONGEST_LINE)
        if len(end) == LONGEST_LINE:
            raise InputError(
                f"{path}: has a line of over {LONGEST_LINE:,} characters. Write one row a line."
            )
        return io.StringIO(start + end).readlines()

    return chain.from_iterable(iter(block, []))


def quote_lines(path: Path, lines: Collection[int]) -> dict[int, str]:
    quotes, passed = {}, 0
    with open_text(path) as text:
        for line in sorted(set(lines)):
            quotes[line], passed = next(islice(text, line - passed - 1, None), "").strip(), line
    return quotes
