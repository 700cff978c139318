"""Find a setting that puts one level in its band."""

from collections.abc import Sequence
from functools import partial

from calibrate.measure.estimator import estimate
from calibrate.project.bands import Band
from calibrate.tune.search.axis import Axis
from calibrate.tune.search.prior import Prior
from calibrate.tune.search.subject import Finding, Reading, Setting, Subject


def search(
    subject: Subject,
    axis: Axis,
    band: Band,
    salts: Sequence[int],
    prior: Prior,
    incumbent: Setting | None = None,
) -> Finding:
    readings: list[Reading] = []
    for salt in salts:
        scan = [Reading(v, salt, subject.explore(Setting(v, salt), 30), 30) for v in axis.grid()]
        best = min(scan, key=lambda r: abs(r.clears / r.trials - band.middle))
        setting = Setting(best.value, salt)
        if subject.objection(setting):
            continue
        readings.append(best)
        result = estimate(partial(subject.confirm, setting), band)
        if result.verdict == "in_band":
            return Finding(setting, "in_band", None, result.rate, result, tuple(readings))
    if not readings:
        return Finding(None, "out_of_reach", "the guards objected to every deal", 0.0, None, ())
    best = min(readings, key=lambda r: abs(r.clears / r.trials - band.middle))
    setting, rate = Setting(best.value, best.salt), best.clears / best.trials
    return Finding(setting, "out_of_reach", "no setting held", rate, None, tuple(readings))
