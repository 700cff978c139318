"""Find a point that meets a level's band and all its targets: fit, price the candidates, play one.

As with one lever, a candidate's price is the trials that confirming it would take, plus those
wasted if it fails, over its chance of success. The designer's preferences add to that price.
"""

from collections.abc import Callable, Sequence

import numpy as np

from calibrate.games.metrics import Metric
from calibrate.stats.band import ANY_RATE
from calibrate.tune.joint.candidates import CandidateGenerator
from calibrate.tune.joint.conclusion import conclude
from calibrate.tune.joint.forecast import CONFIRMATION_TRIALS, Forecaster, JointPrediction
from calibrate.tune.joint.history import JointHistory
from calibrate.tune.joint.interface import JointResult, JointSimulator, SearchProblem
from calibrate.tune.joint.model import JointModel, JointPrior
from calibrate.tune.joint.preferences import SHORTFALL_TRIALS, DesignerPreferences
from calibrate.tune.joint.readings import Point
from calibrate.tune.search.grid import Floats

# A level's budget.
MAX_STEPS = 200
BUDGET_TRIALS = 8000
# The batches: at a new point, and at the top of a capped lever, which stands for all its limits.
BATCH_TRIALS, TOP_TRIALS = 28, 40
# A target among losses needs trials at the limit itself, so then the top only shows where to look.
BRIEF_TOP_TRIALS = 20
# The model's scales are fitted again when the level has this many readings.
REFIT_READINGS = (8, 16, 32, 64)
# Confirmation teaches as much as exploration, so it starts at this chance of ending in time.
CONFIRM_CHANCE, CONFIRM_LENGTH = 0.35, 3
CONFIRM_AFTER_TRIALS = 3 * BATCH_TRIALS
# The discount on the confirmation under way. Without it, noise makes equal neighbours take turns.
CONFIRMING_DISCOUNT = 0.85
# A confirmation that has outlasted its expected length goes on for this share of its trials again.
OVERRUN = 0.6
# At this price a confirmation goes on without a look at other candidates.
BARGAIN = 140
# A new layout whose rate is off can often be put right by a small move. The first chance is that
# of doing so for the price of one batch, and the second that with a capped lever.
CORRECTABLE, CORRECTABLE_BY_CAP = 0.35, 0.8
# Past this price the model sees no hope. It may be wrong, so it gets this many more tries, half of
# them far from all the rest. Then some steps go to coming as near as possible.
HOPELESS_TRIALS, HOPELESS_STEPS, COMPROMISE_STEPS = 20000, 24, 12
# Each nudge is played until it is this sure to be in range or out of it, or for this many trials.
NUDGE_SURE, NUDGE_TRIALS, MOST_NUDGE_TRIALS = 0.85, 40, 160
# After confirming this many points with no plateau, the search settles for the best of them.
MOST_CONFIRMED = 4
# Continuous levers that differ by less than this share play alike: a plateau needs more room.
TWIN_SHARE = 0.007
# Stands for a chance of nothing, so that prices stay finite and in order.
TINY = 1e-30


def search_jointly(
    simulator: JointSimulator, problem: SearchProblem, prior: JointPrior
) -> JointResult:
    """Tune one level."""
    run = _JointSearchLoop(JointHistory(simulator, problem), problem, prior)
    for _ in range(MAX_STEPS):
        if run.history.trials >= BUDGET_TRIALS or not run.advance():
            break
    if not run.history.confirmed():
        for _ in range(COMPROMISE_STEPS):
            run.compromise()
    return conclude(run.history, problem, run.forecaster, run.preferences, run.plateaus)


