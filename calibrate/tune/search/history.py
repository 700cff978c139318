"""Everything that a search has asked of its level, and the answers."""

from collections.abc import Iterator
from functools import partial

from calibrate.stats.band import Band
from calibrate.stats.estimator import MAX_TRIALS, Estimate, looks
from calibrate.tune.search.interface import LevelSimulator, Measurement, Setting


class SearchHistory:
    """Plays the level, and keeps the counts of exploration and confirmation apart."""

    def __init__(self, simulator: LevelSimulator, band: Band) -> None:
        self._simulator = simulator
        self._band = band
        self._explored: dict[Setting, tuple[int, int]] = {}
        self._looks: dict[Setting, Iterator[Estimate]] = {}
        self.confirmations: dict[Setting, Estimate] = {}
        self.rejections: dict[Setting, str | None] = {}
        self.readings: dict[Setting, Measurement] = {}

    @property
    def trials(self) -> int:
        return sum(reading.trials for reading in self.readings.values())

    def explored_trials(self, setting: Setting) -> int:
        return self._explored.get(setting, (0, 0))[1]

    def explore(self, setting: Setting, more_trials: int) -> None:
        trials = self.explored_trials(setting) + more_trials
        self._explored[setting] = self._simulator.explore(setting, trials), trials
        self._pool(setting)

    def confirm(self, setting: Setting) -> None:
        """Take this setting's confirmation one look further."""
        if setting not in self._looks:
            self._looks[setting] = looks(partial(self._simulator.confirm, setting), self._band)
        self.confirmations[setting] = next(self._looks[setting])
        self._pool(setting)
        if self.confirmations[setting].verdict == "in_band":
            self.may_ship(setting)

    def allows(self, setting: Setting) -> bool:
        """Whether the guards pass this setting."""
        if setting not in self.rejections:
            self.rejections[setting] = self._simulator.rejection(setting)
        return self.rejections[setting] is None

    def may_ship(self, setting: Setting) -> bool:
        """Whether it passes the guards in full. If not, they allow it no longer."""
        if self.allows(setting):
            self.rejections[setting] = self._simulator.final_rejection(setting)
        return self.allows(setting)

    def has_tried(self, salt: int) -> bool:
        return any(setting.salt == salt for setting in self.rejections)

    def is_confirmed(self, setting: Setting) -> bool:
        look = self.confirmations.get(setting)
        return look is not None and look.verdict == "in_band" and self.allows(setting)

    def confirmed(self) -> list[Setting]:
        return list(filter(self.is_confirmed, self.confirmations))

    def failed(self, setting: Setting) -> bool:
        """Whether this setting's confirmation has ended without showing it fit to ship."""
        look = self.confirmations.get(setting)
        if look is None or self.is_confirmed(setting):
            return False
        return look.verdict != "undecided" or look.trials == MAX_TRIALS

    def _pool(self, setting: Setting) -> None:
        clears, trials = self._explored.get(setting, (0, 0))
        if look := self.confirmations.get(setting):
            clears, trials = clears + look.clears, trials + look.trials
        self.readings[setting] = Measurement(*setting, clears, trials)
