"""What the search asks of a level, and what it answers."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeVar

from calibrate.stats.estimator import Estimate

Status = Literal["in_band", "unconfirmed", "out_of_reach"]


class Setting(NamedTuple):
    """One way to ship a level."""

    value: float
    salt: int


class Reading(NamedTuple):
    """All the trials that the search played at one setting. The last two are means of losses."""

    value: float
    salt: int
    clears: int
    trials: int
    progress: float | None = None
    log_seconds: float | None = None


Checked = TypeVar("Checked", contravariant=True)


class SettingValidator(Protocol[Checked]):
    def rejection(self, setting: Checked) -> str | None:
        """Why this setting must not ship, whatever its clear rate, by a quick check."""

    def final_rejection(self, setting: Checked) -> str | None:
        """The same, by checks that are too costly for any setting but one that is about to ship."""


class LevelSimulator(SettingValidator[Setting], Protocol):
    """One level. Whatever a method raises passes through the search."""

    def explore(self, setting: Setting, trials: int) -> int:
        """Clears among the first `trials` search trials of this setting."""

    def confirm(self, setting: Setting, trials: int) -> int:
        """The same, on seeds that `explore` never uses."""

    def losses(self, setting: Setting) -> tuple[float | None, float | None]:
        """Of its losses so far, the mean progress and log of seconds, if the game gives them."""


@dataclass(frozen=True)
class SearchResult:
    """The best setting of a level, or None if the guards rejected all that were tried.

    `reason` is a sentence for the designer, given unless the status is `in_band`.
    """

    setting: Setting | None
    status: Status
    reason: str | None
    rate: float
    confirmation: Estimate | None
    readings: tuple[Reading, ...]
