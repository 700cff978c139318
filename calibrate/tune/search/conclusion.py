"""Choose the setting to ship from all that a search played, and say why if it is not in band."""

from collections.abc import Iterable

import numpy as np

from calibrate.stats.band import Band
from calibrate.stats.estimator import LOOKS
from calibrate.tune.search.confirmation import can_confirm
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
# When fresh trials show that the model was wrong about its favourite, the next best is counted.
MOST_FAVOURITES = 4


def conclude(
    history: SearchHistory,
    grid: LeverGrid,
    band: Band,
    prior: Prior,
    preferred: Setting,
    centre_worth: float = 0,
    *,
    is_shipped: bool,
) -> SearchResult:
    """`preferred` is the setting to ship, other things being equal."""

    def fitted() -> Posterior:
        readings = tuple(history.readings.values())
        values = sorted({preferred.value, *(reading.value for reading in readings)})
        salts = sorted({reading.salt for reading in readings})
        return Posterior(fit_level(grid, readings, prior), grid, band, values, salts)

    def ranked(settings: Iterable[Setting]) -> list[Setting]:
        is_redealt = np.array(posterior.salts)[:, None] != preferred.salt
        changes = posterior.distances(preferred.value) + is_redealt
        merits = posterior.in_band - np.abs(posterior.rate - band.middle) - CHANGE_GAIN * changes
        return sorted(settings, key=lambda setting: -merits[posterior.index(setting)].round(6))

    if is_shipped and not history.confirmed() and history.allows(preferred):
        # These trials were played to check its row, and nothing worse may be called the best.
        history.count_afresh(preferred, len(LOOKS))
    if not history.readings:
        return _nothing_to_ship(history)
    posterior = fitted()
    if confirmed := history.confirmed():
        merits = posterior.in_band * posterior.holds - centre_worth * posterior.off_centre
        setting = max(confirmed, key=lambda setting: round(merits[posterior.index(setting)], 3))
        return _result(history, posterior, band, setting, is_plausible=True)

    is_plausible: dict[Setting, bool] = {}
    while best := next(filter(history.may_ship, ranked(history.readings)), None):
        if best in is_plausible or len(is_plausible) == MOST_FAVOURITES:
            best = ranked(is_plausible)[0]
            return _result(history, posterior, band, best, is_plausible=is_plausible[best])
        expected = posterior.rate[posterior.index(best)]
        is_plausible[best] = _count_afresh(history, posterior, band, best)
        look = history.confirmations[best]
        if look.verdict == "in_band" or look.interval[0] <= expected <= look.interval[1]:
            return _result(history, posterior, band, best, is_plausible=is_plausible[best])
        posterior = fitted()
    return _nothing_to_ship(history)


def _count_afresh(
    history: SearchHistory, posterior: Posterior, band: Band, setting: Setting
) -> bool:
    """Count it for as long as it may be in band. Gives whether it still may."""
    index, most_looks = posterior.index(setting), len(LOOKS) if can_confirm(band) else 1
    if posterior.in_band[index] >= PLAUSIBLE:
        history.count_afresh(setting, most_looks)
        return True
    miss = band.miss(history.count_afresh(setting, 1).rate)
    if miss * (posterior.rate[index] - band.middle) > 0:
        return False
    # Fresh trials outrank the model, which must not call a level out while they say otherwise.
    return not band.miss(history.count_afresh(setting, most_looks).rate)


def _nothing_to_ship(history: SearchHistory) -> SearchResult:
    readings = tuple(history.readings.values())
    return SearchResult(None, "out_of_reach", history.rejections_in_words(), 0.0, None, readings)


def _result(
    history: SearchHistory,
    posterior: Posterior,
    band: Band,
    setting: Setting,
    *,
    is_plausible: bool,
) -> SearchResult:
    look, readings = history.confirmations[setting], tuple(history.readings.values())
    if look.verdict == "in_band":
        return SearchResult(setting, "in_band", None, look.rate, look, readings)
    rate = look.rate
    status: Status = "unconfirmed"
    if not is_plausible:
        status = "out_of_reach"
        miss = _miss(history, posterior, band, setting)
        reason = f"It is {miss}; the best clears about {rate:.0%}."
    elif look.verdict != "undecided":
        status = "out_of_reach"
        reason = f"The best setting clears about {rate:.0%}, which is outside its band."
    elif can_confirm(band):
        reason = f"It clears about {rate:.0%}, too near an edge of its band to confirm."
    else:
        rate = round(float(posterior.rate[posterior.index(setting)]), 3)
        reason = f"It clears about {rate:.0%}, but its band is too narrow to confirm any rate."
    if any(history.rejections.values()):
        reason += f" {history.rejections_in_words()}"
    return SearchResult(setting, status, reason, rate, look, readings)


def _miss(history: SearchHistory, posterior: Posterior, band: Band, best: Setting) -> str:
    allowed = (setting for setting in history.readings if not history.rejections.get(setting))
    rates = {setting: posterior.rate[posterior.index(setting)] for setting in allowed}
    rates[best] = history.confirmations[best].rate
    too_easy = [rate > band.middle for rate in rates.values()]
    layouts = "1 layout" if len(posterior.salts) == 1 else f"{len(posterior.salts)} layouts"
    if all(too_easy):
        return f"too easy at every value tried on {layouts}"
    if not any(too_easy):
        return f"too hard at every value tried on {layouts}"
    return f"too easy or too hard, with nothing between, at every value tried on {layouts}"
