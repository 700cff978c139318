"""Read the table that a released game ships, for `import`."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import FiniteFloat, TypeAdapter, ValidationError

from calibrate.errors import InputError
from calibrate.export.render import star_columns
from calibrate.games import Level, Lever
from calibrate.plan import LevelPlan
from calibrate.plan.stars import stars_for
from calibrate.project.level_set import name_levels
from calibrate.project.star_settings import MOST_THRESHOLDS
from calibrate.project.table import LARGEST_SALT, Row, StarRule, check_intensity
from calibrate.project.telemetry_settings import DecimalMark
from calibrate.stats.thresholds import plain_number
from calibrate.tabular import Column, Defect, NumberReader, Size, key, plain_label, read_columns

# A 32-bit float prints 1.04 as 1.0399999618.
FLOAT32_DECIMALS = 6
SETTING_KEYS = "level", "verb", "intensity", "salt"
STAR_COLUMNS = star_columns(MOST_THRESHOLDS)
_THRESHOLDS = TypeAdapter(list[FiniteFloat])


class ImportFile:
    """Every row is imported or the whole file is refused: a skipped row would be re-tuned."""

    def __init__(self, path: Path, levels: Sequence[LevelPlan], decimal: DecimalMark | None):
        self._by_label = {str(level.number): level for level in levels}
        levers = {lever.name: lever for level in levels for lever in level.spec.all_levers}
        spellings = {"level": ["level"], "intensity": ["intensity"], "salt": ["salt"]}
        spellings |= {_column_of(one): _spellings_of(one) for one in levers.values()}
        spellings |= {name: _star_spellings(name) for name in ("stars", "par", *STAR_COLUMNS)}
        wanted = {key(spelled) for own in spellings.values() for spelled in own}
        self._table = table = read_columns(path, wanted)
        if not len(table):
            raise InputError(f"{path}: has no rows. Give the columns level, intensity and salt.")
        # Each column is read once, so a lever named `par` is not also taken for the par.
        self._columns: dict[str, Column] = {}
        unread = set(table.columns)
        for name, own in spellings.items():
            if found := next((one for one in map(key, own) if one in unread), None):
                self._columns[name] = table.column(found)
                unread.remove(found)
        sizes: dict[str, Size] = {"intensity": "small", "salt": "whole"}
        sizes |= dict.fromkeys(map(_column_of, levers.values()), "any")
        if any(level.star_rule for level in levels):
            sizes |= dict.fromkeys(("par", *STAR_COLUMNS), "any")
        sized = {
            name: (self._columns[name], sizes[name]) for name in sizes if name in self._columns
        }
        numbers = NumberReader(table, sized.values(), decimal)
        self._numbers = {name: numbers.read(*column) for name, column in sized.items()}

    @property
    def has_salts(self) -> bool:
        return "salt" in self._columns

    @property
    def has_stars(self) -> bool:
        return not self._columns.keys().isdisjoint(("stars", "par", *STAR_COLUMNS))

    def lacking(self, level: Level) -> list[Lever]:
        """The levers that have no column, in a file that has some other setting of the level."""
        lacking = [lever for lever in level.all_levers if _column_of(lever) not in self._columns]
        has_others = "intensity" in self._columns or len(lacking) < len(level.all_levers)
        return lacking if has_others else []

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
            known = name_levels(one.number for one in self._by_label.values())
            raise self._fault(index, "level", f"is not a level of the game, which has {known}")
        lacking = self.lacking(level.spec)
        knobs = {
            lever.name: lever.default if lever in lacking else self._read(index, _column_of(lever))
            for lever in level.spec.all_levers
        }
        states_intensity = not knobs or self._is_filled(index, "intensity")
        row = Row(
            level=level.number,
            verb=level.verb,
            intensity=self._read(index, "intensity", _intensity) if states_intensity else 1,
            salt=self._salt(index) if self.has_salts else 0,
            knobs=knobs or None,
            imported=True,
        )
        return self._with_stars(row, index, level.star_rule) if level.star_rule else row

    def _salt(self, index: int) -> int:
        number = self._read(index, "salt", float)
        if number.is_integer() and 0 <= number <= LARGEST_SALT:
            return int(number)
        advice = (
            " Not every engine can read a wider one. Keep each level's own seed in the game, and "
            "import salt 0: have the game use that seed for salt 0, and mix any other salt into it."
        )
        raise InputError(
            f"{self._table.line(index)}: salt: should be a whole number from 0 to {LARGEST_SALT}, "
            f"not {self._text(index, 'salt'):.60}.{advice * number.is_integer()}"
        )

    def _with_stars(self, row: Row, index: int, rule: StarRule) -> Row:
        stars = self._thresholds(index)
        par = self._read(index, "par") if self._is_filled(index, "par") else None
        if not stars and par is None:
            return row
        is_less = rule.better == "less"
        if stars != sorted(stars, reverse=is_less):
            raise InputError(
                f"{self._table.line(index)}: the star thresholds {stars} should "
                f"{'fall' if is_less else 'rise'}, since {rule.better} `{rule.metric}` is better. "
                f'Reorder them, or write `better = "{"more" if is_less else "less"}"` under '
                "[stars] in calibrate.toml."
            )
        record = stars_for(row, rule).model_copy(update={"imported": True, "game": None})
        return row.model_copy(update={"stars": (*stars,) or None, "par": par, "stars_for": record})

    def _thresholds(self, index: int) -> list[float]:
        filled = [n for n, name in enumerate(STAR_COLUMNS, 1) if self._is_filled(index, name)]
        if filled or not self._is_filled(index, "stars"):
            return [self._read(index, name) for name in STAR_COLUMNS[: max(filled, default=0)]]
        try:
            listed = _THRESHOLDS.validate_json(self._text(index, "stars"), strict=True)
        except ValidationError as error:
            problem = "should be a list such as [1200, 2500], or columns named star_2 and star_3"
            raise self._fault(index, "stars", problem) from error
        return [*map(plain_number, listed)]

    def _is_filled(self, index: int, name: str) -> bool:
        return name in self._columns and bool(self._text(index, name))

    def _read(self, index: int, name: str, check: Callable[[float], float] = plain_number) -> float:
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
    is_taken = key(lever.name) in (*SETTING_KEYS, "stars", "par", *map(key, STAR_COLUMNS))
    return f"knobs.{lever.name}" if is_taken else lever.name


def _spellings_of(lever: Lever) -> list[str]:
    """levels.json and the CSV export may hold a lever under `knobs`."""
    return [f"knobs.{lever.name}", *[lever.name] * (key(lever.name) not in SETTING_KEYS)]


def _star_spellings(name: str) -> list[str]:
    star = name.partition("_")[2]
    return [name, f"stars {star}", f"{star} stars", f"{star} star"] if star else [name]


def _intensity(number: float) -> float:
    return check_intensity(round(number, FLOAT32_DECIMALS))
