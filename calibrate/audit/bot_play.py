"""Pair players with a bot that plays the same deals in the running game."""

import math
import statistics
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import partial
from typing import Any, TypeVar

import pandas as pd

from calibrate.audit.cohort import with_cohort_rates
from calibrate.audit.metric_values import Medians, MetricValues, medians_of
from calibrate.audit.pairing import Pairing, name_any_levels, unknown_exclusions
from calibrate.audit.source import TelemetrySource
from calibrate.audit.totals import BOT, DealTotals
from calibrate.errors import InputError
from calibrate.games import Deal, Description, Trials
from calibrate.games.interface import RULES, Number
from calibrate.games.metrics import Metric
from calibrate.measure.cache_validation import validate_cache
from calibrate.measure.runner import Job, Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.phrases import count
from calibrate.plan import LevelPlan, ProjectPlan
from calibrate.project.audit_settings import AuditSettings
from calibrate.project.files import suggest
from calibrate.project.table import LARGEST_INTENSITY, LARGEST_SALT
from calibrate.stats.estimator import judge
from calibrate.tabular import spellings
from calibrate.telemetry import KnownLevel, LevelName, Telemetry
from calibrate.telemetry.game_columns import KNOBS, METRICS, USUAL_METRICS

# A game that deals every player another salt would otherwise be measured without end.
MOST_DEALS_A_LEVEL = 12
BEST_SHARE_OF_RUNS = 0.25

Key = TypeVar("Key", bound=Hashable)
Summary = TypeVar("Summary")


def pair_with_game(
    runner: Runner, plan: ProjectPlan, source: TelemetrySource, settings: AuditSettings
) -> Pairing:
    game = plan.game
    verbs: dict[LevelName, str] = {level.number: level.verb for level in plan.levels}
    if slips := unknown_exclusions(settings, {*verbs.values()}):
        raise InputError(slips[0])
    known: dict[LevelName, KnownLevel] = {
        one.number: KnownLevel(one.verb, tuple(one.deal.knobs)) for one in plan.levels
    }
    metrics = _expected_metrics(plan)
    while True:
        telemetry = source.read(known, metrics)
        totals = DealTotals.of(telemetry.tallies, verbs, game.design_width).excluding(settings)
        totals, medians = _with_measured_bot(totals, runner, plan, settings.trials)
        # A game names its metrics only when it plays, so a column for one may come to light late.
        reported = {metric.name for metric in medians}
        if not (unread := _with_columns(_may_go_bare(reported, plan) - metrics, telemetry)):
            break
        metrics |= unread
    totals = with_cohort_rates(totals, telemetry)
    failed = totals.deals["level"].isin([failure.level for failure in runner.failures])
    warnings = list(_warnings(totals.deals[~failed & ~totals.excluded], game))
    warnings += [
        f"`{column}` is not used, since the game reports no `{name}`. "
        + suggest(name, sorted(reported))
        for name, column in telemetry.metrics.items()
        if reported and name not in (*reported, *USUAL_METRICS)
    ]
    return Pairing(
        totals,
        telemetry.report,
        game.name,
        warnings,
        plan,
        runner.failures,
        runner.played,
        values=MetricValues(telemetry, totals, reported),
        bot_medians=medians,
        is_one_sided=telemetry.is_one_sided,
    )


def played_series(totals: DealTotals, plan: ProjectPlan) -> dict[int, Series]:
    """What the bot must play for each row of `totals` that names a deal the game can build."""
    deals = totals.deals[~totals.excluded].dropna(subset="level")
    if "width" not in plan.game.capabilities:
        deals = deals.assign(width=math.nan)
    most_tried = deals.sort_values("attempts", ascending=False, kind="stable").groupby("code")
    series = {}
    for row, played in most_tried.head(MOST_DEALS_A_LEVEL).sort_index().to_dict("index").items():
        level = plan.by_level[played["level"]]
        if deal := deal_played(level, played):
            series[int(str(row))] = Series.of(deal, Purpose.AUDIT, level.profile)
    return series


def play_series(
    runner: Runner,
    plan: ProjectPlan,
    label: str,
    series: Mapping[Key, Series],
    trials: int,
    summarise: Callable[[Trials], Summary],
) -> dict[Key, Summary]:
    """Play `trials` trials of each series: a count that, unlike a verdict's, no band can move."""
    by_level: dict[int, dict[Key, Series]] = {}
    for key, one in series.items():
        by_level.setdefault(one.level, {})[key] = one
    jobs = {
        level: Job(plan.by_level[level].spec, partial(_play, own, trials, summarise))
        for level, own in by_level.items()
    }
    return {key: one for own in runner.run(label, jobs).values() for key, one in own.items()}


