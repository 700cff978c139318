"""`forecast`: measure the bot on both tables, turn that into players' rates, and follow them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from calibrate.audit.source import TelemetrySource
from calibrate.errors import GameError
from calibrate.forecast.assumptions import Assumptions
from calibrate.forecast.bot_rates import BotRate, LevelVersion, earlier, measure, shipping
from calibrate.forecast.ease import predict_ease
from calibrate.forecast.observed import Observed
from calibrate.forecast.outlook import Outlook
from calibrate.forecast.result import Forecast, LevelForecast
from calibrate.measure.runner import Runner, Workers
from calibrate.plan import ProjectPlan, resolve
from calibrate.players.run import check_quit_after_days
from calibrate.project.folder import Project
from calibrate.project.level_set import name_levels
from calibrate.project.table import Row, read_table
from calibrate.tabular import Floats
from calibrate.telemetry import ReadOptions
from calibrate.telemetry.folder import TELEMETRY_FOLDER, find_files

COHORT_WITH_NO_DATA = 1000
NOT_AN_EXPERIMENT = (
    "Quitting is fitted from observation, which is not an experiment. Players who failed more were "
    "seen to leave more, but that does not show that they would stay if a level were easier, or "
    "that none would be bored. Test an important change on a random group of players."
)


@dataclass(frozen=True)
class Scenario:
    """The tables to compare. With `use_rows`, a row's own rate is taken in place of new trials."""

    plan: ProjectPlan
    earlier_rows: Mapping[int, Row]
    observed: Observed | None
    assumptions: Assumptions
    use_rows: bool = False


def forecast(
    project: Project,
    files: Sequence[Path | str] = (),
    *,
    table: Path | str | None = None,
    reading: ReadOptions | None = None,
    assumptions: Assumptions | None = None,
    quit_after_days: float | None = None,
    workers: Workers | None = None,
) -> Forecast:
    """Predict how a new cohort would fare on the table as it now stands.

    The players are those of `files`, or of the project's telemetry/, or else `assumptions`.
    `table` is the levels.json that players had, where the telemetry does not say.
    """
    check_quit_after_days(quit_after_days)
    rows = read_table(Path(table)).by_level() if table else {}
    with Runner(project, workers) as runner:
        plan, observed = resolve(project, runner.description), None
        if files or has_telemetry(project):
            source = TelemetrySource.of(project, files, reading, table, None)
            observed = Observed.read(source, plan, quit_after_days)
        scenario = Scenario(plan, rows, observed, assumptions or Assumptions())
        result = forecast_of(scenario, runner, project.config.audit.trials)
    project.save_result("forecast", result)
    return result


def has_telemetry(project: Project) -> bool:
    return bool(find_files(project.root / TELEMETRY_FOLDER))


def forecast_of(scenario: Scenario, runner: Runner, trials: int) -> Forecast:
    plan, observed, assumptions = scenario.plan, scenario.observed, scenario.assumptions
    population, numbers = observed.population if observed else None, list(plan.by_level)
    after, before, played = _versions(scenario)
    every_played = {one.level for one in played.values()}
    if scenario.use_rows:
        in_a_table = {*after, *before}
        played = {number: one for number, one in played.items() if one in in_a_table}
    bot = measure(runner, plan, dict.fromkeys([*after, *before, *played.values()]), trials)
    if runner.failures:
        raise GameError(
            f"No forecast was made, since the game kept failing on "
            f"{name_levels(one.level for one in runner.failures)}.\n{runner.failures[0].message}"
        )
    cohorts = (
        [population.skill.best, *population.skill.draws] if population else assumptions.cohorts()
    )
    fitted = observed.chances(numbers) if observed else None
    chances = fitted or assumptions.chances(len(numbers))
    ease = predict_ease(plan, bot, cohorts, played)

    def outlook(versions: list[LevelVersion]) -> Outlook:
        seconds = _seconds(versions, before or after, bot, observed)
        return Outlook.of(cohorts, chances, ease[versions].to_numpy(), seconds)

    now, then = outlook(after), outlook(before) if before else None
    cohort = int(population.histories.is_beginner.sum()) if population else COHORT_WITH_NO_DATA
    levels = [
        LevelForecast(
            **dict(figures := now.level(place)),
            level=number,
            players=round(cohort * figures.reach),
            changed=bool(before) and before[place] != after[place],
            before=then and then.level(place),
        )
        for place, number in enumerate(numbers)
    ]
    assumed = [*assumptions.in_words(of_skill=not population, of_quitting=not fitted)]
    if older := every_played - {one.level for one in played.values()}:
        assumed.append(
            f"The telemetry of {name_levels(older)} is from an older table, so there the clear "
            "rates rest on the bot. `calibrate forecast` plays those versions, and is surer."
        )
    elif not (played or plan.corrections.verbs):
        assumed.insert(0, "Players clear as often as the bot. It has not been checked against any.")
    unused = assumptions.unused(of_skill=bool(population), of_quitting=bool(fitted))
    return Forecast(
        simulated=plan.corrections.simulated or bool(observed and observed.report.simulated),
        from_telemetry=population is not None,
        cohort=cohort,
        totals=now.total(),
        before=then and then.total(),
        change=then and now.total(less=then),
        levels=levels,
        assumptions=assumed,
        warnings=[*[NOT_AN_EXPERIMENT] * bool(fitted), *_warnings(scenario, played), *unused],
        trials_played=runner.played,
    )


