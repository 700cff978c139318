"""What the other levels ask of one: rules between consecutive levels, and a smooth curve."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from calibrate.measure.sameness import Runs
from calibrate.plan import LevelPlan, LeverPlan
from calibrate.plan.coherence import (
    ANY_VALUE,
    Span,
    Stop,
    curves_of,
    is_pinned,
    is_within,
    limits_along,
)
from calibrate.tune.search import LeverGrid
from calibrate.tune.searches import grid_of


@dataclass(frozen=True)
class Exclusions:
    """The `settings` that do nothing, and the `runs` that a level must not repeat, with whose."""

    settings: frozenset[str] = frozenset()
    runs: Mapping[Runs, str] = field(default_factory=dict)


@dataclass(frozen=True)
class NeighbourConstraints:
    """`limits` has the range that the rules leave to each lever that has any.

    `expected` is each lever's value on a smooth curve through the settled levels, the nearest of
    which is `gap` levels away. `taken` has the level that ships each layout.
    """

    limits: Mapping[str, Span] = field(default_factory=dict)
    expected: Sequence[float] = ()
    gap: int = 1
    taken: Mapping[str, int] = field(default_factory=dict)
    excluded: Exclusions = Exclusions()

    def grids(self, level: LevelPlan) -> list[LeverGrid]:
        return [*map(self._grid, level.levers)]

    def _grid(self, lever: LeverPlan) -> LeverGrid:
        grid = grid_of(lever)
        if lever.name in self.limits:
            grid = grid.within(*self.limits[lever.name])
        is_dead = lever.name in self.excluded.settings
        return grid.within(grid.default, grid.default) if is_dead else grid

    def spans(self, level: LevelPlan) -> list[Span]:
        pairs = zip(level.levers, self.grids(level), strict=True)
        narrowed = {*self.limits, *self.excluded.settings}
        return [(at.low, at.high) if one.name in narrowed else one.span for one, at in pairs]

    def admits(self, level: LevelPlan) -> bool:
        """Whether the row's values keep to the rules, or as nearly as any value could."""
        return all(
            is_within(value, span)
            or (
                lever.name not in self.excluded.settings
                and is_within(value, self.limits.get(lever.name, ANY_VALUE))
            )
            for lever, value, span in zip(
                level.levers, level.values, self.spans(level), strict=True
            )
        )


def neighbourhoods(
    levels: Sequence[LevelPlan], settled: Container[int]
) -> dict[int, NeighbourConstraints]:
    """For each of one verb's levels, given that the rows of the `settled` ones stay."""
    from scipy.ndimage import distance_transform_cdt  # Slow to import, and seldom needed.

    limits: dict[int, dict[str, Span]] = {level.number: {} for level in levels}
    expected: dict[tuple[int, str], float] = {}
    for name, curve in curves_of(levels).items():
        numbers = [stop.level.number for stop in curve]
        values = _interpolated(curve, settled)
        expected |= {(n, name): value for n, value in zip(numbers, values, strict=True)}
        for number, limit in limits_along(curve, settled).items():
            limits[number][name] = limit
    is_open = np.array([level.number not in settled for level in levels])
    gaps = np.ones(len(levels)) if is_open.all() else distance_transform_cdt(is_open)
    return {
        one.number: NeighbourConstraints(
            limits[one.number], [expected[one.number, lever.name] for lever in one.levers], int(gap)
        )
        for one, gap in zip(levels, gaps, strict=True)
    }


def _interpolated(curve: Sequence[Stop], settled: Container[int]) -> list[float]:
    """The designer's own defaults, moved as the nearest rows on either side were."""
    defaults = np.array([stop.lever.default for stop in curve], float)
    # A row that missed its targets may have been pushed to an extreme, which no other should copy.
    known = [
        index
        for index, (level, _, _) in enumerate(curve)
        if level.number in settled and (is_pinned(level) or level.row.status != "out_of_reach")
    ]
    moves = [curve[index].value - defaults[index] for index in known]
    values = defaults + (np.interp(range(len(curve)), known, moves) if known else 0)
    return [*values.round(6).tolist()]
