"""An analysis, laid out as the parts of an `Audit`."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

from calibrate.audit.analysis import Analysis
from calibrate.audit.correlation import CONFIDENCE, correlate, correlate_rates
from calibrate.audit.evidence import Floats
from calibrate.audit.held_out import compare_predictors
from calibrate.audit.model import Model
from calibrate.audit.result import Correlations, LevelAudit, Prediction, TagAudit, VerbAudit
from calibrate.audit.slices import pool
from calibrate.audit.tags import weigh_tags
from calibrate.stats.estimator import interval

BY_ATTEMPTS = [
    "bot_rate",
    "bot_seconds",
    "bot_progress",
    "bot_best_runs",
    "predicted_rate",
    "effect",
]


def records(deals: pd.DataFrame) -> list[dict[Hashable, Any]]:
    """Rows with a `bot_rate`, and None for NaN, to be validated as models."""
    rows = deals if "bot_rate" in deals else _with_bot_rate(deals)
    return rows.astype(object).where(rows.notna(), None).to_dict("records")


def levels(analysis: Analysis) -> list[LevelAudit]:
    drop, dispersion = analysis.drop, analysis.evidence.dispersion
    summed = _by_level(drop.deals).assign(players=drop.players_by_level())
    found = []
    for row in records(summed.dropna(subset="level")):
        row["interval"] = interval(row["clears"] / dispersion, row["attempts"] / dispersion)
        found.append(LevelAudit.model_validate(row | {"players": row["players"] or None}))
    return found


def correlations(analysis: Analysis) -> Correlations:
    numbered = analysis.compared["level"].notna().to_numpy()
    if not numbered.any():
        return Correlations()
    summed = _by_level(analysis.compared[numbered])

    def between(bot: str, players: str) -> Any:
        return correlate(summed[bot].to_numpy(float), summed[players].to_numpy(float))

    return Correlations(
        clear_rate=correlate_rates(analysis.evidence.only(numbered)),
        seconds=between("bot_seconds", "seconds"),
        bot_progress=between("bot_progress", "rate"),
        bot_best_runs=between("bot_best_runs", "rate"),
    )


def verbs(analysis: Analysis) -> list[VerbAudit]:
    """A verb's counts are those behind its offset, or all of its counts if it has none."""
    found: dict[str, VerbAudit] = {}
    for verb, own in analysis.drop.deals.groupby("verb"):
        found[str(verb)] = _verb(str(verb), own)
    if analysis.model:
        offsets, fitted = analysis.model.offsets, analysis.compared.query("~wall")
        terms = offsets.verbs, offsets.offset, offsets.error, offsets.correction
        for code, offset, error, correction in zip(*terms, strict=True):
            verb = analysis.drop.verbs[code]
            own = _with_bot_rate(fitted[fitted["verb"] == verb])
            found[verb] = _verb(
                verb,
                own,
                bot_rate=np.average(own["bot_rate"], weights=own["attempts"]),
                offset=offset,
                standard_error=error,
                z=offset / error,
                correction=correction,
            )
    return list(found.values())


def prediction(analysis: Analysis, model: Model) -> Prediction:
    evidence, deals = analysis.evidence, analysis.compared
    if evidence.level_count == len(model.offsets.verbs):
        return Prediction()
    gain = 1 + model.estimates[0]
    reach = stats.norm.ppf((1 + CONFIDENCE) / 2) * model.standard_errors()[0]
    about_the_gain = min(gain - reach, model.gain), max(gain + reach, model.gain)
    return Prediction(
        held_out_mae=compare_predictors(evidence, deals["wall"].to_numpy(), _progress(deals)),
        gain=model.gain,
        gain_interval=None if model.gain_is_kept else about_the_gain,
        bot_spread=float(stats.iqr(evidence.bot_log_odds, scale="normal")),
        level_spread=np.sqrt(model.fit.spread),
        attempts_per_independent_attempt=evidence.dispersion,
    )


def tags(analysis: Analysis, model: Model) -> list[TagAudit]:
    found, evidence = [], analysis.evidence
    predicted = model.predict(evidence)
    for code, slope, effect, error, adjusted_p, blind in zip(
        model.tags, model.slopes[1:], *weigh_tags(model), strict=True
    ):
        tag = analysis.drop.tags[code]
        pooled = pool(analysis, "tag", tag, evidence.tags[:, code], expit(predicted - slope))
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


def _verb(verb: str, deals: pd.DataFrame, **figures: float) -> VerbAudit:
    return VerbAudit(
        verb=verb,
        levels=deals.dropna(subset="level")["code"].nunique(),
        attempts=deals["attempts"].sum(),
        clears=deals["clears"].sum(),
        **figures,
    )


def _with_bot_rate(deals: pd.DataFrame) -> pd.DataFrame:
    return deals.assign(bot_rate=deals["bot_clears"] / deals["bot_trials"])


def _by_level(deals: pd.DataFrame) -> pd.DataFrame:
    deals = _with_bot_rate(deals)
    code, groups = deals["code"], deals.groupby("code")
    sums = groups[["attempts", "clears", "seconds_sum", "seconds_count"]].sum()
    weights = deals[BY_ATTEMPTS].notna().mul(deals["attempts"], axis=0)
    means = (deals[BY_ATTEMPTS] * weights).groupby(code).sum() / weights.groupby(code).sum()
    names = deals.drop_duplicates("code").set_index("code")[["level", "verb", "tags"]]
    return pd.concat([names, sums, means], axis=1).assign(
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
