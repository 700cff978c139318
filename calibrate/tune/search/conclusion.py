"""Choose the setting to ship from all that a search played, and say why if it is not in band."""

import numpy as np

from calibrate.measure.estimator import Estimate
from calibrate.project.bands import Band
from calibrate.tune.search.axis import Axis
from calibrate.tune.search.model import Prior, fit_level
from calibrate.tune.search.notebook import Notebook
from calibrate.tune.search.outlook import Outlook
from calibrate.tune.search.pricing import can_confirm
from calibrate.tune.search.subject import Finding, Setting, Status

# A level that misses its band anyway is re-dealt, or moved across the whole axis, only to gain
# this much clear rate.
CHANGE_GAIN = 0.03
# With a smaller chance of being in band, a level is out of reach rather than unconfirmed.
PLAUSIBLE = 0.25


def conclude(notebook: Notebook, axis: Axis, band: Band, prior: Prior, home: Setting) -> Finding:
    """`home` is the setting that is preferred, other things being equal."""
    readings = tuple(notebook.readings.values())
    if not readings:
        return Finding(None, "out_of_reach", _refusals(notebook), 0.0, None, readings)
    values = sorted({home.value, *(reading.value for reading in readings)})
    salts = sorted({reading.salt for reading in readings})
    outlook = Outlook(fit_level(axis, readings, prior), axis, band, values, salts)

    if confirmed := notebook.confirmed():
        setting = max(
            confirmed, key=lambda setting: round(outlook.holds[outlook.index(setting)], 3)
        )
        look = notebook.confirmations[setting]
        return Finding(setting, "in_band", None, look.rate, look, readings)

    changes = outlook.distances(home.value) + (np.array(salts)[:, None] != home.salt)
    merits = outlook.in_band - np.abs(outlook.rate - band.middle) - CHANGE_GAIN * changes
    ranked = sorted(notebook.readings, key=lambda setting: -merits[outlook.index(setting)].round(6))
    if (best := next(filter(notebook.may_ship, ranked), None)) is None:
        return Finding(None, "out_of_reach", _refusals(notebook), 0.0, None, readings)
    setting, index = best, outlook.index(best)
    is_plausible = outlook.in_band[index] >= PLAUSIBLE
    look = _count_afresh(notebook, setting, to_a_verdict=is_plausible and can_confirm(band))
    if look.verdict == "in_band":
        return Finding(setting, "in_band", None, look.rate, look, readings)
    rate = look.rate
    status: Status = "unconfirmed"
    if not is_plausible:
        status = "out_of_reach"
        reason = f"It is {_miss(notebook, outlook, band)}; the best clears about {rate:.0%}."
    elif look.verdict != "undecided":
        status = "out_of_reach"
        reason = f"The best setting clears about {rate:.0%}, which is outside its band."
    elif can_confirm(band):
        reason = f"It clears about {rate:.0%}, too near an edge of its band to confirm."
    else:
        rate = round(float(outlook.rate[index]), 3)
        reason = f"It clears about {rate:.0%}, but its band is too narrow to confirm any rate."
    if any(notebook.objections.values()):
        reason += f" {_refusals(notebook)}"
    return Finding(setting, status, reason, rate, look, readings)


def _count_afresh(notebook: Notebook, setting: Setting, *, to_a_verdict: bool) -> Estimate:
    """The model smooths over a cliff, and the best of many readings flatters itself."""
    if setting not in notebook.confirmations:
        notebook.confirm(setting)
    while to_a_verdict and not (notebook.failed(setting) or notebook.is_confirmed(setting)):
        notebook.confirm(setting)
    return notebook.confirmations[setting]


def _miss(notebook: Notebook, outlook: Outlook, band: Band) -> str:
    allowed = (setting for setting in notebook.readings if not notebook.objections.get(setting))
    too_easy = [outlook.rate[outlook.index(setting)] > band.middle for setting in allowed]
    deals = "1 deal" if len(outlook.salts) == 1 else f"{len(outlook.salts)} deals"
    if all(too_easy):
        return f"too easy at every value tried on {deals}"
    if not any(too_easy):
        return f"too hard at every value tried on {deals}"
    return f"too easy or too hard, with nothing between, at every value tried on {deals}"


def _refusals(notebook: Notebook) -> str:
    objections = [objection for objection in notebook.objections.values() if objection]
    checked = len(notebook.objections)
    return f"The guards refused {len(objections)} of {checked} settings: {objections[0]}."
