"""Set apart the deals that would mislead a fit, and fit the model to the rest."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaincinv, expit

from calibrate.audit.counts import Counts, Mask
from calibrate.audit.model import ClearRateModel, fit_model, fit_verb_offsets
from calibrate.audit.outliers import find_unplayable, find_walls
from calibrate.audit.totals import DealTotals

UPPER_BOUND_CONFIDENCE = 0.95
FINDINGS = ["expected_rate", "chance", "predicted_rate", "effect", "player_rate"]


@dataclass(frozen=True)
class Analysis:
    """`counts` holds the walls too, and `model` is fitted without them, if there is any to fit.

    The deals of `totals` gain `wall` and `FINDINGS`, which are NaN outside `counts`.
    """

    totals: DealTotals
    counts: Counts
    model: ClearRateModel | None

    @property
    def compared(self) -> pd.DataFrame:
        """The deals in `counts`, in its order."""
        return self.totals.deals.iloc[self.counts.row]


def analyse(totals: DealTotals, kept_gain: float | None = None) -> Analysis:
    totals = totals.setting_apart(_unplayable(totals), "unplayable")
    counts = totals.counts()
    found = pd.DataFrame(np.nan, totals.deals.index, FINDINGS).assign(wall=False)
    if not len(counts):
        return Analysis(totals.having(found), counts, None)

    walls = find_walls(counts)
    # A verb's total names no deal to ban.
    wall = walls.found & totals.deals["level"].notna().to_numpy()[counts.row]
    model = fit_model(fit_verb_offsets(counts.only(~wall)), kept_gain=kept_gain)
    predicted, effect = model.predict(counts), np.zeros(len(counts))
    effect[~wall] = model.level_effects()
    # Counts that speak for themselves are believed, whatever the model makes of them.
    clears, attempts = counts.clears / counts.dispersion, counts.attempts / counts.dispersion
    at_most = betaincinv(clears + 1, attempts - clears, UPPER_BOUND_CONFIDENCE)
    player_rate = np.fmin(expit(predicted + effect), at_most)
    rows = counts.row.tolist()
    found.loc[rows, "wall"] = wall
    found.loc[rows, FINDINGS] = np.column_stack(
        [walls.expected_rate, walls.chance, expit(predicted), effect, player_rate]
    )
    return Analysis(totals.having(found), counts, model)


def _unplayable(totals: DealTotals) -> Mask:
    deals = totals.deals
    no_progress = ((deals["progress_max"] == 0) & (deals["clears"] == 0)).to_numpy()
    found = np.zeros(len(deals), dtype=bool)
    if no_progress.any():
        # With no bot, the players' rate over all levels says what chance would allow.
        overall = {"bot_trials": deals["attempts"].sum(), "bot_clears": deals["clears"].sum()}
        counts = totals.having(deals[list(overall)].fillna(overall)).counts()
        found[counts.row] = find_unplayable(counts, no_progress[counts.row])
    return found