def _versions(
    scenario: Scenario,
) -> tuple[list[LevelVersion], list[LevelVersion], dict[int, LevelVersion]]:
    """The table's versions, the earlier table's if there is one, and the telemetry's by number."""
    plan, use_rows = scenario.plan, scenario.use_rows
    after = {one.number: shipping(one, use_rows=use_rows) for one in plan.levels}
    before = {
        number: earlier(plan.by_level[number], row, use_rows=use_rows)
        for number, row in scenario.earlier_rows.items()
        if number in after
    }
    # Where the two tables have one setting, it is the earlier that players had.
    known = {replace(one, recorded_rate=None): one for one in (*after.values(), *before.values())}
    deals = scenario.observed.deals(plan, scenario.earlier_rows) if scenario.observed else {}
    played = {
        number: known.get(one := LevelVersion.of(deal), one) for number, deal in deals.items()
    }
    before = before or {one.level: one for one in played.values()}
    return list(after.values()), list((after | before).values()) if before else [], played


def _seconds(
    versions: Sequence[LevelVersion],
    had: Sequence[LevelVersion],
    bot: Mapping[LevelVersion, BotRate],
    observed: Observed | None,
) -> Floats:
    """Players' time for an attempt, moved as the bot's is; or else the bot's, at their pace."""
    now, then = (
        np.array([bot[one].seconds or None for one in own], float) for own in (versions, had)
    )
    players = np.array(
        [observed.seconds.get(one.level) if observed else None for one in had], float
    )
    paces = (players / then)[np.isfinite(players / then)]
    from_bot = now * (np.median(paces) if len(paces) else 1)
    from_players: Floats = players * np.nan_to_num(now / then, nan=1)
    return np.where(np.isnan(players), from_bot, from_players)


def _warnings(scenario: Scenario, played: Mapping[int, LevelVersion]) -> Iterator[str]:
    plan, observed = scenario.plan, scenario.observed
    yield from plan.corrections.warnings()
    if stale := [one.number for one in plan.levels if one.staleness() and not one.locked]:
        yield (
            f"The table is out of date for {name_levels(stale)}. The forecast is of those rows as "
            "they are. Run `calibrate tune` first to forecast what will ship."
        )
    if played and (unseen := plan.by_level.keys() - {one.level for one in played.values()}):
        yield (
            f"The telemetry does not cover {name_levels(unseen)}, so there the forecast rests on "
            "the bot, and on how players left the nearest levels, if the data shows that."
        ) + " It counts no change there, unless --table gives the earlier table." * (
            not scenario.earlier_rows
        )
    if played and not scenario.earlier_rows:
        yield (
            "The versions that players had were played by the bot in today's game. If the game "
            "itself has changed since, pass the levels.json that they had with --table."
        )
    if observed:
        yield from observed.warnings
