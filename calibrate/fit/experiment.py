"""Play the deals that people played, with other parameters and always on the same seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from calibrate.audit.bot_play import Key, play_series
from calibrate.audit.counts import Floats, Indices, Mask
from calibrate.errors import GameError
from calibrate.games.interface import Knob, Number
from calibrate.games.metrics import CLEARED
from calibrate.measure.runner import Runner
from calibrate.measure.series import Series
from calibrate.plan import ProjectPlan

# One prior suits all parameters, with a deviation of one step: from a median player to a novice.
STEP_FACTOR = 1.5
STEP_SHARE_OF_RANGE = 0.1
MOST_STEPS = 3
DIGITS = 3
# The search by playing, for a present value that the game does not give.
ESTIMATE_DEALS = 8
ESTIMATE_ROUNDS = 5
ESTIMATE_POINTS = 5
PLAYS_AN_ESTIMATE = ESTIMATE_DEALS * ESTIMATE_ROUNDS * ESTIMATE_POINTS

Values = dict[str, Number]


class Variant(NamedTuple):
    """Values of parameters to try, on these rows of the players' totals."""

    rows: Indices
    values: Values


@dataclass(frozen=True)
class Experiment:
    """`series` has the unfitted bot's series for each row of the players' totals."""

    runner: Runner
    plan: ProjectPlan
    series: Mapping[int, Series]

    def play(self, label: str, variants: Mapping[Key, Variant], trials: int) -> dict[Key, Mask]:
        """Which trials cleared under each variant, with a row a deal and a column a seed."""
        wanted = {
            (key, row): self.series[row].model_copy(update={"parameters": values})
            for key, (rows, values) in variants.items()
            for row in rows.tolist()
        }
        cleared = play_series(self.runner, self.plan, label, wanted, trials, CLEARED.values)
        for failure in self.runner.failures:
            if any(one.level == failure.level for one in wanted.values()):
                raise GameError(
                    f"The game kept failing on level {failure.level} when the bot's parameters "
                    "were changed within their ranges. Fix the game, or narrow the ranges that "
                    f"it lists under `parameters`.\n{failure.message}"
                )
        return {
            key: np.array([cleared[key, row] for row in rows.tolist()], bool)
            for key, (rows, _) in variants.items()
        }


@dataclass(frozen=True)
class ScaledParameter:
    """A positive parameter steps by a factor, and any other by a share of its range."""

    knob: Knob
    present: Number
    estimated: bool = False

    def at(self, steps: float) -> Number:
        if not steps:
            return self.present
        knob, grid_step = self.knob, self.knob.step or 0
        steps = min(max(steps, -MOST_STEPS), MOST_STEPS)
        if self.present > 0 and knob.min >= 0:
            factor = max(STEP_FACTOR, 1 + grid_step / self.present)
            return allowed(knob, self.present * factor**steps)
        stride = max(STEP_SHARE_OF_RANGE * (knob.max - knob.min), grid_step)
        return allowed(knob, self.present + steps * stride)


def allowed(knob: Knob, value: float) -> Number:
    """The nearest value that the game takes, and short enough that what is printed was played."""
    if knob.step is None:
        return min(max(float(f"{value:.{DIGITS}g}"), knob.min), knob.max)
    last = int((knob.max - knob.min) / knob.step + 1e-9)
    grid_steps = min(max(round(float(value - knob.min) / knob.step), 0), last)
    return round(knob.min + grid_steps * knob.step, 9)


def moved(parameters: Sequence[ScaledParameter], steps: Floats) -> Values:
    """The parameters that these steps change."""
    values = ((one, one.at(float(step))) for one, step in zip(parameters, steps, strict=True))
    return {one.knob.name: value for one, value in values if value != one.present}


def parameters_of(
    experiment: Experiment, profile: str, rows: Indices, trials: int
) -> list[ScaledParameter]:
    """A profile's present values: as the game gives them, or else found by playing."""
    game = experiment.plan.game
    given = game.profile_parameters.get(profile, {})
    unknown = [knob for knob in game.parameters if knob.name not in given]
    values = given | (
        _estimate(experiment, unknown, rows[:ESTIMATE_DEALS], trials) if unknown else {}
    )
    return [
        ScaledParameter(knob, values[knob.name], knob.name not in given) for knob in game.parameters
    ]


def _estimate(
    experiment: Experiment, knobs: list[Knob], rows: Indices, trials: int
) -> dict[str, Number]:
    """Close in on the value at which, seed for seed, the bot plays as it does with no override."""
    label = "Estimating the bot's current parameters"
    unchanged = experiment.play(label, {(): Variant(rows, {})}, trials)[()]
    best = {knob.name: allowed(knob, (knob.min + knob.max) / 2) for knob in knobs}
    for round_ in range(ESTIMATE_ROUNDS):
        # The middle comes first, so that it wins a tie.
        shares = sorted(np.linspace(-0.5, 0.5, ESTIMATE_POINTS) / 2**round_, key=abs)
        variants = {
            (knob.name, value): Variant(rows, {knob.name: value})
            for knob in knobs
            for value in (
                allowed(knob, best[knob.name] + s * (knob.max - knob.min)) for s in shares
            )
        }
        least = dict.fromkeys(best, np.inf)
        for (name, value), cleared in experiment.play(label, variants, trials).items():
            # The gap in clears still guides where any change sends a run down another path.
            gaps = cleared.sum(axis=1) - unchanged.sum(axis=1)
            if (distance := gaps @ gaps + np.sum(cleared != unchanged)) < least[name]:
                least[name], best[name] = distance, value
    return best
