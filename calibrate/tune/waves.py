"""Tune levels that depend on each other: the ends first, then the middle of each gap, and so on.

No two levels of a wave are next to each other without a settled one between, so a wave runs in
parallel, and its results do not depend on which worker is first.
"""

from collections.abc import Callable, Container, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from calibrate.measure.guards import Guards
from calibrate.measure.runner import Job, Runner
from calibrate.measure.sampler import Sampler
from calibrate.plan import LevelPlan, by_verb
from calibrate.plan.coherence import has_rules
from calibrate.tune.caps import CapCheck
from calibrate.tune.examine import examined
from calibrate.tune.joint import JointPrior, LevelSummaries, learn_jointly
from calibrate.tune.layouts import LayoutOwners
from calibrate.tune.level import LevelTuner, TunedLevel
from calibrate.tune.neighbours import Exclusions, NeighbourConstraints, neighbourhoods
from calibrate.tune.search import LeverGrid, generic_prior
from calibrate.tune.searches import grid_of, needs_joint_search

Step = Callable[[LevelTuner], TunedLevel | None]

# Learning takes time by the cube of the readings, and this many leave little more to learn.
MOST_READINGS = 320
LEVELS_A_PART, MOST_PARTS = 8, 4
# Under a budget, some is kept back for the rows that turn out not to hold.
RECHECK_SHARE_OF_BUDGET = 0.5


class WorkingTable:
    """The table as a tune builds it. The rows of `settled` levels will not change again.

    `before` has each level as its search found it.
    """

    def __init__(
        self, runner: Runner, levels: Sequence[LevelPlan], settled: set[int], layouts: LayoutOwners
    ) -> None:
        self._runner, self._layouts = runner, layouts
        self.levels = {level.number: level for level in levels}
        self.before = dict(self.levels)
        self._steps: dict[int, Step] = {}
        self.settled = settled
        self.tuned: dict[int, TunedLevel] = {}
        self.warnings: list[str] = []

    @property
    def has_layouts(self) -> bool:
        return bool(self._layouts.owners)

    def settle(
        self,
        label: str,
        levels: Sequence[LevelPlan],
        steps: Mapping[int, Step],
        around: Mapping[int, NeighbourConstraints],
    ) -> None:
        """Take each level's step. Where two come to the same layout, the later goes again."""
        guards = Guards.of(self._runner.description)
        self.before |= {level.number: level for level in levels}
        self._steps |= steps
        while levels:
            taken = dict(self._layouts.owners)
            jobs = {}
            for level in levels:
                neighbourhood = replace(
                    around.get(level.number, NeighbourConstraints()), taken=taken
                )
                work = partial(_take_step, steps[level.number], level, neighbourhood, guards)
                jobs[level.number] = Job(level.spec, work)
            results = self._runner.run(label, jobs)
            finished = [(one, new) for one in levels if (new := results.get(one.number))]
            again = set()
            for level, tuned in sorted(finished, key=lambda pair: _precedence(*pair)):
                # One that chose a layout that it knew to be taken has no other.
                if self._layouts.claim(tuned.row) or tuned.row.layout in taken or level.spec.fixed:
                    self.tuned[level.number] = tuned
                    self.levels[level.number] = level.with_row(tuned.row)
                    self.settled.add(level.number)
                else:
                    again.add(level.number)
            levels = [level for level in levels if level.number in again]

    def settle_again(
        self, excluded: Mapping[int, Exclusions], only_if_in_band: Container[int] = ()
    ) -> set[int]:
        """Take these levels' steps afresh. Gives those that kept their row to stay in band."""
        stayed = set()
        # A level under a rule goes alone, so that it is bound by its neighbours' new rows.
        ruled = [[number] for number in sorted(excluded) if has_rules(self.levels[number])]
        for part in ([n for n in sorted(excluded) if [n] not in ruled], *ruled):
            first = {n: (self.levels[n], self.tuned.pop(n)) for n in part}
            around: dict[int, NeighbourConstraints] = {}
            for verb in {self.levels[number].verb for number in part}:
                own = by_verb(self.levels.values())[verb]
                around |= neighbourhoods(own, self.settled - {*part})
            self.settle(
                "Tuning again",
                [self.before[number] for number in part],
                self._steps,
                {number: replace(around[number], excluded=excluded[number]) for number in part},
            )
            for number, (level, tuned) in first.items():
                if number not in self.tuned:
                    self.levels[number] = self.before[number]  # The budget is spent.
                elif number in only_if_in_band and (
                    tuned.row.status == "in_band" != self.tuned[number].row.status
                ):
                    self.levels[number], self.tuned[number] = level, tuned
                    stayed.add(number)
        return stayed


def _precedence(level: LevelPlan, tuned: TunedLevel) -> tuple[bool, bool, bool, int]:
    is_new = bool(level.row.untuned)
    return not level.spec.fixed, is_new, tuned.row.setting != level.row.setting, level.number


def _take_step(
    step: Step,
    level: LevelPlan,
    neighbourhood: NeighbourConstraints,
    guards: Guards,
    sampler: Sampler,
) -> TunedLevel | None:
    tuned = step(LevelTuner(level, neighbourhood, guards, sampler))
    return tuned and examined(level, tuned, guards, sampler)


