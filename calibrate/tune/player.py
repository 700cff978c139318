"""Play one level at any point, for a search or for its row."""

from collections.abc import Mapping
from types import MappingProxyType

from calibrate.fingerprints import text_digest
from calibrate.games import Deal, Trials
from calibrate.measure.guards import Guards
from calibrate.measure.sameness import Runs, plays_as
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan
from calibrate.plan.targets import Assessment, assessments
from calibrate.tune.joint import Point


def series_of(level: LevelPlan, deal: Deal, purpose: Purpose = Purpose.CONFIRM) -> Series:
    if purpose == Purpose.CONFIRM and level.refuted and deal == level.deal:
        # The seeds that confirmed it by chance would only do so again.
        purpose = Purpose.VERIFY
    return Series.of(deal, purpose, level.profile)


class LevelPlayer:
    """`taken` says which level ships each layout, so that this one does not repeat it.

    `taken_runs` does the same for a game that names no layouts.
    """

    def __init__(
        self,
        level: LevelPlan,
        guards: Guards,
        sampler: Sampler,
        taken: Mapping[str, int],
        taken_runs: Mapping[Runs, str] = MappingProxyType({}),
    ) -> None:
        self._level, self._guards, self._sampler, self._taken = level, guards, sampler, taken
        self._taken_runs = taken_runs
        self._rejections: dict[Point, str | None] = {}
        self._layouts: dict[str, str | None] = {}

    def explore(self, point: Point, trials: int) -> Trials:
        return self.trials(self._level.deal_at(*point), trials, Purpose.SEARCH)

    def confirm(self, point: Point, trials: int) -> Trials:
        return self.trials(self._level.deal_at(*point), trials)

    def rejection(self, point: Point) -> str | None:
        deal = self._level.deal_at(*point)
        return self._repeat(deal) or self.unfitness(deal, in_full=False)

    def final_rejection(self, point: Point) -> str | None:
        if point not in self._rejections:
            deal = self._level.deal_at(*point)
            self._rejections[point] = self._repeat(deal) or self.unfitness(deal)
        return self._rejections[point]

    def trials(self, deal: Deal, count: int, purpose: Purpose = Purpose.CONFIRM) -> Trials:
        return self._sampler.trials(series_of(self._level, deal, purpose), count)

    def assess(self, deal: Deal) -> Assessment:
        """Play the confirmation seeds until the verdict is clear."""
        level = self._level
        for look in assessments(lambda count: self.trials(deal, count), level.band, level.targets):
            if look.verdict != "undecided":
                break
        return look

    def unfitness(self, deal: Deal, *, in_full: bool = True) -> str | None:
        may_self_clear = self._level.may_self_clear
        return self._guards.rejection(
            self._sampler, deal, may_self_clear=may_self_clear, in_full=in_full
        )

    def clears_itself(self, deal: Deal) -> bool:
        return bool(self._guards.self_clearing_seed(self._sampler, deal))

    def layout(self, deal: Deal) -> str | None:
        """A digest of the deal's layout, if the game names one."""
        key = deal.model_dump_json()
        if key not in self._layouts:
            layout = self._guards.built_at_design_width(self._sampler, deal).layout
            self._layouts[key] = None if layout is None else text_digest(layout.encode())
        return self._layouts[key]

    def _repeat(self, deal: Deal) -> str | None:
        for runs, owner in self._taken_runs.items():
            if plays_as(self._guards, deal, self._level.profile, runs, self._sampler):
                return f"it plays identically to {owner}"
        layout = self.layout(deal) if self._taken else None
        if layout is None or self._taken.get(layout, deal.level) == deal.level:
            return None
        return f"it has the same layout as level {self._taken[layout]}"
