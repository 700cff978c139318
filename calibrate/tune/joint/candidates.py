"""Find the best point by some score, among far too many to score them all."""

from collections.abc import Callable, Sequence

import numpy as np

from calibrate.tune.joint.readings import Point
from calibrate.tune.search.grid import Floats, LeverGrid

SCATTERED = 160
# A scattered point lies about one of these shares of each range from where it started.
SCATTER_WIDTHS = (0.04, 0.1, 0.2, 0.5)
# In each round, this many of the best points are moved along each lever in turn.
LEADERS = (4, 2)
# Moves along a lever grow by this factor, from one step or the finest share of its range.
MOVE_GROWTH, FINEST_MOVE = 1.45, 0.002


class CandidateGenerator:
    """Points as rows of an array: a value for each lever, and then a salt."""

    def __init__(self, grids: Sequence[LeverGrid], seed: int) -> None:
        self._grids = grids
        self._low, self._high, self._step = np.array([(g.low, g.high, g.step) for g in grids]).T
        # The older generator is the one whose stream NumPy promises never to change.
        self._dice = np.random.RandomState(seed)
        self._moves = np.concatenate([self._moves_along(lever) for lever in range(len(grids))])
        self._leaders = np.zeros((0, len(grids) + 1))

    def best(
        self, cost: Callable[[Floats], Floats], starts: Sequence[Point], salts: Sequence[int]
    ) -> Point:
        """Look about the `starts`, most of all the first and the last, and on any of `salts`."""
        known = np.array([(*point.values, point.salt) for point in starts], float)
        centres = np.concatenate([known[[0, -1]], self._leaders])
        rows = [
            known,
            self._leaders,
            self._scattered(centres, salts),
            self._lines(known[-1:], salts),
        ]
        pool = np.concatenate(rows)
        costs = cost(pool)
        for count in LEADERS:
            more = self._lines(self._cheapest(pool, costs, count), salts)
            pool, costs = np.concatenate([pool, more]), np.concatenate([costs, cost(more)])
        self._leaders = self._cheapest(pool, costs, max(LEADERS))
        return self.point(self._leaders[0])

    def anywhere(self, salt: int) -> Floats:
        values = self._dice.uniform(self._low, self._high, (SCATTERED, len(self._grids)))
        return self._snapped(np.column_stack([values, np.full(SCATTERED, salt)]))

    def point(self, row: Floats) -> Point:
        *values, salt = row.tolist()
        return Point(tuple(map(LeverGrid.nearest, self._grids, values)), int(salt))

    def _cheapest(self, pool: Floats, costs: Floats, count: int) -> Floats:
        """Distinct rows. The last bits of a cost differ between machines, so they are ignored."""
        order = costs.astype(np.float32).argsort(kind="stable")[: 8 * count]
        return np.array([*dict.fromkeys(map(tuple, pool[order].tolist()))][:count])

    def _scattered(self, centres: Floats, salts: Sequence[int]) -> Floats:
        dice, shape = self._dice, (SCATTERED, len(self._grids))
        rows = centres[dice.randint(len(centres), size=SCATTERED)]
        widths = dice.choice(SCATTER_WIDTHS, (SCATTERED, 1)) * (self._high - self._low)
        is_moved = dice.random_sample(shape) < min(0.8, 3 / len(self._grids))
        rows[:, :-1] += np.maximum(widths, self._step / 2) * is_moved * dice.normal(size=shape)
        rows[::2, -1] = salts[-1]
        return self._snapped(rows)

    def _lines(self, centres: Floats, salts: Sequence[int]) -> Floats:
        moved = (centres[:, None] + self._moves).reshape(-1, centres.shape[1])
        values = moved[:, :-1]
        # A move that overshoots by a little stands for the end of the range.
        reach = (self._high - self._low) * (MOVE_GROWTH - 1) / 2 * (self._step < self._high / 50)
        is_near = (
            (self._low - reach - 1e-9 <= values) & (values <= self._high + reach + 1e-9)
        ).all(1)
        resalted = centres.repeat(len(salts), axis=0)
        resalted[:, -1] = np.tile(salts, len(centres))
        return self._snapped(np.concatenate([moved[is_near], resalted]))

    def _moves_along(self, lever: int) -> Floats:
        grid = self._grids[lever]
        steps = max(round((grid.high - grid.low) / grid.step), 1)
        sizes = steps / MOVE_GROWTH ** np.arange(1 - np.log(FINEST_MOVE) / np.log(MOVE_GROWTH))
        sizes = np.unique(sizes.round().clip(1))
        moves = np.zeros((2 * len(sizes), len(self._grids) + 1))
        moves[:, lever] = grid.step * np.concatenate([sizes, -sizes])
        return moves

    def _snapped(self, rows: Floats) -> Floats:
        steps = ((rows[:, :-1].clip(self._low, self._high) - self._low) / self._step).round()
        rows[:, :-1] = (self._low + steps * self._step).round(12)
        return rows