def tune_in_waves(
    runner: Runner, draft: WorkingTable, levels: Sequence[LevelPlan], breakers: set[int]
) -> None:
    """Rows that still hold are settled first, so that the rest fit in around them."""
    shipped = [one for one in levels if not one.row.untuned and one.number not in breakers]
    rechecks: dict[int, Step] = {level.number: LevelTuner.without_search for level in shipped}
    with runner.spending_at_most(RECHECK_SHARE_OF_BUDGET):
        draft.settle("Measuring the table", shipped, rechecks, {})
    waiting = {one.number: one for one in levels if one.number not in draft.settled}
    caps = CapCheck(runner, [*draft.levels.values()], waiting.values())
    draft.warnings += caps.warnings()
    waiting = {number: caps.applied_to(level) for number, level in waiting.items()}
    total, lessons = len(waiting), _PriorLearner([*map(caps.applied_to, draft.levels.values())])
    while waiting:
        verbs = by_verb(draft.levels.values())
        around: dict[int, NeighbourConstraints] = {}
        chosen: set[int] = set()
        for verb in {level.verb for level in waiting.values()}:
            around |= neighbourhoods(verbs[verb], draft.settled)
            chosen |= {*_next_wave(verbs[verb], waiting, draft.settled)}
        wave = [waiting.pop(number) for number in [*waiting] if number in chosen]
        lessons.learn(runner, wave)
        steps: dict[int, Step] = {one.number: lessons.step(one) for one in wave}
        label = f"Tuning (up to {total - len(waiting)} of {total})"
        # Levels that are close together, and tuned at once, would often pick the same layout.
        parts = min(1 + len(wave) // LEVELS_A_PART, MOST_PARTS) if draft.has_layouts else 1
        for part in range(parts):
            draft.settle(label, wave[part::parts], steps, around)
        lessons.add(wave, draft.tuned)
        failures = {failure.level for failure in runner.failures}
        if not chosen & {*draft.tuned, *failures}:
            return  # The budget is spent.
        if not draft.tuned:
            runner.stop_if_many_failed()


def _next_wave(
    levels: Sequence[LevelPlan], waiting: Mapping[int, LevelPlan], settled: set[int]
) -> Iterator[int]:
    """One level from each gap between settled ones. An open end is closed first."""
    numbers = [one.number for one in levels if one.number in waiting or one.number in settled]
    for is_gap, run in groupby(numbers, key=waiting.__contains__):
        gap = list(run)
        if is_gap and gap[0] == numbers[0]:
            yield gap[0]
        elif is_gap:
            yield gap[-1] if gap[-1] == numbers[-1] else gap[len(gap) // 2]


class _PriorLearner:
    """What has been learned of each kind of level: one verb, with the same levers."""

    def __init__(self, levels: Sequence[LevelPlan]) -> None:
        kinds: dict[Hashable, list[LevelPlan]] = {}
        for level in filter(needs_joint_search, levels):
            kinds.setdefault(_kind(level), []).append(level)
        self._priors = {kind: _generic_prior(own) for kind, own in kinds.items()}
        self._readings: dict[Hashable, list[LevelSummaries]] = {kind: [] for kind in kinds}
        self._unlearned: set[Hashable] = set()

    def step(self, level: LevelPlan) -> Step:
        prior = self._priors[_kind(level)] if needs_joint_search(level) else generic_prior()
        return partial(LevelTuner.tune, prior=prior)

    def add(self, wave: Sequence[LevelPlan], tuned: Mapping[int, TunedLevel]) -> None:
        for level in wave:
            if level.number in tuned and (lesson := tuned[level.number].lesson):
                known = self._readings[_kind(level)]
                if sum(len(one.readings) for one in known) < MOST_READINGS:
                    known.append(lesson)
                    self._unlearned.add(_kind(level))

    def learn(self, runner: Runner, wave: Sequence[LevelPlan]) -> None:
        """Bring up to date the priors that this wave needs."""
        jobs = {
            kind: Job(level.spec, partial(_learn, self._priors[kind], self._readings[kind]))
            for level in wave
            if (kind := _kind(level)) in self._unlearned
        }
        self._priors |= runner.run("Learning from them", jobs)
        self._unlearned -= jobs.keys()


def _kind(level: LevelPlan) -> Hashable:
    return level.verb, tuple(lever.name for lever in level.levers)


def _generic_prior(levels: Sequence[LevelPlan]) -> JointPrior:
    by_lever = zip(*(map(grid_of, level.levers) for level in levels), strict=True)
    targets = [target for level in levels for target in level.targets]
    return JointPrior.generic([*map(_hull, by_lever)], [one.number for one in levels], targets)


def _hull(grids: Sequence[LeverGrid]) -> LeverGrid:
    low, high = min(grid.low for grid in grids), max(grid.high for grid in grids)
    return replace(grids[len(grids) // 2], low=low, high=high)


def _learn(prior: JointPrior, lessons: Sequence[LevelSummaries], _: Sampler) -> JointPrior:
    return learn_jointly(prior, lessons)
