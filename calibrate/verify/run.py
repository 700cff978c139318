"""`verify`: measure the table as it ships, on seeds that tuning never uses."""

import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from calibrate.export.signatures import changes, changes_in_words
from calibrate.games import Trials
from calibrate.games.metrics import SECONDS_OF_CLEARS, Metric
from calibrate.measure.cache_validation import forget_trials, validate_cache
from calibrate.measure.guards import Guards
from calibrate.measure.runner import Runner, Workers
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series, check_trials
from calibrate.plan import LevelPlan, Staleness, by_verb, resolve, stale_levels
from calibrate.plan.coherence import stale_rules
from calibrate.plan.refuted import update_refuted
from calibrate.plan.stars import stale_stars
from calibrate.plan.targets import assess, assessments
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.stats.median import judge_median
from calibrate.verify.result import (
    FAR_OUT,
    Duration,
    ExtraAllowance,
    LevelVerdict,
    StarsEarned,
    TargetVerdict,
    Verification,
)

PROGRESS = Metric("progress", of="losses")
_DURATIONS: dict[str, Duration] = {"too_low": "too_short", "too_high": "too_long"}
# A level that is shown to be out is played only so far for the sake of its other targets.
MOST_ONCE_OUT = 250
# Studios sell five more moves to a player who has run out.
EXTRA = 5
EXTRA_TRIALS = 200


def verify(
    project: Project,
    *,
    levels: LevelSet | str | None = None,
    trials: int | None = None,
    fresh: bool = False,
    workers: Workers | None = None,
) -> Verification:
    """Give each level a verdict. `trials` fixes the count, which otherwise grows as needed.

    Stored trials of an earlier run are used again, unless `fresh`.
    """
    if trials is not None:
        check_trials(trials)
    with Runner(project, workers) as runner:
        plan = resolve(project, runner.description)
        chosen = plan.select(levels)
        doubted = validate_cache(runner, (level.spec for level in chosen), Purpose.VERIFY)
        for level in chosen if fresh else ():
            forget_trials(runner, level.spec, {Purpose.VERIFY})
        replayed = changes(runner, chosen)
        # A width belongs to a builder, so one level of each verb will show a wrong one.
        inspected = {first.number for first, *_ in by_verb(chosen).values()}
        work = partial(_at_design_width, Guards.of(plan.game), inspected, trials)
        found = runner.run_each("Verifying", chosen, work)
        verdicts = {number: verdict for number, (verdict, _) in found.items()}
        chosen = [_judged(level, verdicts.get(level.number), doubted) for level in chosen]
        for level in chosen:
            if level.refuted and not plan.by_level[level.number].refuted:
                # They may be what misled the tuner.
                forget_trials(runner, level.spec, {Purpose.SEARCH, Purpose.CONFIRM})
    update_refuted(project, verdicts, (level.row for level in chosen if level.refuted))
    stale = {}
    if plan.table:
        stale = stale_levels(chosen, doubted) | stale_stars(chosen) | stale_rules(plan.levels)
    if plan.orphan_rows:
        stale[Staleness.NOT_IN_GAME] = sorted(plan.orphan_rows)
    result = Verification(
        game=plan.game.name,
        width=plan.game.design_width,
        has_table=plan.table is not None,
        levels=list(verdicts.values()),
        stale=stale,
        locked=[level.number for level in chosen if level.locked],
        missed_by_tune=[
            level.number
            for level in chosen
            if level.row.reason and not (level.staleness() or level.number in doubted)
        ],
        play_differently=[level for level, change in replayed.items() if change],
        warnings=[*changes_in_words(replayed), *plan.corrections.warnings()],
        failures=runner.failures,
        trials_played=runner.played,
        trials_reused=sum(reused for _, reused in found.values()),
        seconds_are_estimates=plan.game.seconds_are_estimates,
    )
    project.save_result("verify", result)
    return result


def _judged(level: LevelPlan, verdict: LevelVerdict | None, doubted: set[int]) -> LevelPlan:
    """The level, refuted if its row is wrong and nothing else would have `tune` measure it."""
    row, unjudged = level.row, replace(level, refuted=False)
    if verdict is None or (level.refuted and verdict.verdict == "undecided"):
        return level
    if row.rate is None or verdict.excuse or level.number in doubted or unjudged.staleness():
        return unjudged
    low, high = verdict.interval
    is_far_off = not low - FAR_OUT <= row.rate <= high + FAR_OUT
    return replace(level, refuted=verdict.is_out if row.status == "in_band" else is_far_off)


