"""Read the table that a released game ships, for `import`."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path

from calibrate.errors import InputError
from calibrate.games import Level, Lever
from calibrate.project.level_set import name_levels
from calibrate.project.table import LARGEST_SALT, Row, check_intensity
from calibrate.project.telemetry_settings import DecimalMark
from calibrate.tabular import Defect, NumberReader, Size, key, plain_label, read_columns

# A 32-bit float prints 1.04 as 1.0399999618.
FLOAT32_DECIMALS = 6


class ShippedTable:
    """Every row is imported or the whole file is refused: a skipped row would be re-tuned."""

    def __init__(self, path: Path, levels: Mapping[int, Level], decimal: DecimalMark | None):
        self._by_label = {str(number): level for number, level in levels.items()}
        sizes: dict[str, Size] = {"intensity": "small", "salt": "whole"}
        sizes |= {_column_of(level.lever): "any" for level in levels.values() if level.lever}
        # levels.json and the CSV export may hold a lever under `knobs`.
        names = {key(prefix + name): name for prefix in ("knobs.", "") for name in sizes}
        self._table = table = read_columns(path, {"level", *names})
        if not len(table):
            raise InputError(f"{path}: has no rows. Give the columns level, intensity and salt.")
        self._columns = {
            name: table.column(spelled)
            for spelled, name in {"level": "level", **names}.items()
            if spelled in table.columns
        }
        sized = {
            name: (self._columns[name], sizes[name]) for name in sizes if name in self._columns
        }
        numbers = NumberReader(table, sized.values(), decimal)
        self._numbers = {name: numbers.read(*column) for name, column in sized.items()}

    @property
    def has_salts(self) -> bool:
        return "salt" in self._columns

    def lacks(self, lever: Lever) -> bool:
        """Whether this is a table of intensities, which says nothing of the lever."""
        return "intensity" in self._columns and _column_of(lever) not in self._columns

    def rows(self) -> dict[int, Row]:
        rows: dict[int, Row] = {}
        for index, defect in enumerate(map(Defect, self._table.defects)):
            if defect == Defect.REPEATED_HEADER:
                continue
            if defect:
                problem = defect.name.lower().replace("_", " ").replace("json", "JSON")
                raise InputError(f"{self._table.line(index)}: {problem}. Fix or delete the line.")
            row = self._row(index)
            if rows.setdefault(row.level, row) != row:
                raise InputError(
                    f"{self._table.line(index)}: level {row.level} is listed again, with another "
                    "setting. Keep the one that ships."
                )
        return rows

    def _row(self, index: int) -> Row:
        level = self._by_label.get(plain_label(self._text(index, "level")))
        if level is None:
            known = name_levels(one.level for one in self._by_label.values())
            raise self._fault(index, "level", f"is not a level of the game, which has {known}")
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

    def _read(self, index: int, name: str, check: Callable[[float], float]) -> float:
        if not self._text(index, name) or math.isnan(number := float(self._numbers[name][index])):
            raise self._fault(index, name, "should be a number")
        try:
            return check(number)
        except ValueError as error:
            raise InputError(f"{self._table.line(index)}: {name}: {error}.") from error

    def _text(self, index: int, name: str) -> str:
        if name not in self._columns:
            found = ", ".join(self._table.names.values())
            raise InputError(
                f"{self._table.file.path}: needs a column named `{name}`, and has {found:.200}. "
                "Add it, or rename one."
            )
        return self._columns[name].text(index)

    def _fault(self, index: int, name: str, problem: str) -> InputError:
        text = self._text(index, name)
        cell = f'"{text:.60}"' if text else "the blank cell"
        return InputError(f"{self._table.line(index)}: {name}: {cell} {problem}.")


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
