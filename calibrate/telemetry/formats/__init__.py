"""Open a file of any supported format. The content tells the format, since names often do not."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Protocol

from calibrate.telemetry.formats.delimited import Delimited
from calibrate.telemetry.formats.json_lines import Json
from calibrate.telemetry.formats.opening import open_bytes
from calibrate.telemetry.formats.parquet import Parquet
from calibrate.telemetry.formats.workbook import Workbook
from calibrate.telemetry.sheet import Batch, Wanted

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Source(Protocol):
    """`title` is the text above the header. `has_points` if 1.234 is a fraction by default."""

    title: str
    has_points: bool

    def batches(self) -> Iterator[Batch]: ...

    def quote(self, lines: Collection[int]) -> dict[int, str]: ...


def open_source(path: Path, wanted: Wanted, sheet: str | None) -> Source:
    with open_bytes(path) as file:
        head = file.read(4096)
    if head.startswith(b"PAR1"):
        return Parquet(path, wanted)
    if head.startswith(WORKBOOK_SIGNATURES):
        return Workbook(path, wanted, sheet)
    if re.search(rb'\A\W*\[\s*[{\]]|^(\xef\xbb\xbf)?\s*\{\s*"', head, re.MULTILINE):
        is_tabular = {".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes}
        if not is_tabular or head.startswith(b"{"):
            return Json(path, wanted)
    return Delimited(path, wanted)
