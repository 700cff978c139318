"""From the files that studios export to one ordered table of attempts, and its sums.

`read_telemetry` is the way in, and `Telemetry` describes what it gives.
"""

from calibrate.telemetry.attempts import SUMS, Telemetry, deal_columns
from calibrate.telemetry.folder import find_files
from calibrate.telemetry.names import KnownLevel, LevelName
from calibrate.telemetry.options import ReadOptions
from calibrate.telemetry.read import read_telemetry
from calibrate.telemetry.report import ReadingReport

__all__ = [
    "SUMS",
    "KnownLevel",
    "LevelName",
    "ReadOptions",
    "ReadingReport",
    "Telemetry",
    "deal_columns",
    "find_files",
    "read_telemetry",
]
