"""Test the promise of `caps` before a search relies on it: once for each level type and lever."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from calibrate.games import Play, Trials
from calibrate.games.interface import Number
from calibrate.games.metrics import Metric
from calibrate.measure.caps import REPLAYED_TRIALS, first_breach
from calibrate.measure.runner import Job, Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan, LeverPlan


class _SameSeeds(Series):
    """A series' own seeds, at other values. It is stored, so a later tune does not pay again."""

    changed: dict[str, Number]

    def request(self, start: int, stop: int) -> Play:
        own = Series(**{name: value for name, value in self if name != "changed"})
        return own.request(start, stop).model_copy(update={"knobs": self.knobs | self.changed})


class CapCheck:
    """Tests each `caps` promise of the `searched` levels, on the first level that makes it."""

    def __init__(
        self, runner: Runner, levels: Sequence[LevelPlan], searched: Iterable[LevelPlan]
    ) -> None:
        needed = {(one.verb, lever.name) for one in searched for lever in one.levers if lever.caps}
        jobs: dict[tuple[str, str], Job[bool]] = {}
        for level in (one for one in levels if not one.spec.fixed):
            for lever in level.levers:
                if lever.caps and (key := (level.verb, lever.name)) in needed:
                    jobs.setdefault(key, Job(level.spec, partial(_is_kept, level, lever)))
        self._kept = runner.run("Trying other limits", jobs) if jobs else {}

    def applied_to(self, level: LevelPlan) -> LevelPlan:
        """The level, with no cap but those that passed."""
        levers = (
            one if self._kept.get((level.verb, one.name)) else replace(one, caps=None)
            for one in level.levers
        )
        return replace(level, levers=tuple(levers))

    def warnings(self) -> list[str]:
        return [
            f"`{name}` has `caps`, but in {verb} levels it does more than end a run at its limit. "
            "They were tuned without that shortcut, which takes more trials. Run `calibrate check` "
            "to see how, then mend the game or remove `caps`."
            for (verb, name), is_kept in self._kept.items()
            if not is_kept
        ]


def _is_kept(level: LevelPlan, lever: LeverPlan, sampler: Sampler) -> bool:
    deal, metric = lever.set_in(level.untuned().deal, lever.span[1]), str(lever.caps)
    series = Series.of(deal, Purpose.CHECK, level.profile)
    free = sampler.trials(series, REPLAYED_TRIALS)
    used = Metric(metric, "clears").require(free) or Metric(metric).values(free)

    def replay(limit: Number) -> Trials:
        return sampler.trials(
            _SameSeeds(**dict(series), changed={lever.name: limit}), REPLAYED_TRIALS
        )

    return not first_breach(free, metric, [lever.nearest(statistics.median_low(used))], replay)
