"""Work on levels one by one, with no regard to their neighbours."""

from collections.abc import Callable, Sequence
from functools import partial

from calibrate.measure.guards import Guards
from calibrate.measure.runner import Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.worker import Result
from calibrate.plan import LevelPlan
from calibrate.plan.coherence import has_rules
from calibrate.tune.level import LevelTuner
from calibrate.tune.neighbours import NeighbourConstraints
from calibrate.tune.searches import needs_joint_search


def stands_alone(level: LevelPlan) -> bool:
    """Whether its setting owes nothing to those of the levels around it."""
    return level.spec.fixed or not (needs_joint_search(level) or has_rules(level))


def step_for_each(
    runner: Runner, label: str, levels: Sequence[LevelPlan], step: Callable[[LevelTuner], Result]
) -> dict[int, Result]:
    return runner.run_each(label, levels, partial(_take_step, step, Guards.of(runner.description)))


def _take_step(
    step: Callable[[LevelTuner], Result], guards: Guards, level: LevelPlan, sampler: Sampler
) -> Result:
    return step(LevelTuner(level, NeighbourConstraints(), guards, sampler))
