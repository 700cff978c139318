"""Pair players with a bot whose attempts are read from a file."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate.audit.cohort import with_cohort_rates
from calibrate.audit.metric_values import Medians, MetricValues
from calibrate.audit.pairing import (
    MOST_NAMES_SHOWN,
    Pairing,
    name_any_levels,
    unknown_exclusions,
)
from calibrate.audit.source import TelemetrySource
from calibrate.audit.totals import DealTotals
from calibrate.project.audit_settings import AuditSettings
from calibrate.project.table import Table
from calibrate.telemetry import SUMS, LevelName, Telemetry, deal_columns
from calibrate.telemetry.folder import files_in
from calibrate.telemetry.names import UNNAMED_VERB, nearest_name, spelled_like
from calibrate.telemetry.report import COUNTED_FROM_ZERO


def pair_with_file(
    source: TelemetrySource,
    bot_file: Path | None,
    table: Table | None,
    settings: AuditSettings,
    width: float | None,
    metrics: Collection[str],
    *,
    needs_deals: bool,
) -> Pairing:
    """With no `bot_file`, only the players' side is filled in."""
    verbs: dict[LevelName, str] = {row.level: row.verb for row in table.levels} if table else {}
    bot = None
    if bot_file:
        # The bot's file may lie among the players', and must not be counted as theirs.
        others = [path for path in files_in(source.files) if path.resolve() != bot_file.resolve()]
        source = replace(source, files=others or source.files)
        bot = TelemetrySource([bot_file], source.reading.for_bot()).read(None, metrics, table)
        needs_deals |= bool(bot.tallies[_tuned(bot.tallies)].notna().any(axis=None))
    players = (source if needs_deals else replace(source, project=None)).read(None, metrics, table)
    if bot is None:
        paired = Pairing(DealTotals.of(players.tallies, verbs, width), players.report, None, [])
    else:
        paired = _with_the_bots_file(players, bot, verbs, width)
    # Without the game, a verb that nobody played cannot be told from a slip.
    warnings = paired.warnings + unknown_exclusions(settings, {*paired.totals.verbs})
    totals = with_cohort_rates(paired.totals, players).excluding(settings)
    return replace(paired, totals=totals, warnings=warnings)


def _with_the_bots_file(
    telemetry: Telemetry, bot: Telemetry, verbs: Mapping[LevelName, str], width: float | None
) -> Pairing:
    name = Path(bot.report.files[0]).name
    bot_tallies = spelled_like(bot.tallies, "verb", verbs.values())
    tallies = spelled_like(telemetry.tallies, "level", bot_tallies["level"].dropna())
    tallies = spelled_like(tallies, "verb", {*verbs.values(), *bot_tallies["verb"].dropna()})
    totals = DealTotals.of(tallies, {**verbs, **_verbs_of(bot_tallies)}, width)
    if bot_tallies["level"].isna().all():
        # The bot has only a total for each verb, so the players are summed the same way.
        verb = tallies["verb"].fillna(tallies["level"].map(_verbs_of(totals.deals)))
        no_deal = dict.fromkeys(_tuned(tallies), math.nan)
        totals = DealTotals.of(tallies.assign(level=None, verb=verb, **no_deal), {}, width)
    bot_totals = DealTotals.of(bot_tallies, {**verbs, **_verbs_of(totals.deals)}, width)
    bot_deals, shared = bot_totals.deals, telemetry.metrics.keys() & bot.metrics.keys()
    sides = _comparable(totals.deals, bot_deals)
    totals = _with_bot_columns(totals, *sides)
    medians = _bot_medians(MetricValues(bot, bot_totals, shared), *sides)
    values = MetricValues(telemetry, totals, (one.name for one in medians if medians[one]))
    warnings = [f"{name}: {n:,} rows were skipped: {why}." for why, n in bot.report.skipped.items()]
    if bot.report.files == telemetry.report.files:
        warnings.append(f"{name} is both the players' file and the bot's. Pass another as --bot.")
    warnings += [f"{name}: {unknown}" for unknown in bot.report.unknown]
    warnings += [*bot.report.warnings, *_warnings(totals.deals, bot_deals)]
    return Pairing(
        totals,
        telemetry.report,
        name,
        warnings,
        values=values,
        bot_medians=medians,
        is_one_sided=telemetry.is_one_sided,
    )


def _tuned(tallies: pd.DataFrame) -> list[str]:
    """The parts of a deal that a table sets."""
    return [part for part in deal_columns(tallies.columns) if part != "width"]


def _verbs_of(rows: pd.DataFrame) -> dict[LevelName, str]:
    named = rows[["level", "verb"]].dropna()
    return dict(zip(named["level"], named["verb"], strict=True))


