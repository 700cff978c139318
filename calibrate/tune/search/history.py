"""Everything that a search has asked of its level, and the answers."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import partial
from typing import Generic, Protocol, TypeVar

from calibrate.stats.band import Band
from calibrate.stats.estimator import LOOKS, Estimate, looks
from calibrate.tune.search.interface import LevelSimulator, Reading, Setting, SettingValidator


class HasVerdict(Protocol):
    @property
    def verdict(self) -> str: ...


Tried = TypeVar("Tried", bound=Hashable)
Judged = TypeVar("Judged", bound=HasVerdict)


class Confirmations(ABC, Generic[Tried, Judged]):
    """What any search must show before a setting ships: guards pass, and fresh seeds agree."""

    def __init__(self, guards: SettingValidator[Tried]) -> None:
        self._guards = guards
        self._looks: dict[Tried, Iterator[Judged]] = {}
        self._looks_taken: Counter[Tried] = Counter()
        self.confirmations: dict[Tried, Judged] = {}
        self.rejections: dict[Tried, str | None] = {}

    @abstractmethod
    def _looks_at(self, setting: Tried) -> Iterator[Judged]:
        """The steps of a confirmation."""

    @abstractmethod
    def _pool(self, setting: Tried) -> None:
        """Bring the readings up to date with the trials of this setting."""

    def confirm(self, setting: Tried) -> None:
        """Take this setting's confirmation one look further."""
        if setting not in self._looks:
            self._looks[setting] = self._looks_at(setting)
        self.confirmations[setting] = next(self._looks[setting])
        self._looks_taken[setting] += 1
        self._pool(setting)
        if self.confirmations[setting].verdict == "in_band":
            self.may_ship(setting)

    def count_afresh(self, setting: Tried, looks: int) -> Judged:
        """Confirm for so many looks, or to a verdict: the best of many readings flatters itself."""
        while self._looks_taken[setting] < looks and not self.has_ended(setting):
            self.confirm(setting)
        return self.confirmations[setting]

    def allows(self, setting: Tried) -> bool:
        """Whether the guards pass this setting."""
        if setting not in self.rejections:
            self.rejections[setting] = self._guards.rejection(setting)
        return self.rejections[setting] is None

    def may_ship(self, setting: Tried) -> bool:
        """Whether it passes the guards in full. If not, they allow it no longer."""
        if self.allows(setting):
            self.rejections[setting] = self._guards.final_rejection(setting)
        return self.allows(setting)

    def is_confirmed(self, setting: Tried) -> bool:
        look = self.confirmations.get(setting)
        return look is not None and look.verdict == "in_band" and self.allows(setting)

    def confirmed(self) -> list[Tried]:
        return list(filter(self.is_confirmed, self.confirmations))

    def has_ended(self, setting: Tried) -> bool:
        look = self.confirmations.get(setting)
        is_decided = look is not None and look.verdict != "undecided"
        return is_decided or self._looks_taken[setting] == len(LOOKS)

    def failed(self, setting: Tried) -> bool:
        """Whether this setting's confirmation has ended without showing it fit to ship."""
        return self.has_ended(setting) and not self.is_confirmed(setting)

    def rejections_in_words(self) -> str:
        """Empty if the guards passed all that were tried."""
        refused = [rejection for rejection in self.rejections.values() if rejection]
        if not refused:
            return ""
        share = f"{len(refused)} of the {len(self.rejections)} settings tried"
        example = "for example, " if len({*refused}) > 1 else ""
        return f"{share} cannot ship: {example}{refused[0]}."


class SearchHistory(Confirmations[Setting, Estimate]):
    """Plays a level with one lever, and keeps the counts of exploration and confirmation apart."""

    def __init__(self, simulator: LevelSimulator, band: Band) -> None:
        super().__init__(simulator)
        self._simulator = simulator
        self._band = band
        self._explored: dict[Setting, tuple[int, int]] = {}
        self.readings: dict[Setting, Reading] = {}

    @property
    def trials(self) -> int:
        return sum(reading.trials for reading in self.readings.values())

    def explored_trials(self, setting: Setting) -> int:
        return self._explored.get(setting, (0, 0))[1]

    def explore(self, setting: Setting, more_trials: int) -> None:
        trials = self.explored_trials(setting) + more_trials
        self._explored[setting] = self._simulator.explore(setting, trials), trials
        self._pool(setting)

    def is_overplayed(self, setting: Setting) -> bool:
        """Whether it has been explored for as long as it took to confirm."""
        return self.explored_trials(setting) >= self.confirmations[setting].trials

    def has_read_in_band(self, least_trials: int) -> bool:
        readings = (one for one in self.readings.values() if one.trials >= least_trials)
        return any(not self._band.miss(one.clears / one.trials) for one in readings)

    def has_tried(self, salt: int) -> bool:
        return any(setting.salt == salt for setting in self.rejections)

    def _looks_at(self, setting: Setting) -> Iterator[Estimate]:
        return looks(partial(self._simulator.confirm, setting), self._band)

    def _pool(self, setting: Setting) -> None:
        clears, trials = self._explored.get(setting, (0, 0))
        if look := self.confirmations.get(setting):
            clears, trials = clears + look.clears, trials + look.trials
        self.readings[setting] = Reading(*setting, clears, trials, *self._simulator.losses(setting))
