"""A metric is one number for each trial. Whether the trial cleared is one like any other."""

from dataclasses import dataclass
from typing import Literal

from calibrate.games.interface import Trials


@dataclass(frozen=True)
class Metric:
    """A column of trials by name, among all runs or only those that cleared or lost."""

    name: str
    of: Literal["all", "clears", "losses"] = "all"

    def values(self, trials: Trials) -> list[float]:
        """Empty if the game does not report this metric."""
        cleared = [outcome == "cleared" for outcome in trials.outcomes]
        columns: dict[str, list[float]] = trials.columns() | {"cleared": [*cleared]}
        built_in = self.name in ("cleared", "seconds", "progress")
        values = columns.get(self.name if built_in else f"metrics.{self.name}", [])
        if self.of == "all":
            return values
        wanted = self.of == "clears"
        return [value for value, won in zip(values, cleared, strict=False) if won == wanted]


CLEARED = Metric("cleared")
SECONDS_OF_CLEARS = Metric("seconds", of="clears")