def _comparable(
    deals: pd.DataFrame, bot: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Both sides' deals with only the parts that both name, and the columns to join them on."""
    deals, bot = deals.copy(), bot.assign(deals=1)
    parts = deal_columns(deals.columns.intersection(bot.columns))
    for part in parts:
        if deals[part].isna().all() and bot[part].isna().all():
            continue
        both = {*deals.dropna(subset=part)["level"]} & {*bot.dropna(subset=part)["level"]}
        if part == "width":
            # No width is the design width, if the bot has played that too.
            both |= {*bot.dropna(subset=part)["level"]} & {*bot.loc[bot[part].isna(), "level"]}
        for side in (deals, bot):
            side[part] = side[part].where(side["level"].isin(both))
    # Level 1 of one verb need not be level 1 of another.
    shared_names = bot.groupby("level")["verb"].nunique().gt(1).any()
    return deals, bot, ["level", *["verb"] * bool(shared_names), *parts]


def _bot_medians(
    values: MetricValues, deals: pd.DataFrame, bot: pd.DataFrame, keys: list[str]
) -> Medians:
    both = pd.concat([side[keys].astype(object) for side in (deals, bot)], ignore_index=True)
    groups = np.asarray(both.groupby(keys, dropna=False, sort=False).ngroup(), np.intp)
    played = list(enumerate(groups[: len(deals)].tolist()))
    return {
        metric: {row: by_group[group] for row, group in played if group in by_group}
        for metric, by_group in values.medians(groups[len(deals) :]).items()
    }


def _with_bot_columns(
    totals: DealTotals, deals: pd.DataFrame, bot: pd.DataFrame, keys: list[str]
) -> DealTotals:
    """A verb's total is held against all of the verb's rows.

    The deals gain `bot_deals`, the number of the bot's that each is held against.
    """
    sums = _joined(deals, bot, keys)
    if (is_total := deals["level"].isna()).any():
        sums = sums.mask(is_total, _joined(deals, bot, ["verb"]))
    columns = {
        "bot_trials": sums["attempts"],
        "bot_clears": sums["clears"],
        "bot_seconds": sums["seconds_sum"] / sums["seconds_count"],
        "bot_progress": sums["progress_sum"] / sums["progress_count"],
        "bot_deals": sums["deals"],
    }
    return totals.having(pd.DataFrame(columns))


def _joined(deals: pd.DataFrame, bot: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    summed = [*SUMS, "deals"]
    sums = bot.groupby(keys, dropna=False, sort=False)[summed].sum().reset_index()
    alike = dict.fromkeys(keys, object)
    return deals[keys].astype(alike).merge(sums.astype(alike), how="left")[summed].astype(float)


def _warnings(deals: pd.DataFrame, bot: pd.DataFrame) -> Iterator[str]:
    unmatched = deals[deals["bot_trials"].isna()]
    levels = unmatched["level"].dropna()
    is_listed = levels.isin(bot["level"])
    if len(missing := levels[~is_listed]):
        hint = _hint(missing.iloc[0], {*bot["level"].dropna()} - {*deals["level"]})
        yield f"The bot's file has no {name_any_levels(missing)}.{hint}"
    if is_listed.any():
        yield (
            f"On {name_any_levels(levels[is_listed])}, players played a level type, version or "
            "width that the bot's file does not have, so those attempts are not compared."
        )
    # A level that the bot lacks has been named, and its verb would add nothing.
    verbs = {*deals["verb"].drop(missing.index)} - {*bot["verb"]}
    for verb in sorted(verbs)[:MOST_NAMES_SHOWN]:
        if verb == UNNAMED_VERB:
            yield "Players' rows name no level type. Give them a `verb` column, as the bot's have."
        else:
            yield f"The bot's file has no level type `{verb}`.{_hint(verb, {*bot['verb']})}"
    if len(pooled := deals.loc[deals["bot_deals"] > 1, "level"].dropna()):
        yield (
            f"The bot's file has several versions of {name_any_levels(pooled)}, and players' rows "
            "do not say which they played, so the bot's are added up. Keep only those played."
        )
    if deals["width"].nunique() > 1 and bot["width"].isna().all():
        yield "Players played at several widths, and the bot's file does not say which it played."


def _hint(name: LevelName, choices: Iterable[LevelName]) -> str:
    """A number has no nearest match, since level 12 is no slip for level 1."""
    if name == 0:
        return f" {COUNTED_FROM_ZERO}"
    nearest = nearest_name(name, sorted(map(str, choices))) if isinstance(name, str) else None
    return f" Did you mean `{nearest}`?" if nearest else ""
