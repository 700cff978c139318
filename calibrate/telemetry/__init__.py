"""From the files that studios export to one table of tallies.

`Telemetry.tallies` has one row for each level, verb, player, deal and width:

- `level`, `verb` and `player` are objects. A level is an `int` or a `str`, or null in a
  verb's total.
- `intensity`, `salt`, `lever` and `width` are floats, and NaN where they are not known.
- `attempts`, `clears` and each `*_count` are integers. Each `*_sum` is a float, and 0 for none.
- `progress_max` is NaN where `progress_count` is 0.
"""

from calibrate.telemetry.folder import find_files
from calibrate.telemetry.names import KnownLevel, LevelName
from calibrate.telemetry.options import ReadOptions
from calibrate.telemetry.read import read_telemetry
from calibrate.telemetry.result import ReadingReport, Telemetry
from calibrate.telemetry.tally import SUMS

__all__ = [
    "SUMS",
    "KnownLevel",
    "LevelName",
    "ReadOptions",
    "ReadingReport",
    "Telemetry",
    "find_files",
    "read_telemetry",
]