def _at_design_width(
    guards: Guards, inspected: set[int], count: int | None, level: LevelPlan, sampler: Sampler
) -> tuple[LevelVerdict, int]:
    """With the count of stored trials that it used."""
    if level.number in inspected:
        guards.built_at_design_width(sampler, level.deal)
    return verify_level(level, sampler, count), sampler.reused


def verify_level(level: LevelPlan, sampler: Sampler, count: int | None = None) -> LevelVerdict:
    series = Series.of(level.deal, Purpose.VERIFY, level.profile)
    if count is None:
        for assessment in assessments(partial(sampler.trials, series), level.band, level.targets):
            if assessment.verdict != "undecided" and assessment.rate.trials >= MOST_ONCE_OUT:
                break
    else:
        assessment = assess(sampler.trials(series, count), level.band, level.targets)
    found = assessment.rate
    trials = sampler.trials(series, found.trials)
    lost = next((i for i, outcome in enumerate(trials.outcomes) if outcome != "cleared"), None)
    seconds, target = SECONDS_OF_CLEARS.values(trials), level.duration
    timing = judge_median(target.metric.values(trials), target.range).verdict if target else ""
    own_metrics = [name for name in trials.metrics or () if name not in ("seconds", "progress")]
    return LevelVerdict(
        level=level.number,
        verb=level.verb,
        verdict=assessment.verdict,
        rate=found.rate,
        interval=found.interval,
        trials=found.trials,
        band=level.band,
        intensity=series.intensity,
        salt=series.salt,
        knobs=series.knobs,
        profile=series.profile,
        fingerprint=level.spec.fingerprint,
        outcomes=dict(Counter(trials.outcomes)),
        lost_seed=None if lost is None else series.seeds(lost, lost + 1)[0],
        seconds=statistics.median(seconds) if seconds else None,
        seconds_band=target.range if target else None,
        duration=_DURATIONS.get(timing),
        excuse=level.reason_to_miss,
        medians={
            metric.name: statistics.median(values)
            for metric in (*(Metric(name, "clears") for name in own_metrics), PROGRESS)
            if (values := metric.values(trials))
        },
        targets=[
            TargetVerdict(
                metric=one.metric.name,
                of=one.metric.of,
                range=one.range,
                verdict=median.verdict,
                median=median.median,
                interval=median.interval,
                runs=median.count,
            )
            for one, median in zip(level.targets, assessment.medians, strict=True)
        ],
        extra=[*_extra_allowances(level, count or EXTRA_TRIALS, sampler)],
        stars=_stars_earned(level, trials),
        problems=_problems(level, sampler),
    )


def _problems(level: LevelPlan, sampler: Sampler) -> list[str]:
    """The safety checks that cost trials are run only where `tune` found nothing fit to ship."""
    guards = Guards.of(sampler.game.describe())
    problems = [*guards.problems(sampler, level.deal)]
    if problems or not level.row.is_unfit:
        return problems
    rejection = guards.rejection(sampler, level.deal, may_self_clear=level.may_self_clear)
    return [rejection] if rejection else []


def _stars_earned(level: LevelPlan, trials: Trials) -> StarsEarned | None:
    row, rule = level.row, level.row.stars_for
    if not (row.stars and rule and (results := Metric(rule.metric, "clears").values(trials))):
        return None
    return StarsEarned(
        metric=rule.metric,
        better=rule.better,
        thresholds=row.stars,
        shares=tuple(rule.share_meeting(mark, results) for mark in row.stars),
        wanted=(level.star_rule or rule).shares,
        par=row.par,
        par_share=None if row.par is None else rule.share_meeting(row.par, results),
        clears=len(results),
    )


def _extra_allowances(level: LevelPlan, count: int, sampler: Sampler) -> Iterator[ExtraAllowance]:
    """One batch at the higher limit also shows which of its clears the shipped limit would stop."""
    for lever, limit in zip(level.levers, level.values, strict=True):
        if lever.caps and (raised := lever.nearest(limit + EXTRA)) > limit:
            series = Series.of(lever.set_in(level.deal, raised), Purpose.VERIFY, level.profile)
            used = Metric(lever.caps, "clears").require(sampler.trials(series, count))
            rescued = sum(value > limit for value in used)
            losses = count - len(used) + rescued
            yield ExtraAllowance(
                lever=lever.name,
                extra=round(raised - limit, 9),
                rate=len(used) / count,
                rescued=rescued / losses if losses else None,
                trials=count,
            )
