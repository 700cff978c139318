"""The bot's side of an audit: measured on the deals that players played, or read from a file."""

import math
import statistics
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd

from calibrate.audit.drop import BOT, DEAL, Drop
from calibrate.games import Deal, Description, Trials
from calibrate.games.interface import Number
from calibrate.measure.cache_validation import validate_cache
from calibrate.measure.runner import Job, Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan
from calibrate.project.table import LARGEST_INTENSITY, LARGEST_SALT
from calibrate.stats.estimator import judge
from calibrate.telemetry import SUMS

# A game that deals every player another salt would otherwise be measured without end.
MOST_DEALS_A_LEVEL = 12
BEST_SHARE_OF_RUNS = 0.25


class BotReading(NamedTuple):
    """The `BOT` columns of one deal. `best_runs` is the mean progress of the best quarter."""

    trials: int
    clears: int
    seconds: float
    progress: float
    best_runs: float


def played_series(
    drop: Drop, level_plans: Mapping[int, LevelPlan], game: Description
) -> dict[int, Series]:
    """What the bot must play for each row of `drop.deals` that names a deal the game can build."""
    deals = (
        drop.deals[~drop.excluded]
        .dropna(subset="level")
        .sort_values("attempts", ascending=False, kind="stable")
    )
    series = {}
    for row, played in deals.groupby("code").head(MOST_DEALS_A_LEVEL).to_dict("index").items():
        level_plan = level_plans[played["level"]]
        width = played["width"] if "width" in game.capabilities else math.nan
        if deal := _deal(level_plan, played["intensity"], played["salt"], played["lever"], width):
            series[int(str(row))] = Series.of(deal, Purpose.AUDIT, level_plan.profile)
    return dict(sorted(series.items()))


def measure_bot(
    runner: Runner, level_plans: Mapping[int, LevelPlan], series: Mapping[int, Series], trials: int
) -> dict[int, BotReading]:
    """Play `trials` trials of each series: a count that, unlike a verdict's, no band can move."""
    rows: dict[int, list[int]] = {}
    for row, one in series.items():
        rows.setdefault(one.level, []).append(row)
    jobs = {
        level: Job(level_plans[level].spec, partial(_play, [series[row] for row in own], trials))
        for level, own in rows.items()
    }
    return {
        row: reading
        for level, readings in runner.run("Measuring the bot", jobs).items()
        for row, reading in zip(rows[level], readings, strict=True)
    }


def with_measured_bot(
    drop: Drop, runner: Runner, level_plans: Mapping[int, LevelPlan], trials: int
) -> Drop:
    series = played_series(drop, level_plans, runner.description)
    played = {one.level for one in series.values()}
    validate_cache(runner, (level_plans[level].spec for level in played), Purpose.AUDIT)
    readings = measure_bot(runner, level_plans, series, trials)
    columns = pd.DataFrame(list(readings.values()), list(readings), BOT, dtype=float)
    columns["verdict"] = [
        judge(reading.clears, trials, level_plans[series[row].level].band).verdict
        for row, reading in readings.items()
    ]
    columns = columns.reindex(drop.deals.index)
    columns["tags"] = [
        level_plans[level].spec.tags if level in level_plans else ()
        for level in drop.deals["level"]
    ]
    return drop.having(columns)


def with_bot_from_file(drop: Drop, bot: pd.DataFrame) -> Drop:
    """Join on all that both sides name. A verb's total is held against all of the verb's rows.

    The deals gain `bot_deals`, the number of the bot's that each is held against.
    """
    deals, bot = drop.deals.copy(), bot.assign(deals=1)
    for part in DEAL:
        both = {*deals.dropna(subset=part)["level"]} & {*bot.dropna(subset=part)["level"]}
        if part == "width":
            # No width is the design width, if the bot has played that too.
            both |= {*bot.dropna(subset=part)["level"]} & {*bot.loc[bot[part].isna(), "level"]}
        for side in (deals, bot):
            side[part] = side[part].where(side["level"].isin(both))
    # Level 1 of one verb need not be level 1 of another.
    shared_names = bot.groupby("level")["verb"].nunique().gt(1).any()
    by_level = _joined(deals, bot, ["level", *["verb"] * bool(shared_names), *DEAL])
    sums = by_level.where(deals["level"].notna(), _joined(deals, bot, ["verb"]))
    columns = {
        "bot_trials": sums["attempts"],
        "bot_clears": sums["clears"],
        "bot_seconds": sums["seconds_sum"] / sums["seconds_count"],
        "bot_progress": sums["progress_sum"] / sums["progress_count"],
        "bot_deals": sums["deals"],
    }
    return drop.having(pd.DataFrame(columns))


def _joined(deals: pd.DataFrame, bot: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    summed = [*SUMS, "deals"]
    sums = bot.groupby(keys, dropna=False, sort=False)[summed].sum().reset_index()
    alike = dict.fromkeys(keys, object)
    return deals[keys].astype(alike).merge(sums.astype(alike), how="left")[summed].astype(float)


def _deal(
    level_plan: LevelPlan, intensity: float, salt: float, value: float, width: float
) -> Deal | None:
    lever, knobs = level_plan.spec.lever, {}
    if lever:
        knobs[lever.name] = lever.default if math.isnan(value) else _number(value)
        if not lever.min <= knobs[lever.name] <= lever.max:
            return None
    if not (0 < intensity <= LARGEST_INTENSITY and 0 <= salt <= LARGEST_SALT) or salt % 1:
        return None
    return Deal(
        level=level_plan.number,
        intensity=intensity,
        salt=int(salt),
        knobs=knobs,
        width=_number(width) if width > 0 else None,
    )


def _number(value: float) -> Number:
    return int(value) if value.is_integer() else value


def _play(series: Sequence[Series], count: int, sampler: Sampler) -> list[BotReading]:
    return [_reading(sampler.trials(one, count)) for one in series]


def _reading(trials: Trials) -> BotReading:
    progress = sorted(trials.progress or [math.nan], reverse=True)
    return BotReading(
        trials=len(trials.outcomes),
        clears=trials.clears,
        seconds=statistics.fmean(trials.seconds or [math.nan]),
        progress=statistics.fmean(progress),
        best_runs=statistics.fmean(progress[: math.ceil(BEST_SHARE_OF_RUNS * len(progress))]),
    )
