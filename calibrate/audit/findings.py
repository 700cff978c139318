"""An analysis, laid out as an `Audit`."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter
from scipy import stats
from scipy.special import expit

from calibrate.audit.analysis import Analysis
from calibrate.audit.conclusions import AuditEvidence, about_the_fit, about_the_players
from calibrate.audit.correlation import CONFIDENCE, correlate, correlate_rates
from calibrate.audit.counts import Floats
from calibrate.audit.held_out import compare_predictors
from calibrate.audit.metrics import Targets, about_metrics, compare_metrics
from calibrate.audit.model import ClearRateModel
from calibrate.audit.outliers import judge_tags
from calibrate.audit.pairing import Pairing
from calibrate.audit.result import (
    Audit,
    Correlation,
    Correlations,
    LevelAudit,
    PlayedDeal,
    Prediction,
    SecondsCorrelation,
    TagAudit,
    VerbAudit,
    Wall,
)
from calibrate.audit.slices import pool, pooled_slices
from calibrate.audit.totals import BOT_MEANS
from calibrate.plan import ProjectPlan
from calibrate.project.audit_settings import AuditSettings
from calibrate.stats.estimator import interval
from calibrate.telemetry.game_columns import KNOBS, lever_columns

BY_ATTEMPTS = ["cohort_rate", "bot_rate", *BOT_MEANS, "predicted_rate", "effect"]
_played = TypeAdapter(list[PlayedDeal]).validate_python


def audit_of(
    paired: Pairing, analysis: Analysis, targets: Targets, settings: AuditSettings
) -> Audit:
    model, players, plan = analysis.model, analysis.totals.players, paired.plan
    deals = [*map(_with_knobs, _records(analysis.totals.deals.dropna(subset="level")))]
    correlation, verbs = _correlations(analysis), _verbs(analysis)
    prediction = _prediction(analysis, model) if model else Prediction()
    tags = _tags(analysis, model) if model else []
    blind_spots = [tag for tag in tags if tag.blind_spot]
    metrics = compare_metrics(paired, analysis.totals, targets)
    knows_the_width = plan or any(deal["width"] is None for deal in deals)
    evidence = AuditEvidence(paired, model, correlation, prediction, verbs, blind_spots, metrics)
    return Audit(
        trust=evidence.headline(),
        withheld=evidence.reason_to_withhold(),
        simulated=paired.rows.simulated,
        bot=paired.bot,
        rows=paired.rows,
        players=players.attempts.shape[0] if players else None,
        levels=_levels(analysis),
        correlation=correlation,
        verbs=verbs,
        metrics=metrics,
        prediction=prediction,
        tags=tags,
        blind_spots=blind_spots,
        walls=[Wall.model_validate(deal) for deal in deals if deal["wall"]],
        unplayable=_played(deal for deal in deals if deal["set_apart"] == "unplayable"),
        slices=pooled_slices(analysis),
        other_widths=_played(one for one in deals if knows_the_width and one["width"] is not None),
        no_longer_shipped=_played(deal for deal in deals if plan and not _ships(deal, plan)),
        warnings=[
            *filter(None, [paired.open_question]),
            *paired.warnings,
            *about_the_players(analysis, settings),
            *about_the_fit(analysis, prediction),
            *about_metrics(paired, metrics, targets),
            *map(str, paired.rows.unknown),
            *paired.rows.warnings,
        ],
        written=None,
        failures=paired.failures,
        trials_played=paired.trials_played,
    )


def _records(deals: pd.DataFrame) -> list[dict[Hashable, Any]]:
    """Rows with None for NaN, to be validated as models."""
    rows = np.where(deals.notna(), deals.to_numpy(object), np.array(None)).tolist()
    names = deals.columns.tolist()
    return [dict(zip(names, row, strict=True)) for row in rows]


def _with_knobs(deal: Mapping[Hashable, Any]) -> dict[Hashable, Any]:
    own = (name for name in lever_columns(map(str, deal)) if deal[name] is not None)
    knobs = {name.removeprefix(KNOBS): deal[name] for name in own}
    return {
        **deal,
        "knobs": knobs,
        "lever": next(iter(knobs.values())) if len(knobs) == 1 else None,
    }


def _ships(played: Mapping[Hashable, Any], plan: ProjectPlan) -> bool:
    level = plan.by_level[played["level"]]
    knobs = {one.name: one.default for one in level.levers if one.in_knobs} | played["knobs"]
    shipped = level.row.intensity, level.row.salt, level.deal.knobs
    return (played["intensity"], played["salt"], knobs) == shipped


def _levels(analysis: Analysis) -> list[LevelAudit]:
    totals, dispersion = analysis.totals, analysis.counts.dispersion
    summed = _by_level(totals.deals).assign(players=totals.players_by_level())
    found = []
    for row in _records(summed.dropna(subset="level")):
        row["interval"] = interval(row["clears"] / dispersion, row["attempts"] / dispersion)
        found.append(LevelAudit.model_validate(row | {"players": row["players"] or None}))
    return found


def _correlations(analysis: Analysis) -> Correlations:
    numbered = analysis.compared["level"].notna().to_numpy()
    if not numbered.any():
        return Correlations()
    summed = _by_level(analysis.compared[numbered])
    summed["rate"] = summed["cohort_rate"].fillna(summed["rate"])
    timed = summed[(summed[["seconds", "bot_seconds"]] > 0).all(axis=1)]
    ratio = (timed["seconds"] / timed["bot_seconds"]).median() if len(timed) else None

    def between(bot: str, players: str) -> Correlation:
        return correlate(summed[bot].to_numpy(float), summed[players].to_numpy(float))

    return Correlations(
        clear_rate=correlate_rates(analysis.counts.only(numbered)),
        seconds=SecondsCorrelation(**dict(between("bot_seconds", "seconds")), ratio=ratio),
        bot_progress=between("bot_progress", "rate"),
        bot_best_runs=between("bot_best_runs", "rate"),
    )


def _verbs(analysis: Analysis) -> list[VerbAudit]:
    """A verb's counts are those behind its offset, or all of its counts if it has none."""
    found, offsets = [], analysis.model.offsets if analysis.model else None
    for code, (verb, own) in enumerate(analysis.totals.deals.groupby("verb")):
        deals, figures = own, {}
        if offsets and code in offsets.verbs:
            deals, place = own[own["effect"].notna() & ~own["wall"]], offsets.verbs == code
            offset, error = offsets.offset[place].item(), offsets.error[place].item()
            figures = {"offset": offset, "standard_error": error, "z": offset / error}
            figures["correction"] = offsets.correction[place].item()
            figures["margin"] = offsets.margin[place].item()
            figures["bot_rate"] = np.average(deals["bot_rate"], weights=deals["attempts"])
        levels = deals.dropna(subset="level")["code"].nunique()
        attempts, clears = deals[["attempts", "clears"]].sum()
        if deals["cohort_rate"].notna().any():
            cohort = (deals["cohort_rate"] * deals["attempts"]).fillna(deals["clears"])
            figures["cohort_rate"] = cohort.sum() / attempts
        found.append(
            VerbAudit(verb=str(verb), levels=levels, attempts=attempts, clears=clears, **figures)
        )
    return found


