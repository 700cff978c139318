"""Set apart the deals that would mislead a fit, and fit the model to the rest."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaincinv, expit

from calibrate.audit.drop import Drop
from calibrate.audit.evidence import Evidence, Mask
from calibrate.audit.model import Model, fit_model, fit_verb_offsets
from calibrate.audit.walls import find_unplayable, find_walls

UPPER_BOUND_CONFIDENCE = 0.95
FINDINGS = ["expected_rate", "chance", "predicted_rate", "effect", "player_rate"]


@dataclass(frozen=True)
class Analysis:
    """`evidence` holds the walls too, and `model` is fitted without them, if there is any to fit.

    The drop's deals gain `wall` and `FINDINGS`, which are NaN outside the evidence.
    """

    drop: Drop
    evidence: Evidence
    model: Model | None

    @property
    def compared(self) -> pd.DataFrame:
        """The deals in the evidence, in its order."""
        return self.drop.deals.iloc[self.evidence.row]


def analyse(drop: Drop, kept_gain: float | None = None) -> Analysis:
    drop = drop.setting_apart(_unplayable(drop), "unplayable")
    evidence = drop.evidence()
    found = pd.DataFrame(np.nan, drop.deals.index, FINDINGS).assign(wall=False)
    if not len(evidence):
        return Analysis(drop.having(found), evidence, None)

    walls = find_walls(evidence)
    # A verb's total names no deal to ban.
    wall = walls.found & drop.deals["level"].notna().to_numpy()[evidence.row]
    model = fit_model(fit_verb_offsets(evidence.only(~wall)), kept_gain=kept_gain)
    predicted, effect = model.predict(evidence), np.zeros(len(evidence))
    effect[~wall] = model.level_effects()
    # Counts that speak for themselves are believed, whatever the model makes of them.
    clears, attempts = (
        evidence.clears / evidence.dispersion,
        evidence.attempts / evidence.dispersion,
    )
    at_most = betaincinv(clears + 1, attempts - clears, UPPER_BOUND_CONFIDENCE)
    player_rate = np.fmin(expit(predicted + effect), at_most)
    rows = evidence.row.tolist()
    found.loc[rows, "wall"] = wall
    found.loc[rows, FINDINGS] = np.column_stack(
        [walls.expected_rate, walls.chance, expit(predicted), effect, player_rate]
    )
    return Analysis(drop.having(found), evidence, model)


def _unplayable(drop: Drop) -> Mask:
    deals = drop.deals
    no_progress = ((deals["progress_max"] == 0) & (deals["clears"] == 0)).to_numpy()
    found = np.zeros(len(deals), dtype=bool)
    if no_progress.any():
        # With no bot, the players' rate over all levels says what chance would allow.
        overall = {"bot_trials": deals["attempts"].sum(), "bot_clears": deals["clears"].sum()}
        evidence = drop.having(deals[list(overall)].fillna(overall)).evidence()
        found[evidence.row] = find_unplayable(evidence, no_progress[evidence.row])
    return found
