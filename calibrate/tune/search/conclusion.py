"""Choose the setting to ship from all that a search played, and say why if it is not in band."""

import numpy as np

from calibrate.stats.band import Band
from calibrate.stats.estimator import LOOKS
from calibrate.tune.search.costs import can_confirm
from calibrate.tune.search.grid import LeverGrid
from calibrate.tune.search.history import SearchHistory
from calibrate.tune.search.interface import SearchResult, Setting, Status
from calibrate.tune.search.model import Prior, fit_level
from calibrate.tune.search.posterior import Posterior

# A level that misses its band anyway is re-dealt, or moved across the whole range, only to gain
# this much clear rate.
CHANGE_GAIN = 0.03
# With a smaller chance of being in band, a level is out of reach rather than unconfirmed.
PLAUSIBLE = 0.25


def conclude(
    history: SearchHistory, grid: LeverGrid, band: Band, prior: Prior, preferred: Setting
) -> SearchResult:
    """`preferred` is the setting to ship, other things being equal."""
    readings = tuple(history.readings.values())
    if not readings:
        return SearchResult(
            None, "out_of_reach", history.rejections_in_words(), 0.0, None, readings
        )
    values = sorted({preferred.value, *(reading.value for reading in readings)})
    salts = sorted({reading.salt for reading in readings})
    posterior = Posterior(fit_level(grid, readings, prior), grid, band, values, salts)

    if confirmed := history.confirmed():
        setting = max(
            confirmed, key=lambda setting: round(posterior.holds[posterior.index(setting)], 3)
        )
        look = history.confirmations[setting]
        return SearchResult(setting, "in_band", None, look.rate, look, readings)

    changes = posterior.distances(preferred.value) + (np.array(salts)[:, None] != preferred.salt)
    merits = posterior.in_band - np.abs(posterior.rate - band.middle) - CHANGE_GAIN * changes
    ranked = sorted(
        history.readings, key=lambda setting: -merits[posterior.index(setting)].round(6)
    )
    if (best := next(filter(history.may_ship, ranked), None)) is None:
        return SearchResult(
            None, "out_of_reach", history.rejections_in_words(), 0.0, None, readings
        )
    setting, index = best, posterior.index(best)
    is_plausible = posterior.in_band[index] >= PLAUSIBLE
    look = history.count_afresh(setting, len(LOOKS) if is_plausible and can_confirm(band) else 1)
    if not is_plausible and not band.miss(look.rate):
        # Fresh trials outrank the model, which must not call a level out while they say it is in.
        look = history.count_afresh(setting, len(LOOKS) if can_confirm(band) else 1)
        is_plausible = not band.miss(look.rate)
    if look.verdict == "in_band":
        return SearchResult(setting, "in_band", None, look.rate, look, readings)
    rate = look.rate
    status: Status = "unconfirmed"
    if not is_plausible:
        status = "out_of_reach"
        reason = f"It is {_miss(history, posterior, band)}; the best clears about {rate:.0%}."
    elif look.verdict != "undecided":
        status = "out_of_reach"
        reason = f"The best setting clears about {rate:.0%}, which is outside its band."
    elif can_confirm(band):
        reason = f"It clears about {rate:.0%}, too near an edge of its band to confirm."
    else:
        rate = round(float(posterior.rate[index]), 3)
        reason = f"It clears about {rate:.0%}, but its band is too narrow to confirm any rate."
    if any(history.rejections.values()):
        reason += f" {history.rejections_in_words()}"
    return SearchResult(setting, status, reason, rate, look, readings)


def _miss(history: SearchHistory, posterior: Posterior, band: Band) -> str:
    allowed = (setting for setting in history.readings if not history.rejections.get(setting))
    too_easy = [posterior.rate[posterior.index(setting)] > band.middle for setting in allowed]
    layouts = "1 layout" if len(posterior.salts) == 1 else f"{len(posterior.salts)} layouts"
    if all(too_easy):
        return f"too easy at every value tried on {layouts}"
    if not any(too_easy):
        return f"too hard at every value tried on {layouts}"
    return f"too easy or too hard, with nothing between, at every value tried on {layouts}"
