"""A metric is one number for each trial. Whether the trial cleared is one like any other."""

from dataclasses import dataclass

from calibrate.errors import InputError
from calibrate.games.interface import Trials
from calibrate.project.bands import Runs
from calibrate.project.files import suggest


class UnreportedMetric(InputError):
    """A target, a cap or the stars name a metric that the game does not give."""


@dataclass(frozen=True)
class Metric:
    """A column of trials by name, among all runs or only those that cleared or lost."""

    name: str
    of: Runs = "all"

    def __str__(self) -> str:
        """Tables and corrections name a target by this."""
        return f"{self.name} of {self.of}"

    def values(self, trials: Trials) -> list[float]:
        """Empty if the game does not report this metric."""
        columns = metrics_in(trials)
        values = columns.get(self.name, [])
        if self.of == "all":
            return values
        runs = zip(values, columns["cleared"], strict=False)
        return [value for value, cleared in runs if cleared == (self.of == "clears")]

    def require(self, trials: Trials) -> list[float]:
        """As `values`, for a metric that the user has named."""
        if trials.outcomes and self.name not in (known := metrics_in(trials)):
            raise UnreportedMetric(
                f"The game's reply to `play` has no metric `{self.name}`. "
                f"{suggest(self.name, known)} To add one, list each trial's value in `metrics`."
            )
        return self.values(trials)


def metrics_in(trials: Trials) -> dict[str, list[float]]:
    columns = trials.columns()
    own = {name: columns[name] for name in ("seconds", "progress") if name in columns}
    named = {name: columns.get(f"metrics.{name}") for name in trials.metrics or ()}
    cleared: list[float] = [outcome == "cleared" for outcome in trials.outcomes]
    return {name: values for name, values in named.items() if values} | own | {"cleared": cleared}


CLEARED = Metric("cleared")
SECONDS_OF_CLEARS = Metric("seconds", of="clears")
