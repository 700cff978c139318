"""Which of a file's columns is which."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from calibrate.errors import InputError
from calibrate.project.telemetry_settings import TelemetrySettings
from calibrate.tabular import Column, NumberReader, TextTable, key, plain_label, spellings
from calibrate.telemetry.vocabulary import CLEARS_OR_OUTCOME, COLUMNS, LOST, PROGRESSION, SIZES

NO_COLUMN = "none"
MOST_NAMES_LISTED = 30
_PROGRESSION_EVENT = r"(?is)(start|fail|complete):.+"


class FileColumns:
    """One file's columns by our names, and the warnings that reading them gives.

    The settings take our names to the user's. A file that lacks one falls back on the usual.
    """

    def __init__(self, table: TextTable, settings: TelemetrySettings) -> None:
        _split_progression(table)
        self.table, self.settings = table, settings
        self.warnings: list[str] = []
        found = {ours: self.key_of(theirs) for ours, theirs in settings.columns.items()}
        self._chosen = {ours: theirs for ours, theirs in found.items() if theirs}
        sized = [(one, size) for ours, size in SIZES.items() for one in self.candidates(ours)[:1]]
        self.numbers = NumberReader(table, sized, settings.decimal)

    def key_of(self, name: str) -> str | None:
        return next((one for one in spellings(name) if one in self.table.columns), None)

    def is_chosen(self, ours: str) -> bool:
        return ours in self._chosen

    def candidates(self, ours: str, usual: Iterable[str] = ()) -> list[Column]:
        if ours in self._chosen:
            return [self.table.column(self._chosen[ours])]
        if self.settings.columns.get(ours) == NO_COLUMN:
            return []
        names = dict.fromkeys(usual or COLUMNS.get(ours, (key(ours),)))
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
        if self.is_chosen("outcome") or self.is_chosen("event"):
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

    def missing(self, ours: str, what: str) -> InputError:
        names = list(self.table.names.values())
        listed = ", ".join(f"{name:.40}" for name in names[:MOST_NAMES_LISTED])
        return InputError(
            f"{self.table.file.path}: has no column for {what}. Its columns are: {listed or 'none'}"
            f"{', ...' * (len(names) > MOST_NAMES_LISTED)}. Name it with --column {ours}=NAME, "
            "or under [telemetry.columns] in calibrate.toml."
        )

    def _ambiguous(self, ours: str, first: Column, second: Column) -> InputError:
        return InputError(
            f"{self.table.file.path}: `{first.name}` and `{second.name}` could each be the {ours}. "
            f"Choose one, as in --column '{ours}={first.name}'."
        )

    def _progression_level(self) -> Column | None:
        parts = [self.table.columns[one] for one in PROGRESSION if one in self.table.columns]
        if not parts:
            return None
        names = pd.DataFrame({place: part.names(str) for place, part in enumerate(parts)})
        codes = names.groupby(list(names), dropna=False, sort=False).ngroup().to_numpy()
        paths = [":".join(filter(pd.notna, row)) for row in names.drop_duplicates().to_numpy()]
        return Column("progression", pd.Series(paths, dtype="str"), codes)


def _split_progression(table: TextTable) -> None:
    """Give GameAnalytics' raw `Fail:World1:Level3` the columns that its warehouse has."""
    event = table.columns.get("eventid")
    if event is None or "progressionstatus" in table.columns:
        return
    texts = event.texts.where(event.texts.str.fullmatch(_PROGRESSION_EVENT))
    if texts.notna().any():
        codes = event.codes
        if category := table.columns.get("category"):
            # A design event may be named `Start:Tutorial` too. It gets the first text, a blank.
            codes = np.where(category.matches("progression|"), codes, 0)
        parts = texts.str.split(":", n=3, expand=True).reindex(columns=range(4))
        names = ("progression_status", "progression_1", "progression_2", "progression_3")
        for place, name in enumerate(names):
            part = parts[place].astype("str").fillna("")
            table.columns[key(name)], table.names[key(name)] = Column(name, part, codes), name
