"""Which of a file's columns is which."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from calibrate.errors import InputError
from calibrate.project.telemetry_settings import TelemetrySettings
from calibrate.shell import quoted
from calibrate.tabular import (
    Column,
    NumberReader,
    TextTable,
    holds_dates,
    key,
    plain_label,
    spellings,
)
from calibrate.telemetry.vocabulary import (
    CLEARS_OR_OUTCOME,
    COLUMNS,
    FALLBACKS,
    LOST,
    PROGRESSION,
    SIZES,
)

NO_COLUMN = "none"
MOST_NAMES_LISTED = 30
# A column of players is passed over if it names fewer than this share of what another does.
LEAST_SHARE_NAMED = 0.9
_RESULTS = ("outcome", "event", "starts", "clears", "rate")
_NO_RESULTS = ("level", "verb", "player", "time", "seconds", "build", "intensity", "salt")


class ChoiceNeeded(InputError):
    """The file can be read once the user agrees to some more `options` of the command."""

    def __init__(self, message: str, options: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.options = options


class FileColumns:
    """One file's columns by our names, and the warnings and doubt that reading them gives.

    The settings take our names to the user's. A file that lacks one falls back on the usual.
    """

    def __init__(self, table: TextTable, settings: TelemetrySettings) -> None:
        self.table, self.settings = table, settings
        self.warnings: list[str] = []
        self.doubt: str | None = None
        found = {ours: self._choose(ours, theirs) for ours, theirs in settings.columns.items()}
        self._chosen = {ours: theirs for ours, theirs in found.items() if theirs}
        self._usual = dict(COLUMNS)
        self._usual |= self._fallbacks()
        sized = [(one, size) for ours, size in SIZES.items() for one in self.candidates(ours)[:1]]
        self.numbers = NumberReader(table, sized, settings.decimal)

    def _choose(self, ours: str, written: str) -> str | None:
        """The key of a column that the user names, which may have to be made first."""
        table, path = self.table, self.table.file.path.absolute()
        if own := self.key_of(written):
            return own
        constants = {"file": path.name.removesuffix(".gz").rsplit(".", 1)[0]}
        constants["folder"] = path.parent.name
        constants |= {written: written} if ours == "attempts" and written.isdecimal() else {}
        parts = []
        for name in map(str.strip, written.split("+")):
            if own := self.key_of(name):
                parts.append(table.column(own))
            elif name in constants:
                texts = pd.Series([constants[name]], dtype="str")
                parts.append(Column(name, texts, np.zeros(len(table), np.uint8)))
            else:
                return None
        table.columns[key(written)] = _joined(written, parts, plain_label if parts[1:] else str)
        return key(written)

    def _fallbacks(self) -> dict[str, tuple[str, ...]]:
        """The less usual names, for each thing that no column has a usual name for."""
        stated = [*self.candidates("event"), *self.candidates("outcome")]
        settled = {"level"} if self.table.columns.keys() & PROGRESSION else set()
        if any(not _holds_counts(one) for one in stated):
            settled |= {*_RESULTS}
        fits: dict[str, Callable[[Column], bool]] = {
            "time": holds_dates,
            "seconds": lambda column: not column.matches(r"\d{12,}.*").any(),
        }
        return {
            ours: tuple(
                key(one.name) for one in self.candidates(ours, names) if fits.get(ours, bool)(one)
            )
            for ours, names in FALLBACKS.items()
            if not (ours in settled or self.candidates(ours))
        }

    def key_of(self, name: str) -> str | None:
        return next((one for one in spellings(name) if one in self.table.columns), None)

    def is_chosen(self, ours: str) -> bool:
        return ours in self._chosen

    def candidates(self, ours: str, usual: Iterable[str] = ()) -> list[Column]:
        if ours in self._chosen:
            return [self.table.column(self._chosen[ours])]
        if self.settings.columns.get(ours) == NO_COLUMN:
            return []
        names = dict.fromkeys(usual or self._usual.get(ours, (key(ours),)))
        free = (name for name in names if name not in self._chosen.values())
        return [self.table.column(name) for name in free if name in self.table.columns]

    def keys_only_for(self, ours: str) -> set[str]:
        others = {theirs for name, theirs in self._chosen.items() if name != ours}
        return {key(one.name) for one in self.candidates(ours)} - others

    def filled(self, ours: str) -> list[Column]:
        """The candidates that hold anything, the most usual first."""
        return [one for one in self.candidates(ours) if one.filled().any()]

    def optional(self, ours: str) -> Column | None:
        return next(iter(self.filled(ours)), None)

    def sole(self, ours: str) -> Column | None:
        """For a column on which the result turns, so that a choice between two is the user's."""
        found = self.filled(ours) or self.candidates(ours)[:1]
        if len(found) > 1 and key(found[0].name) != ours:
            raise self._ambiguous(ours, *found[:2])
        return found[0] if found else None

    def player(self) -> Column | None:
        """A `user_id` may come only after signing in, where every row has a `device_id`."""
        found = self.filled("player")
        named = [one.filled().sum() for one in found]
        enough = LEAST_SHARE_NAMED * max(named, default=0)
        return next((one for one, rows in zip(found, named, strict=True) if rows >= enough), None)

    def level(self) -> Column | None:
        """Events may give `level`, `plain_label` or both. Columns that never differ are one."""
        found = self.candidates("level")
        if not found:
            return self._progression_level()
        merged = found[0]
        for other in found[1:]:
            names = pd.DataFrame({0: merged.names(plain_label), 1: other.names(plain_label)})
            pairs = names.drop_duplicates().dropna().astype(str)
            if (pairs[0] != pairs[1]).any():
                # Firebase's `level` is the player's own, and comes only with some events.
                if other.filled().sum() > merged.filled().sum():
                    raise self._ambiguous("level", other, merged)
                return self.sole("level")
            merged = merged.filled_from(other)
        return merged

    def clears(self) -> Column | None:
        """The count of clears, if this is a file of totals."""
        if any(map(self.is_chosen, ("outcome", "event", "rate"))):
            return self.sole("clears") if self.is_chosen("clears") else None
        if not any(self.candidates(ours) for ours in ("attempts", "starts", "fails")):
            return None
        has_outcome = {"outcome", "event"} & self.table.columns.keys()
        if counted := self.sole("clears"):
            return None if has_outcome and not self.candidates("attempts") else counted
        either = self.candidates("clears", CLEARS_OR_OUTCOME)
        numeric = (one for one in either if one.matches(r"\d.*").mean() > 0.5)
        # `lost` counts attempts, where `deaths` may count the lives spent within one.
        lost = not has_outcome and self.candidates("fails", LOST)
        return next(numeric, None) if self.sole("attempts") or self.sole("starts") or lost else None

    def has_outcomes(self) -> bool:
        return bool(self.optional("event") or self.candidates("outcome"))

    def rate(self) -> Column | None:
        """The share of attempts that cleared, if nothing else says how they ended."""
        is_needed = self.is_chosen("rate") or not (self.clears() or self.has_outcomes())
        return self.sole("rate") if is_needed else None

    def has_durations_alone(self) -> bool:
        """Only if the user says so, or no other column could be the outcome."""
        if self.settings.columns.get("outcome") == NO_COLUMN:
            return not self.optional("event") and bool(self.optional("seconds"))
        known = {key(one.name) for ours in _NO_RESULTS for one in self.candidates(ours)}
        return self.table.names.keys() <= known and bool(self.optional("seconds"))

    def missing(self, lacking: Mapping[str, str]) -> InputError:
        """`lacking` says in words what each of our names stands for."""
        names = list(self.table.names.values())
        listed = ", ".join(f"{name:.40}" for name in names[:MOST_NAMES_LISTED])
        flags = " ".join(f"--column {ours}=NAME" for ours in lacking)
        return InputError(
            f"{self.table.file.path}: has no column for {', and none for '.join(lacking.values())}."
            f" Its columns are: {listed or 'none'}{', ...' * (len(names) > MOST_NAMES_LISTED)}. "
            f"Say which is which with {flags}, or under [telemetry.columns] in calibrate.toml."
        )

    def _ambiguous(self, ours: str, first: Column, second: Column) -> InputError:
        return ChoiceNeeded(
            f"{self.table.file.path}: `{first.name}` and `{second.name}` could each be the {ours}. "
            f"Choose one, as in --column {quoted(f'{ours}={first.name}')}.",
            ["--column", f"{ours}={first.name}"],
        )

    def _progression_level(self) -> Column | None:
        parts = [self.table.columns[one] for one in PROGRESSION if one in self.table.columns]
        return _joined("progression", parts, str) if parts else None


def _joined(name: str, parts: Sequence[Column], read: Callable[[str], str]) -> Column:
    """A column of paths, such as `World1:Level3`."""
    names = pd.DataFrame({place: part.names(read) for place, part in enumerate(parts)})
    codes = names.groupby(list(names), dropna=False, sort=False).ngroup().to_numpy()
    paths = [":".join(filter(pd.notna, row)) for row in names.drop_duplicates().to_numpy()]
    return Column(name, pd.Series(paths, dtype="str"), codes)


def _holds_counts(column: Column) -> bool:
    return key(column.name) in CLEARS_OR_OUTCOME and column.matches(r"[2-9]|\d\d+").mean() > 0.5
