"""Measure what the report shows of each shipped level: its verdict, its losses and each skill."""

import logging
import random
from collections import Counter
from collections.abc import Iterable
from functools import partial

from pydantic import BaseModel

from calibrate.errors import CalibrateError, InputError
from calibrate.games import Description
from calibrate.games.metrics import Metric
from calibrate.measure.cache_validation import validate_cache, validation_sample
from calibrate.measure.runner import Budget, Failure, Runner, Workers
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series, unpack
from calibrate.plan import LevelPlan, Target, resolve
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.verify.endings import Endings, endings
from calibrate.verify.result import LevelVerdict, Verification
from calibrate.verify.run import EXTRA, verify_level

log = logging.getLogger(__name__)

SKILLS = ("expert", "median", "novice")
# Enough to rank the skills on one level, and to give a verb's mean to within a few points.
SKILL_TRIALS = 60
DEFAULT_MINUTES = 1.0


class LevelSurvey(BaseModel):
    """`skills` has each profile's clears and trials. The rest is of the profile that is tuned."""

    verdict: LevelVerdict
    endings: Endings
    skills: dict[str, tuple[int, int]]


class Survey(BaseModel):
    """`game` is the game as it described itself in this run, or else `trouble` says why not.

    `measured` names the levels of this run. The others are carried over, and may be out of date.
    `width`, `fingerprints` and `seconds_are_estimates` are as the game last gave them. `disowned`
    names the levels whose verdicts from the last `verify` are not to be believed.
    """

    game: Description | None = None
    trouble: str | None = None
    width: int | float | None = None
    fingerprints: dict[int, str | None] = {}
    levels: dict[int, LevelSurvey] = {}
    measured: set[int] = set()
    doubted: set[int] = set()
    disowned: set[int] = set()
    failures: list[Failure] = []
    seconds_are_estimates: bool = False


def survey(
    project: Project,
    *,
    levels: LevelSet | str | None = None,
    minutes: float = DEFAULT_MINUTES,
    workers: Workers | None = None,
) -> Survey:
    """Measure as many levels as `minutes` allow, going on from the last run.

    With 0 minutes the game is only asked to describe itself. A game that fails is no error here,
    since there is still the table to report on.
    """
    if not minutes >= 0:
        raise InputError(f"--minutes: should be 0 or more, not {minutes:g}.")
    earlier = saved_survey(project)
    try:
        runner = Runner(project, workers, Budget(minutes=minutes))
    except CalibrateError as error:
        log.warning("The game cannot be started, so nothing is checked against it. %s", error)
        return earlier.model_copy(update={"trouble": str(error)})
    with runner:
        game = runner.description
        chosen = resolve(project, game).select(levels)
        fingerprints = {level.level: level.fingerprint for level in game.levels}
        result = Survey(game=game, width=game.design_width, fingerprints=fingerprints)
        result.seconds_are_estimates = game.seconds_are_estimates
        if earlier.width == result.width:
            result.levels = earlier.levels
        try:
            if minutes:
                _play(runner, chosen, result)
        except CalibrateError as error:
            log.warning("%s", error)
            result.trouble = str(error)
        result.doubted, result.failures = runner.store.doubted(), runner.failures
        carried = (one.verdict for n, one in result.levels.items() if n not in result.measured)
        for level in _unsupported(runner, carried):
            del result.levels[level]
        if verification := project.saved_result("verify", Verification):
            result.disowned = _unsupported(runner, verification.levels)
    of_this_run_alone: dict[str, object] = {
        "game": None,
        "trouble": None,
        "measured": set(),
        "failures": [],
    }
    project.save_result("survey", result.model_copy(update=of_this_run_alone))
    return result


def saved_survey(project: Project) -> Survey:
    return project.saved_result("survey", Survey) or Survey()


def still_holds(verdict: LevelVerdict, level: LevelPlan) -> bool:
    """Whether nothing that a verdict depends on is known to have changed, but for the width."""
    then = verdict.deal, verdict.fingerprint, verdict.profile, verdict.band, verdict.seconds_band
    now, seconds_band = level.tuned_for, level.duration and level.duration.range
    targets = tuple(Target(Metric(one.metric, one.of), one.range) for one in verdict.targets)
    return targets == level.targets and then == (
        level.deal,
        now.fingerprint,
        now.profile,
        now.band,
        seconds_band,
    )


def _is_complete(verdict: LevelVerdict, level: LevelPlan) -> bool:
    """New stars, or `caps` on a lever, leave the verdict true but add to what there is to say."""
    shipped = zip(level.levers, level.values, strict=True)
    limits = [one.name for one, value in shipped if one.caps and one.nearest(value + EXTRA) > value]
    stars = verdict.stars.thresholds if verdict.stars else None
    has_stars = stars == level.row.stars or not verdict.rate
    return has_stars and limits == [extra.lever for extra in verdict.extra]


def _unsupported(runner: Runner, verdicts: Iterable[LevelVerdict]) -> set[int]:
    """The levels that the game now fails on, or whose verdicts the store no longer bears out.

    The store is emptied whenever a game is caught changing behind its fingerprints, and it never
    keeps the trials of a level that has none.
    """
    levels = {level.level: level for level in runner.description.levels}
    failed = {failure.level for failure in runner.failures}

    def is_supported(verdict: LevelVerdict) -> bool:
        level = levels.get(verdict.level)
        if level is None or level.level in failed:
            return False
        if level.fingerprint is None:
            return True
        series = Series.of(verdict.deal, Purpose.VERIFY, verdict.profile)
        stored = unpack(runner.store.load(runner.cache_key(level)).get(series.key, b""))
        return Counter(stored.outcomes[: verdict.trials]) == verdict.outcomes

    return {verdict.level for verdict in verdicts if not is_supported(verdict)}


def _play(runner: Runner, chosen: list[LevelPlan], result: Survey) -> None:
    sample = validation_sample(runner, (level.spec for level in chosen))
    validate_cache(runner, sample, Purpose.VERIFY)
    unsupported = _unsupported(runner, (one.verdict for one in result.levels.values()))

    def is_known(level: LevelPlan) -> bool:
        one = result.levels.get(level.number)
        is_provable = level.spec.fingerprint and level.number not in unsupported
        holds = one and still_holds(one.verdict, level) and _is_complete(one.verdict, level)
        # An assertion can be mended with no change to the fingerprint, so the game is asked again.
        return bool(one and is_provable and holds and not one.verdict.problems)

    due = [level for level in chosen if not is_known(level)]
    # If time runs out, the levels that were reached are a fair sample.
    random.Random(0).shuffle(due)
    skills = [skill for skill in SKILLS if skill in runner.description.profiles]
    found = runner.run_each("Measuring for the report", due, partial(_survey, skills))
    result.levels |= found
    result.measured = set(found)
    if left := len(due) - len(found) - len(runner.failures):
        log.warning(
            "Time ran out with %d of %d levels left. Run again to go on, or raise --minutes.",
            left,
            len(chosen),
        )


def _survey(skills: list[str], level: LevelPlan, sampler: Sampler) -> LevelSurvey:
    """These are the seeds of `verify`, so each command finds the other's trials in the store."""
    verdict = verify_level(level, sampler)
    trials = {
        profile: sampler.trials(Series.of(verdict.deal, Purpose.VERIFY, profile), count)
        for profile, count in (
            dict.fromkeys(skills, SKILL_TRIALS) | {verdict.profile: verdict.trials}
        ).items()
    }
    return LevelSurvey(
        verdict=verdict,
        endings=endings(trials[verdict.profile]),
        skills={profile: (one.clears, len(one.outcomes)) for profile, one in trials.items()},
    )
