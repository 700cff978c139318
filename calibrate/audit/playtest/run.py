"""From a project and its telemetry, if it has any, to a playtest."""

import math
import statistics
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate.audit.analysis import Analysis, analyse
from calibrate.audit.bot_play import pair_with_game, play_series
from calibrate.audit.counts import log_odds
from calibrate.audit.playtest.belief import LevelBelief
from calibrate.audit.playtest.design import MOST_ATTEMPTS, Design, choose
from calibrate.audit.playtest.result import LevelToTest, Playtest, TesterGroup
from calibrate.audit.source import TelemetrySource
from calibrate.errors import GameError, InputError
from calibrate.games import Trials
from calibrate.games.metrics import Metric
from calibrate.measure.cache_validation import validate_cache
from calibrate.measure.runner import Runner, Workers
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan, ProjectPlan, resolve
from calibrate.project.folder import Project
from calibrate.project.level_set import LevelSet
from calibrate.stats.band import ANY_RATE
from calibrate.telemetry import ReadOptions, find_files
from calibrate.telemetry.folder import TELEMETRY_FOLDER

# Enough for a rough rate and length. They are the first of the audit's, which reuses them.
TRIALS = 60
USUAL_SECONDS = 60
MOST_PEOPLE = 1_000_000
MOST_MINUTES = 6000


def playtest(
    project: Project,
    files: Sequence[Path | str] = (),
    *,
    people: int,
    minutes: float,
    seconds: float | None = None,
    levels: LevelSet | str | None = None,
    table: Path | str | None = None,
    reading: ReadOptions | None = None,
    workers: Workers | None = None,
) -> Playtest:
    """Choose among `levels` for `people` who each have `minutes`. An attempt takes `seconds`.

    What is known already comes from `files`, or else from the project's telemetry/.
    """
    limits = {"people": (people, MOST_PEOPLE), "minutes": (minutes, MOST_MINUTES)}
    for name, (value, most) in (limits | {"seconds": (seconds, 60 * MOST_MINUTES)}).items():
        if value is not None and not 0 < value <= most:
            raise InputError(f"--{name} should be above 0 and at most {most:,}, not {value}.")
    analysis, warnings, simulated = None, [], False
    with Runner(project, workers) as runner:
        plan = resolve(project, runner.description)
        chosen = [level.number for level in plan.select(levels)]
        if files or find_files(project.root / TELEMETRY_FOLDER):
            source = TelemetrySource.of(project, files, reading, table, None)
            paired = pair_with_game(runner, plan, source, project.config.audit)
            warnings += [*paired.warnings, *map(str, paired.rows.unknown), *paired.rows.warnings]
            if paired.rows.doubt:
                warnings.append(f"The telemetry is not used: {paired.rows.doubt}")
            else:
                analysis, simulated = analyse(paired.totals), paired.rows.simulated
        shipped = _shipped(runner, plan)
    shipped["may_play"] = shipped.index.isin(chosen)
    if not shipped["counts"].any():
        raise InputError(
            "No playtest could improve the table: every level is locked, hand-made, out of reach "
            "or without a band."
        )
    if plan.table is None:
        warnings.append(
            "There is no table yet. Run `calibrate tune` first: testers should play it."
        )
    if seconds:
        shipped["seconds"] = seconds
    else:
        warnings += _set_seconds(shipped, analysis, plan)
    design = choose(LevelBelief.of(shipped, analysis), shipped, people, minutes)
    if not design.groups[0].levels:
        shortest = design.minutes[shipped["may_play"]].min(initial=MOST_MINUTES)
        raise InputError(
            f"No level fits in {minutes:g} minutes: the shortest is expected to take "
            f"{shortest:.1f}. --minutes is the time that each person has."
        )
    return Playtest(
        people=people,
        minutes=minutes,
        most_attempts=MOST_ATTEMPTS,
        groups=[
            TesterGroup(
                people=one.people,
                levels=shipped.index[one.levels].tolist(),
                spare_levels=shipped.index[one.spare].tolist(),
                minutes=design.minutes[one.levels].sum(),
            )
            for one in design.groups
        ],
        levels=_levels(design, shipped),
        tunable_levels=shipped["counts"].sum(),
        in_band_before=design.in_band_before,
        in_band_after=design.in_band_after,
        gain=design.gain.sum(),
        attempts_known=int(analysis.counts.attempts.sum()) if analysis else 0,
        simulated=simulated,
        warnings=warnings,
        failures=runner.failures,
        trials_played=runner.played,
    )


def _shipped(runner: Runner, plan: ProjectPlan) -> pd.DataFrame:
    """A row for each level that the bot could play, as it ships."""
    validate_cache(runner, (level.spec for level in plan.levels), Purpose.AUDIT)
    series = {one.number: Series.of(one.deal, Purpose.AUDIT, one.profile) for one in plan.levels}
    played = play_series(runner, plan, "Timing the levels", series, TRIALS, _clears_and_seconds)
    if not played:
        raise GameError(f"The game failed on every level. {runner.failures[0].message}")
    rows = {}
    for number, (clears, seconds) in sorted(played.items()):
        level = plan.by_level[number]
        band = level.tuned_for.authored or level.band
        rows[number] = {
            "verb": level.verb,
            "tags": level.spec.tags,
            "bot_log_odds": log_odds(np.array(clears), TRIALS).item(),
            "seconds": seconds,
            "low": band[0],
            "high": band[1],
            "counts": band != ANY_RATE and _can_move(level),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def _can_move(level: LevelPlan) -> bool:
    return not (level.locked or level.spec.fixed or level.row.status == "out_of_reach")


def _clears_and_seconds(trials: Trials) -> tuple[int, float]:
    return trials.clears, statistics.fmean(Metric("seconds").values(trials) or [math.nan])


def _set_seconds(shipped: pd.DataFrame, analysis: Analysis | None, plan: ProjectPlan) -> list[str]:
    """Players' own times where they are known, and the bot's at their pace elsewhere."""
    theirs = pd.Series(np.nan, shipped.index)
    if analysis:
        sums = analysis.totals.deals.groupby("level")[["seconds_sum", "seconds_count"]].sum()
        theirs = (sums["seconds_sum"] / sums["seconds_count"]).reindex(shipped.index)
    bots = shipped["seconds"].where(shipped["seconds"] > 0)
    pace = (theirs / bots).dropna()
    known = theirs.fillna(bots * (pace.median() if len(pace) else 1))
    shipped["seconds"] = known.fillna(known.median() if known.notna().any() else USUAL_SECONDS)
    if theirs.notna().any():
        return []
    if known.notna().any():
        source = "estimate" if plan.game.seconds_are_estimates else "time"
        assumed = f"the bot's {source}, {known.median():.0f} seconds on a typical level"
    else:
        assumed = f"{USUAL_SECONDS} seconds, since the game reports no `seconds`"
    return [f"An attempt is assumed to take {assumed}. If people take longer, pass --seconds."]


def _levels(design: Design, shipped: pd.DataFrame) -> list[LevelToTest]:
    people = np.zeros(len(shipped), int)
    for group in design.groups:
        people[group.levels] += group.people
    found = shipped.assign(people=people, minutes=design.minutes, gain=design.gain)[people > 0]
    rows = found.sort_values("gain", ascending=False, kind="stable").reset_index(names="level")
    return [*map(LevelToTest.model_validate, rows.to_dict("records"))]