def _prediction(analysis: Analysis, model: ClearRateModel) -> Prediction:
    counts, deals = analysis.counts, analysis.compared
    if counts.level_count == len(model.offsets.verbs):
        return Prediction()
    gain = 1 + model.estimates[0]
    reach = stats.norm.ppf((1 + CONFIDENCE) / 2) * model.standard_errors()[0]
    about_the_gain = min(gain - reach, model.gain), max(gain + reach, model.gain)
    return Prediction(
        held_out_mae=compare_predictors(counts, deals["wall"].to_numpy(), _progress(deals)),
        gain=model.gain,
        gain_interval=None if model.gain_is_kept else about_the_gain,
        gain_prior_share=None if model.gain_is_kept else model.gain_prior_share,
        bot_spread=float(stats.iqr(counts.bot_log_odds, scale="normal")),
        level_spread=np.sqrt(model.fit.spread),
        attempts_per_independent_attempt=counts.dispersion,
    )


def _tags(analysis: Analysis, model: ClearRateModel) -> list[TagAudit]:
    found, counts = [], analysis.counts
    predicted = model.predict(counts)
    for code, slope, effect, error, adjusted_p, blind in zip(
        model.tags, model.slopes[1:], *judge_tags(model), strict=True
    ):
        tag = analysis.totals.tags[code]
        pooled = pool(analysis, "tag", tag, counts.tags[:, code], expit(predicted - slope))
        found.append(
            TagAudit(
                tag=tag,
                effect=effect,
                standard_error=error,
                adjusted_p=float(f"{adjusted_p:.3g}"),
                blind_spot=bool(blind),
                **pooled.model_dump(include={"levels", "rate", "bot_rate", "driven_by"}),
            )
        )
    return found


def _by_level(deals: pd.DataFrame) -> pd.DataFrame:
    code, groups = deals["code"], deals.groupby("code")
    sums = groups[["attempts", "clears", "seconds_sum", "seconds_count"]].sum()
    values = deals[BY_ATTEMPTS].to_numpy(float)
    weights = ~np.isnan(values) * deals[["attempts"]].to_numpy()
    weighted, whole = (
        pd.DataFrame(one, deals.index, BY_ATTEMPTS).groupby(code).sum()
        for one in (values * weights, weights)
    )
    names = deals.drop_duplicates("code").set_index("code")[["level", "verb", "tags"]]
    return pd.concat([names, sums, weighted / whole], axis=1).assign(
        deals=groups.size(),
        set_apart=groups["set_apart"].first(),
        rate=sums["clears"] / sums["attempts"],
        seconds=sums["seconds_sum"] / sums["seconds_count"],
    )


def _progress(deals: pd.DataFrame) -> Floats | None:
    """The bot's measures of progress that every deal has, in standard deviations."""
    measures = deals[["bot_progress", "bot_best_runs"]].dropna(axis=1)
    measures = measures.loc[:, measures.std() > 0]
    return None if measures.empty else (measures / measures.std()).to_numpy()
