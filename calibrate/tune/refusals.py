"""The versions that were shipping, and that the safety checks now refuse."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from pydantic import BaseModel

from calibrate.errors import GameError
from calibrate.measure.guards import Guards
from calibrate.measure.runner import Runner
from calibrate.measure.sampler import BudgetSpent, Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan
from calibrate.tune.level import TunedLevel, is_allowed

RATE_TRIALS = 100


class Refusal(BaseModel):
    """Why a level's old setting must not ship now. `rate` is how it clears, if it can be played."""

    reason: str
    rate: float | None = None


def refusals(
    runner: Runner, levels: Iterable[LevelPlan], tuned: Mapping[int, TunedLevel]
) -> dict[int, Refusal | None]:
    """The tuner does not measure an old setting that it may not keep, so those are the suspects."""
    suspects = [
        level
        for level in levels
        if level.number in tuned and not level.row.untuned
        if level.spec.fixed or (is_allowed(level) and not tuned[level.number].recheck)
    ]
    return runner.run_each("Measuring what was refused", suspects, _refusal)


def _refusal(level: LevelPlan, sampler: Sampler) -> Refusal | None:
    guards = Guards.of(sampler.game.describe())
    if not (reason := guards.rejection(sampler, level.deal, may_self_clear=level.may_self_clear)):
        return None
    # A version that fails the game's assertions may well crash it.
    with suppress(GameError, BudgetSpent):
        clears = sampler.hits(Series.of(level.deal, Purpose.CONFIRM, level.profile), RATE_TRIALS)
        return Refusal(reason=reason, rate=clears / RATE_TRIALS)
    return Refusal(reason=reason)