def _expected_metrics(plan: ProjectPlan) -> set[str]:
    """Those that are known before any play, so that most telemetry is read only once."""
    targets = {target.metric.name for level in plan.levels for target in level.targets}
    capped = {lever.caps for level in plan.levels for lever in level.levers if lever.caps}
    built_in = ("moves",) if RULES in plan.game.capabilities else ()
    return targets | capped | {*built_in} | _may_go_bare({*USUAL_METRICS}, plan)


def _may_go_bare(metrics: set[str], plan: ProjectPlan) -> set[str]:
    """A column that is named for a level's one `lever` is that lever, unless the project asks."""
    return metrics - {level.spec.lever.name for level in plan.levels if level.spec.lever}


def _with_columns(metrics: set[str], telemetry: Telemetry) -> set[str]:
    unread = metrics - telemetry.metrics.keys()
    return {
        name
        for name in unread
        if {*spellings(name), *spellings(METRICS + name)} & telemetry.column_keys
    }


def _with_measured_bot(
    totals: DealTotals, runner: Runner, plan: ProjectPlan, trials: int
) -> tuple[DealTotals, Medians]:
    series = played_series(totals, plan)
    played = {one.level for one in series.values()}
    validate_cache(runner, (plan.by_level[level].spec for level in played), Purpose.AUDIT)
    measured = play_series(runner, plan, "Measuring the bot", series, trials, _summary)
    medians: Medians = {}
    for row, (_, own) in measured.items():
        for metric, median in own.items():
            medians.setdefault(metric, {})[row] = median
    columns = pd.DataFrame([one for one, _ in measured.values()], list(measured), BOT, dtype=float)
    columns["verdict"] = [
        judge(int(clears), trials, plan.by_level[series[row].level].band).verdict
        for row, clears in zip(measured, columns["bot_clears"], strict=True)
    ]
    tags = {level.number: level.spec.tags for level in plan.levels}
    columns = columns.reindex(totals.deals.index)
    columns["tags"] = [tags.get(level, ()) for level in totals.deals["level"]]
    return totals.having(columns), medians


def deal_played(level: LevelPlan, played: Mapping[Hashable, Any]) -> Deal | None:
    intensity, salt, width = played["intensity"], played["salt"], played["width"]
    if not (0 < intensity <= LARGEST_INTENSITY and 0 <= salt <= LARGEST_SALT) or salt % 1:
        return None
    width = _number(width) if width > 0 else None
    deal = Deal(level=level.number, intensity=intensity, salt=int(salt), width=width)
    for lever in level.levers:
        given = played.get(KNOBS + lever.name, math.nan) if lever.in_knobs else math.nan
        value = lever.value_in(deal) if math.isnan(given) else _number(given)
        if not lever.limits[0] <= value <= lever.limits[1]:
            return None
        deal = lever.set_in(deal, value)
    return deal


def _number(value: float) -> Number:
    return int(value) if value.is_integer() else value


def _play(
    series: Mapping[Key, Series],
    trials: int,
    summarise: Callable[[Trials], Summary],
    sampler: Sampler,
) -> dict[Key, Summary]:
    return {key: summarise(sampler.trials(one, trials)) for key, one in series.items()}


def _summary(trials: Trials) -> tuple[list[float], dict[Metric, float]]:
    """The figures in `BOT`, and the medians. The best runs are those with the most progress."""
    seconds, progress = (Metric(name).values(trials) for name in ("seconds", "progress"))
    best = sorted(progress, reverse=True)[: math.ceil(BEST_SHARE_OF_RUNS * len(progress))]
    means = (statistics.fmean(values or [math.nan]) for values in (seconds, progress, best))
    return [len(trials.outcomes), trials.clears, *means], medians_of(trials)


def _warnings(deals: pd.DataFrame, game: Description) -> Iterator[str]:
    unmeasured = deals[deals["bot_trials"].isna()]
    if unmeasured["level"].isna().any():
        yield "Totals for a whole level type name no level to play. Pass the bot's with --bot FILE."
    if len(unmeasured := unmeasured.dropna(subset="level")):
        yield (
            f"The bot did not play {count(len(unmeasured), 'version')} of "
            f"{name_any_levels(unmeasured['level'])}, so {unmeasured['attempts'].sum():,} attempts "
            f"are not compared. It plays a level's {MOST_DEALS_A_LEVEL} most played versions, and "
            "none with a setting or layout seed (`salt`) that the game cannot have."
        )
    if deals["width"].notna().any() and "width" not in game.capabilities:
        yield (
            "The game cannot build at another width, so players on other widths are compared "
            "with a bot that played a different game. Leave them out with --where width=N."
        )
