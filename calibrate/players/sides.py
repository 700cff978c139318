"""The two sides of a comparison, as `--compare` names them."""

import re
from dataclasses import dataclass
from math import inf
from typing import Self

import numpy as np
import pandas as pd

from calibrate.errors import InputError
from calibrate.project.files import suggest
from calibrate.project.telemetry_settings import Sign
from calibrate.tabular import Flags, Floats, parse_moment

NAMED_BY = ("build", "group", "platform")
MOST_NAMES_SHOWN = 8
EXAMPLES = (
    "Write build=1.4,1.5 or group=A,B or platform=ios,android; or date=2025-03-15 for before and "
    "from that day; or date=2025-03-01..2025-03-07,2025-03-15..2025-03-21."
)


@dataclass(frozen=True)
class Sides:
    """With no `names`, the data must have just two."""

    by: str
    names: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        by, _, listed = (part.strip() for part in text.partition("="))
        names = tuple(name.strip() for name in listed.split(",")) if listed else ()
        counts = (1, 2) if by.lower() == "date" else (0, 2) if by.lower() in NAMED_BY else ()
        if len(names) not in counts or len({*names} - {""}) < len(names):
            raise InputError(f"--compare {text}: does not name two sides. {EXAMPLES}")
        return cls(by.lower(), names)

    @property
    def expected_signs(self) -> tuple[Sign, ...]:
        """That the sides differ is the question here, and no sign of corrupt data."""
        return ("builds",) if self.by in ("build", "date") else ()

    def split(self, attempts: pd.DataFrame) -> tuple[tuple[str, str], Floats]:
        """The sides' labels, and for each row 0, 1 or NaN."""
        column = "time" if self.by == "date" else self.by
        if attempts[column].isna().all():
            raise InputError(
                f"--compare {self.by}: the data has no {self.by}. If a column holds it, pass "
                f"--column {column}=NAME."
            )
        rows = (
            self._by_date(attempts[column]) if column == "time" else self._by_name(attempts[column])
        )
        for label, own in rows.items():
            if not own.any():
                raise InputError(f"--compare {self.by}: no attempt is in `{label}`.")
        (first, in_first), (second, in_second) = rows.items()
        if (in_first & in_second).any():
            raise InputError(f"--compare {self.by}: `{first}` and `{second}` overlap.")
        return (first, second), np.select([in_first, in_second], [0, 1], np.nan)

    def _by_name(self, column: pd.Series) -> dict[str, Flags]:
        found = sorted(map(str, column.dropna().unique()), key=_in_natural_order)
        if len(found) == 1:
            raise InputError(
                f"--compare {self.by}: the data has only the {self.by} `{found[0]}`. Add the "
                "other side's export, or remove any --where that leaves it out."
            )
        if not self.names and len(found) != 2:
            raise InputError(
                f"--compare {self.by}: the data has {', '.join(found[:MOST_NAMES_SHOWN])}"
                f"{' and more' * (len(found) > MOST_NAMES_SHOWN)}. Name two. {EXAMPLES}"
            )
        for name in self.names:
            if name not in found:
                raise InputError(
                    f"--compare: there is no {self.by} `{name}`. {suggest(name, found)}"
                )
        return {name: (column == name).to_numpy() for name in self.names or found}

    def _by_date(self, times: pd.Series) -> dict[str, Flags]:
        seconds = np.asarray((times - pd.Timestamp(0)).dt.total_seconds(), np.float64)
        if len(self.names) == 1:
            if ".." in (day := self.names[0]):
                raise InputError(f"--compare date={day}: names only one period. {EXAMPLES}")
            moment = parse_moment(day, "--compare", is_end=False)
            return {f"before {day}": seconds < moment, f"from {day}": seconds >= moment}
        return {name: _within(seconds, name) for name in self.names}


def _in_natural_order(name: str) -> list[str]:
    """Build 1.9 comes before 1.10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _within(seconds: Floats, period: str) -> Flags:
    """Both ends are included, either may be left out, and one date alone is that day."""
    first, last = period.split("..", 1) if ".." in period else (period, period)
    start = parse_moment(first, "--compare", is_end=False) if first else -inf
    end = parse_moment(last, "--compare", is_end=True) if last else inf
    return (seconds >= start) & (seconds <= end)
