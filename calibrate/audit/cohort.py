"""Where weaker players leave, each deal's clear rate for everyone who began the game."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from calibrate.audit.counts import log_odds
from calibrate.audit.totals import DealTotals
from calibrate.population import MOST_VERSIONS, Histories, fit_skill
from calibrate.telemetry import Telemetry

# With fewer gone, those who are left cannot be much unlike the rest.
LEAST_SHARE_GONE = 0.1
# Counted rates stand unless those who are left are better by this much, in log-odds (five points),
# on this share of the deals.
LEAST_ADVANTAGE = 0.2
SHARE_OF_DEALS = 0.25


def with_cohort_rates(totals: DealTotals, telemetry: Telemetry) -> DealTotals:
    """Fill in `cohort_rate`, and the `survivor_advantage` of those who played, in log-odds.

    Both are of first attempts: retries come mostly from the players who are about to leave.
    """
    deals, visitors = totals.deals, totals.players_by_level()
    if visitors.min() >= (1 - LEAST_SHARE_GONE) * visitors.max() or deals["level"].isna().any():
        return totals
    attempts = telemetry.attempts[telemetry.attempts["attempts"] > 0]
    histories = Histories.of(attempts)
    # A game that gives every player another layout has its deals moved level by level.
    version = np.arange(len(deals)) if len(deals) <= MOST_VERSIONS else deals["code"].to_numpy()
    if histories is None or not histories.is_sequence or version.max() >= MOST_VERSIONS:
        return totals
    fit = fit_skill(histories, version[totals.rows_of(attempts, telemetry.tallies)])
    cohort, survivors = logit(fit.best.rates())[version], logit(fit.players_rates)[version]
    if np.nanquantile(survivors - cohort, 1 - SHARE_OF_DEALS) < LEAST_ADVANTAGE:
        return totals
    counted = deals[["clears", "attempts"]]
    pooled = counted.groupby(version).transform("sum")
    own = log_odds(*counted.to_numpy(float).T) - log_odds(*pooled.to_numpy(float).T)
    found = {"cohort_rate": expit(cohort + own), "survivor_advantage": survivors - cohort}
    # A deal that no named player tried keeps its count.
    return totals.having(pd.DataFrame(found).mask(pd.Series(np.isnan(survivors)), axis=0))
