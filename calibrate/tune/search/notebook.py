"""Everything that a search has asked of its level, and the answers."""

from collections.abc import Iterator
from functools import partial

from calibrate.measure.estimator import MAX_TRIALS, Estimate, looks
from calibrate.project.bands import Band
from calibrate.tune.search.subject import Reading, Setting, Subject


class Notebook:
    """Plays the level, and keeps the counts of exploration and confirmation apart."""

    def __init__(self, subject: Subject, band: Band) -> None:
        self._subject = subject
        self._band = band
        self._explored: dict[Setting, tuple[int, int]] = {}
        self._looks: dict[Setting, Iterator[Estimate]] = {}
        self.confirmations: dict[Setting, Estimate] = {}
        self.objections: dict[Setting, str | None] = {}
        self.readings: dict[Setting, Reading] = {}

    @property
    def trials(self) -> int:
        return sum(reading.trials for reading in self.readings.values())

    def explored_trials(self, setting: Setting) -> int:
        return self._explored.get(setting, (0, 0))[1]

    def explore(self, setting: Setting, more_trials: int) -> None:
        trials = self.explored_trials(setting) + more_trials
        self._explored[setting] = self._subject.explore(setting, trials), trials
        self._pool(setting)

    def confirm(self, setting: Setting) -> None:
        """Take this setting's confirmation one look further."""
        if setting not in self._looks:
            self._looks[setting] = looks(partial(self._subject.confirm, setting), self._band)
        self.confirmations[setting] = next(self._looks[setting])
        self._pool(setting)
        if self.confirmations[setting].verdict == "in_band":
            self.may_ship(setting)

    def allows(self, setting: Setting) -> bool:
        """Whether the guards pass this setting."""
        if setting not in self.objections:
            self.objections[setting] = self._subject.objection(setting)
        return self.objections[setting] is None

    def may_ship(self, setting: Setting) -> bool:
        """Whether it passes the guards in full. If not, they allow it no longer."""
        if self.allows(setting):
            self.objections[setting] = self._subject.final_objection(setting)
        return self.allows(setting)

    def has_tried(self, salt: int) -> bool:
        return any(setting.salt == salt for setting in self.objections)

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
        self.readings[setting] = Reading(*setting, clears, trials)
