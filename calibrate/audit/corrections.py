"""From a fitted model to the corrections that `tune` and `verify` read."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from calibrate.audit.analysis import Analysis, analyse
from calibrate.audit.history import History, with_earlier_exports
from calibrate.audit.model import ClearRateModel
from calibrate.project.corrections import LEAST_GAIN, BannedDeal, Corrections, LevelCorrection
from calibrate.project.table import Table

DECIMALS = 3


def corrections_from(
    analysis: Analysis,
    model: ClearRateModel,
    old: Corrections,
    history: History,
    *,
    simulated: bool,
) -> Corrections:
    """For clear rates. Nothing is added to `old`, so the same data can be applied twice."""
    if model.runs_backwards():
        # Easing a level for this bot would make it harder for players.
        return Corrections(simulated=simulated, settings=old.settings)
    gain_is_kept = model.gain_is_kept
    if longer := with_earlier_exports(analysis.totals, history):
        analysis = analyse(longer, kept_gain=model.gain)
        model = analysis.model or model
    beyond_the_verb = not old.settings.verbs_only and model.gain >= LEAST_GAIN
    verbs = [analysis.totals.verbs[code] for code in model.offsets.verbs]
    offsets = model.intercepts if beyond_the_verb else model.offsets.correction
    tags = {
        analysis.totals.tags[code]: _rounded(slope)
        for code, slope in zip(model.tags, model.slopes[1:], strict=True)
        if beyond_the_verb and _rounded(slope)
    }
    deals = analysis.compared
    deals = deals[np.array([isinstance(level, int) for level in deals["level"]])]
    deals = deals if beyond_the_verb else deals.assign(effect=0.0)
    if old.settings.bands_for == "survivors":
        # The model is the cohort's even so, or rising skill would be taken for a fault of the bot.
        advantage = deals["survivor_advantage"].fillna(0)
        player_rate = expit(logit(deals["player_rate"]) + advantage)
        deals = deals.assign(effect=deals["effect"] + advantage, player_rate=player_rate)
    return Corrections(
        simulated=simulated,
        gain=_rounded(model.gain) if beyond_the_verb else 1,
        gain_is_kept=(beyond_the_verb and gain_is_kept) or None,
        level_spread=_rounded(np.sqrt(model.fit.spread)) if beyond_the_verb else 0,
        verbs=dict(zip(verbs, map(_rounded, offsets), strict=True)),
        tags=tags,
        levels=_levels(deals),
        settings=old.settings,
    )


def banned_deals(analysis: Analysis, old: Corrections) -> tuple[BannedDeal, ...]:
    """The bans of `old` carry over."""
    stuck = analysis.compared.query("wall").dropna(subset="salt").to_dict("records")
    found = (BannedDeal.model_validate(deal) for deal in stuck if isinstance(deal["level"], int))
    walls = {(wall.level, wall.salt): wall for wall in (*found, *old.walls)}
    return tuple(wall for _, wall in sorted(walls.items()))


def gain_to_keep(analysis: Analysis, old: Corrections, table: Table | None) -> float | None:
    """The earlier gain, if this telemetry cannot measure it.

    A corrected level's bot rate was chosen to cancel the level's own effect. So the better the
    corrections worked, the less players seem to follow the bot, until a level has a second deal.
    """
    model, counts = analysis.model, analysis.counts
    # The telemetry that the corrections came from gives their gain again.
    if model is None or _rounded(model.gain) == old.gain:
        return None
    is_tuned = table and any(row.tuned_for and row.tuned_for.authored for row in table.levels)
    is_corrected = old.gain_is_kept or (old.level_spread and is_tuned)
    return old.gain if is_corrected and np.median(np.bincount(counts.group)) == 1 else None


def _levels(deals: pd.DataFrame) -> dict[int, LevelCorrection]:
    """A wall's deal is never shipped again, so it has no say in its level's effect."""
    weight = deals["clears"].clip(lower=1) * ~deals["wall"]
    levels = deals["code"]
    effect = (deals["effect"] * weight).groupby(levels).sum() / weight.groupby(levels).sum()
    # Once a level has been eased enough, its older and harder deals no longer hold it back.
    easiest = deals.loc[deals.groupby("code")["bot_rate"].idxmax()]
    return {
        deal["level"]: LevelCorrection(
            effect=_rounded(np.nan_to_num(effect[deal["code"]])),
            bot_rate=_rounded(deal["bot_rate"]),
            player_rate=_rounded(deal["player_rate"]),
        )
        for deal in easiest.to_dict("records")
    }


def _rounded(figure: float) -> float:
    return round(float(figure), DECIMALS) + 0.0