class _JointSearchLoop:
    """The state of one level's search."""

    def __init__(self, history: JointHistory, problem: SearchProblem, prior: JointPrior) -> None:
        self.history, self._problem, self._prior = history, problem, prior
        self.preferences = DesignerPreferences(problem, prior)
        # The chance of a plateau at each confirmed point.
        self.plateaus: dict[Point, float] = {}
        self._candidates = CandidateGenerator(problem.grids, problem.level)
        self._scales: dict[Metric, Floats] = {}
        self._refits = list(REFIT_READINGS)
        self._last = problem.start
        self._top_tells_all = all(target.metric.of == "clears" for target in problem.targets)
        self._hopeless_steps = 0
        self.forecaster = self._fit()

    def advance(self) -> bool:
        """Take one step. False ends the search."""
        history, slack = self.history, self._slack()
        point = self._last
        if point not in history.confirmations or self._prices(_rows([point]), slack)[0] > BARGAIN:
            point = self._or_its_twin(self._best(lambda rows: self._prices(rows, slack)))
        if self._prices(_rows([point]), slack)[0] > HOPELESS_TRIALS:
            self._hopeless_steps += 1
            if self._hopeless_steps > HOPELESS_STEPS or self.plateaus:
                return False
            if self._hopeless_steps % 2 == 0 or history.has_ended(point):
                self._explore(self._remotest())
                return True
        chance = self.forecaster.at_points([point]).confirmable(slack)[CONFIRM_LENGTH, 0]
        promising = (
            (chance >= CONFIRM_CHANCE and not self._needs_its_top(point, 2))
            or point in history.confirmations
            or history.explored(point) >= CONFIRM_AFTER_TRIALS
        )
        self._last = point
        if not promising or history.has_ended(point):
            self._explore(point)
        elif history.allows(point):
            history.confirm(point)
            self.forecaster = self._fit()
            if history.is_confirmed(point):
                self.plateaus[point] = self._chance_of_a_plateau(point)
                return self.plateaus[point] < 0.5 and len(self.plateaus) < MOST_CONFIRMED
        return True

    def compromise(self) -> None:
        """Play the point that would miss by least."""

        def cost(rows: Floats) -> Floats:
            forecast = self.forecaster.at(rows)
            gain = forecast.shortfall - forecast.hoped_for().shortfall
            shortfall: Floats = forecast.shortfall - gain.clip(0) * self._correctable(rows)
            shortfall -= np.log(self._chance_allowed(rows) + TINY) / 10
            return SHORTFALL_TRIALS * shortfall

        self._last = self._best(cost)
        if self.history.explored(self._last) < CONFIRM_AFTER_TRIALS:
            self._explore(self._last)

    def _fit(self) -> Forecaster:
        readings, targets = self.history.readings, self._problem.targets
        if refit := bool(self._refits) and len(readings.readings) >= self._refits[0]:
            del self._refits[0]
        metrics = [target.metric for target in targets]
        model = JointModel(self._prior, [readings], metrics, self._scales, refit=refit)
        self._scales = model.scales
        return Forecaster(model, readings, targets)

    def _explore(self, point: Point) -> None:
        history = self.history
        if self._needs_its_top(point, 3) and history.allows(history.top(point)):
            history.explore_limits(point, TOP_TRIALS if self._top_tells_all else BRIEF_TOP_TRIALS)
        elif history.allows(point):
            history.explore(point, BATCH_TRIALS)
        else:
            return
        self.forecaster = self._fit()

    def _needs_its_top(self, point: Point, batches: int) -> bool:
        top = self.history.top(point)
        if top == point or self.history.rejections.get(top):
            return False
        return self.history.explored(top) < (batches * TOP_TRIALS if self._top_tells_all else 1)

    def _best(self, cost: Callable[[Floats], Floats]) -> Point:
        read = (one.point for one in self.history.readings.readings)
        return self._candidates.best(
            lambda rows: cost(rows) + self.preferences.cost(rows, self.history.trials),
            [self._problem.start, *read, self._last],
            self._open_salts(),
        )

    def _or_its_twin(self, point: Point) -> Point:
        """Trials at a point that is all but the same count, where a new one would start afresh.

        Not with a band: a clear rate can be steep enough for so small a move to matter.
        """
        if self._problem.band != ANY_RATE:
            return point
        history = self.history
        reach = [TWIN_SHARE * grid.needs_plateau for grid in self._problem.grids]
        twins = (
            other
            for other, rejection in history.rejections.items()
            if other.salt == point.salt and not (rejection or history.has_ended(other))
            if np.allclose(other.values, point.values, rtol=np.array(reach), atol=0)
            if self._problem.contains(other)
        )
        return max((point, *twins), key=history.played)

    def _open_salts(self) -> Sequence[int]:
        """Untried salts are all alike, so only the next one is a candidate."""
        return self._problem.salts[: len({point.salt for point in self.history.rejections}) + 1]

    def _prices(self, rows: Floats, slack: Sequence[float]) -> Floats:
        history = self.history
        allowed, played = self._chance_allowed(rows), np.zeros(len(rows))
        confirming, discount = np.zeros(len(rows)), np.ones(len(rows))
        tried = [point for point in history.rejections if history.played(point)]
        for row, which in zip(*_matches(rows, tried), strict=True):
            point = tried[which]
            played[row] = history.played(point)
            if look := history.confirmations.get(point):
                confirming[row] = look.rate.trials
                allowed[row] *= not history.has_ended(point)
                discount[row] = CONFIRMING_DISCOUNT if point == self._last else 1
        # Each length is a policy: see the confirmation through if it is that quick, else move on.
        forecast = self.forecaster.at(rows)
        corrected = forecast.hoped_for().confirmable(slack) * self._correctable(rows)
        chance = np.maximum(forecast.confirmable(slack), corrected) * allowed + TINY
        lengths = CONFIRMATION_TRIALS[:, None]
        to_play = np.maximum(lengths - confirming, OVERRUN * confirming)
        work = (np.diff(chance, axis=0, prepend=0) * to_play).cumsum(axis=0)
        # The more that a point has been played, the more it takes to change the model's mind.
        waste = (1 - chance) * (2 * BATCH_TRIALS + played / 2)
        prices: Floats = ((waste + work) / chance).min(axis=0) * discount
        return prices

    def _correctable(self, rows: Floats) -> Floats:
        is_capped = any(lever.caps for lever in self._problem.levers)
        by_cap = is_capped and self._top_tells_all
        chance = np.full(len(rows), CORRECTABLE_BY_CAP if by_cap else CORRECTABLE)
        read = {self.history.top(one.point) for one in self.history.readings.readings}
        chance[_matches(self.history.tops(rows), [*read])[0]] = 0
        return chance

    def _chance_allowed(self, rows: Floats) -> Floats:
        """A rejection casts doubt on its whole salt, and most on the points nearest to it."""
        rejections = self.history.rejections
        if not any(rejections.values()):
            return np.ones(len(rows))
        checked, passed = _rows([*rejections]), np.array([not why for why in rejections.values()])
        distances = self.preferences.layout_distances(rows, checked)
        weights = (rows[:, -1:] == checked[:, -1]) / (8 * distances + 1e-6) ** 2
        allowed: Floats = (1 + weights @ passed) / (1 + weights.sum(axis=1))
        return allowed

    def _remotest(self) -> Point:
        rows = self._candidates.anywhere(self._open_salts()[-1])
        tried = _rows([self._last, *self.history.rejections])
        gaps = self.preferences.layout_distances(rows, tried).min(axis=1)
        return self._candidates.point(rows[gaps.round(6).argmax()])

    def _nudged(self, point: Point) -> list[Point]:
        """Those that the game can build, though they may lie beyond what may ship."""
        levers = zip(self._problem.levers, self._problem.grids, point.values, strict=True)
        nudged = (
            point.with_value(index, lever.nearest(round(value * nudge, 3)))
            for index, (lever, grid, value) in enumerate(levers)
            for nudge in grid.nudges()
        )
        return [other for other in nudged if other != point]

    def _slack(self) -> list[float]:
        """How far a nudge moves each response, where the search now is."""
        forecast = self.forecaster.at_points([self._last, *self._nudged(self._last)])
        slack = [float(np.abs(one.mean - one.mean[0]).max()) for one in forecast.predictions]
        if self._problem.centred:
            slack[0] = np.inf
        return slack

    def _chance_of_a_plateau(self, point: Point) -> float:
        """Every nudge is played, since no model foresees a cliff."""
        chances = [1.0]
        for nudged in self._nudged(point):
            for _ in range(MOST_NUDGE_TRIALS // NUDGE_TRIALS):
                self.history.explore(nudged, NUDGE_TRIALS)
                self.forecaster = self._fit()
                chance = _chance_of_the_worst(self.forecaster.at_points([nudged]))
                if max(chance, 1 - chance) >= NUDGE_SURE:
                    break
            chances.append(chance)
            if chance < 0.5:
                break
        return min(chances)


def _chance_of_the_worst(forecast: JointPrediction) -> float:
    return round(min(float(one.in_range[0]) for one in forecast.predictions), 3)


def _rows(points: Sequence[Point]) -> Floats:
    return np.array([(*point.values, point.salt) for point in points], float)


def _matches(rows: Floats, points: Sequence[Point]) -> tuple[Sequence[int], Sequence[int]]:
    """The indices of the rows and points that are equal."""
    known = _rows(points).reshape(-1, rows.shape[1])
    are_equal = np.ones((len(rows), len(known)), bool)
    for ours, theirs in zip(rows.T, known.T, strict=True):
        are_equal &= np.abs(ours[:, None] - theirs) < 1e-9
    left, right = are_equal.nonzero()
    return left.tolist(), right.tolist()
