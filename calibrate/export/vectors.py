"""A few measured trials, with which a game's own test proves that its shipping build plays them."""

import json
from collections.abc import Sequence
from functools import partial

from calibrate.errors import GameError
from calibrate.export.render import NOTICE
from calibrate.measure.runner import Runner, Workers
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan, by_verb, resolve
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet

VECTORS_FILE = "vectors.json"
VECTORS_FORMAT = 1
# Enough that a wrong deal is all but sure to show, even in a game that gives only outcomes.
SEEDS_PER_DEAL = 24
_RESULTS = {"outcomes", "seconds", "progress", "digests"}


def vectors_text(project: Project, levels: LevelSet | str | None, workers: Workers | None) -> str:
    """JSON with one deal a line. Its seeds are the first that `verify` plays."""
    with Runner(project, workers) as runner:
        plan = resolve(project, game := runner.description)
        chosen = _telling(plan.levels) if levels is None else plan.select(levels)
        work = partial(_vector, "record" in game.capabilities)
        vectors = runner.run_each("Playing vectors", chosen, work, here=levels is None)
    if failures := runner.failures:
        raise GameError(f"Nothing is written, since the game kept failing.\n{failures[0].message}")
    head = {"generated": NOTICE, "format": VECTORS_FORMAT, "width": game.design_width}
    keys = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in head.items())
    deals = ",\n".join(f"    {vector}" for vector in vectors.values())
    return f'{{\n{keys}  "vectors": [\n{deals}\n  ]\n}}\n'


def _telling(levels: Sequence[LevelPlan]) -> list[LevelPlan]:
    """Both ends, and in each verb the deals that a build which ignored the table gets wrong."""
    chosen = {levels[0].number, levels[-1].number}
    for own in by_verb(levels).values():
        chosen.add(max(own, key=lambda level: level.row.salt).number)
        chosen.add(max(own, key=_distance_from_untuned).number)
    return [level for level in levels if level.number in chosen]


def _distance_from_untuned(level: LevelPlan) -> float:
    shipped = zip(level.levers, level.values, strict=True)
    return sum(abs(value - lever.default) for lever, value in shipped)


def _vector(record: bool, level: LevelPlan, sampler: Sampler) -> str:
    series = Series.of(level.deal, Purpose.VERIFY, level.profile)
    request = series.request(0, SEEDS_PER_DEAL).model_copy(update={"record": record})
    trials = sampler.play_afresh(request)
    return json.dumps(
        request.model_dump(include={"level", "intensity", "salt", "knobs", "profile", "seeds"})
        | trials.model_dump(include=_RESULTS, exclude_none=True)
    )
