"""Read the table that a live game ships, in any format that telemetry may come in."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path

from calibrate.errors import InputError
from calibrate.games import Level, Lever
from calibrate.project.level_set import name_levels
from calibrate.project.table import LARGEST_SALT, Row, check_intensity
from calibrate.project.telemetry_settings import DecimalMark
from calibrate.telemetry.formats import open_source
from calibrate.telemetry.names import as_level, level_name
from calibrate.telemetry.numbers import Numbers, Size
from calibrate.telemetry.reasons import Reason
from calibrate.telemetry.sheet import Floats, gather, key

# A 32-bit float prints 1.04 as 1.0399999618.
FLOAT32_DECIMALS = 6


class LiveTable:
    """Every row is adopted or the whole file is refused: a skipped row would be re-tuned."""

    def __init__(self, path: Path, levels: Mapping[int, Level], decimal: DecimalMark | None):
        self._levels = levels
        sizes: dict[str, Size] = {"intensity": "small", "salt": "whole"}
        sizes |= {_column_of(level.lever): "any" for level in levels.values() if level.lever}
        # levels.json and the CSV export may hold a lever under `knobs`.
        self._names = {key(prefix + name): name for prefix in ("knobs.", "") for name in sizes}
        source = open_source(path, lambda name: key(name) in {"level", *self._names}, None)
        self._sheet = sheet = gather(path, source.batches())
        if not len(sheet):
            raise InputError(f"{path}: has no rows. Give the columns level, intensity and salt.")
        self._columns = {
            name: sheet.column(spelled)
            for spelled, name in {"level": "level", **self._names}.items()
            if spelled in sheet.columns
        }
        sized = [(self._columns[name], sizes[name]) for name in sizes if name in self._columns]
        numbers = Numbers.of(sheet, sized, decimal, has_points=source.has_points)
        self._numbers: dict[str, Floats] = {
            name: numbers.read(self._columns[name], sizes[name])
            for name in sizes
            if name in self._columns
        }

    @property
    def has_salts(self) -> bool:
        return "salt" in self._columns

    def lacks(self, lever: Lever) -> bool:
        """Whether this is a table of intensities, which says nothing of the lever."""
        return "intensity" in self._columns and _column_of(lever) not in self._columns

    def rows(self) -> dict[int, Row]:
        rows: dict[int, Row] = {}
        for index, reason in enumerate(map(Reason, self._sheet.reasons)):
            if reason == Reason.REPEATED_HEADER:
                continue
            if reason != Reason.USED:
                raise InputError(f"{self._line(index)}: {reason.words}. Mend or delete the line.")
            row = self._row(index)
            if rows.setdefault(row.level, row) != row:
                raise InputError(
                    f"{self._line(index)}: level {row.level} is listed again, with another "
                    "setting. Keep the one that ships."
                )
        return rows

    def _row(self, index: int) -> Row:
        level = self._levels.get(number) if isinstance(number := self._level(index), int) else None
        if level is None:
            problem = f"is not a level of the game, which has {name_levels(self._levels)}"
            raise self._fault(index, "level", problem)
        knobs = None
        if lever := level.lever:
            column = _column_of(lever)
            value = lever.default if self.lacks(lever) else self._read(index, column, _plain)
            knobs = {lever.name: value}
        states_intensity = not lever or (
            "intensity" in self._columns and self._text(index, "intensity")
        )
        return Row(
            level=level.level,
            verb=level.verb,
            intensity=self._read(index, "intensity", _intensity) if states_intensity else 1,
            salt=int(self._read(index, "salt", _salt)) if self.has_salts else 0,
            knobs=knobs,
            imported=True,
        )

    def _level(self, index: int) -> int | str:
        return as_level(level_name(self._text(index, "level")))

    def _read(self, index: int, name: str, check: Callable[[float], float]) -> float:
        if not self._text(index, name) or math.isnan(number := float(self._numbers[name][index])):
            raise self._fault(index, name, "should be a number")
        try:
            return check(number)
        except ValueError as error:
            raise InputError(f"{self._line(index)}: {name}: {error}.") from error

    def _text(self, index: int, name: str) -> str:
        if name not in self._columns:
            found = ", ".join(self._sheet.names.values())
            raise InputError(
                f"{self._sheet.path}: needs a column named `{name}`, and has {found:.200}. "
                "Add it, or rename one."
            )
        return self._columns[name].text(index)

    def _fault(self, index: int, name: str, problem: str) -> InputError:
        return InputError(
            f'{self._line(index)}: {name}: "{self._text(index, name):.60}" {problem}.'
        )

    def _line(self, index: int) -> str:
        return f"{self._sheet.path}: line {self._sheet.lines[index]}"


def _column_of(lever: Lever) -> str:
    is_taken = key(lever.name) in ("level", "verb", "intensity", "salt")
    return f"knobs.{lever.name}" if is_taken else lever.name


def _plain(number: float) -> float:
    return int(number) if number.is_integer() else number


def _intensity(number: float) -> float:
    return check_intensity(round(number, FLOAT32_DECIMALS))


def _salt(number: float) -> float:
    if not (number.is_integer() and 0 <= number <= LARGEST_SALT):
        raise ValueError(f"should be a whole number from 0 to {LARGEST_SALT}, not {number:g}")
    return number
