"""What every format has in common, and a file's bytes or text, gzipped or not."""

import gzip
import io
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from enum import IntEnum
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple, TextIO, TypeAlias, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from python_calamine import CalamineError

from calibrate.errors import InputError
from calibrate.tabular.column import Texts

# Whether the column of this name is worth keeping in memory.
Wanted = Callable[[str], bool]
# A column's name, and its texts if it is wanted.
NamedTexts: TypeAlias = "tuple[str, Texts | None]"

UTF_8 = "utf-8-sig"
CHUNK_ROWS = 50_000
LONGEST_LINE = 2**20


class Defect(IntEnum):
    """Why a line is no row of the table."""

    NONE = 0
    NOT_A_JSON_OBJECT = 1
    MORE_CELLS_THAN_THE_HEADER = 2
    REPEATED_HEADER = 3


class Chunk(NamedTuple):
    """Some rows of a file. `defects` may be one value for all of them."""

    lines: NDArray[np.int64]
    columns: list[NamedTexts]
    defects: NDArray[np.integer] | Defect = Defect.NONE


class FileOptions(NamedTuple):
    """What only the user can say of a file. With no `encoding`, they are offered no choice."""

    sheet: str | None = None
    encoding: str | None = None


class TableFile(ABC):
    """`title` is the text above the header. `has_points` if 1.234 is a fraction by default."""

    title = ""
    has_points = True

    def __init__(self, path: Path, wanted: Wanted, options: FileOptions) -> None:
        self.path, self.wanted, self.options = path, wanted, options

    @abstractmethod
    def chunks(self) -> Iterator[Chunk]: ...

    def quote(self, lines: Collection[int]) -> dict[int, str]:
        """These lines as they are written, for a message."""
        quotes, passed = {}, 0
        with open_text(self.path, self.options) as text:
            for line in sorted(set(lines)):
                quotes[line], passed = next(islice(text, line - passed - 1, None), "").strip(), line
        return quotes


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unzipped. A library's failure to read them becomes a message."""
    try:
        with path.open("rb") as file:
            is_zipped = file.peek(2).startswith(b"\x1f\x8b")
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if is_zipped else file
    except (OSError, EOFError, zlib.error, CalamineError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or f"{error}. Export it again"
        raise InputError(f"{path}: cannot be read: {cause}.") from error


@contextmanager
def open_text(path: Path, options: FileOptions) -> Iterator[TextIO]:
    encoding = options.encoding or UTF_8
    try:
        with (
            open_bytes(path) as file,
            io.TextIOWrapper(file, encoding=encoding) as text,
        ):
            yield text
    except UnicodeError as error:
        choice = ", or name its encoding, as in --encoding cp1252 or --encoding utf-16"
        raise InputError(
            f"{path}: is not {'UTF-8' if encoding == UTF_8 else encoding} text. Save it as UTF-8 "
            f"(in Excel, as `CSV UTF-8` or xlsx){choice if options.encoding else ''}."
        ) from error


def read_lines(path: Path, text: TextIO) -> Iterator[str]:
    """As iterating over `text`, but a file that is all one line is refused before it is read."""
    return chain.from_iterable(map(io.StringIO, read_blocks(path, text)))


def read_blocks(path: Path, text: TextIO) -> Iterator[str]:
    """As `read_lines`, with many whole lines in each piece."""
    while start := text.read(LONGEST_LINE // 4):
        end = text.readline(LONGEST_LINE)
        if len(end) == LONGEST_LINE:
            raise InputError(
                f"{path}: has a line of over {LONGEST_LINE:,} characters. Write one row a line."
            )
        yield start + end
