"""Look in a new row's own trials for signs that its clear rate is not what it seems."""

from dataclasses import replace

from calibrate.measure.dead_settings import suspect_settings
from calibrate.measure.guards import Guards
from calibrate.measure.sampler import Sampler
from calibrate.measure.symptoms import Examination, marks_of
from calibrate.plan import LevelPlan
from calibrate.stats.estimator import LOOKS, estimate
from calibrate.tune.level import TunedLevel, searched_range
from calibrate.tune.player import series_of

# Few, since every level pays for them. `check` looks harder.
PROBES = 2


def examined(level: LevelPlan, tuned: TunedLevel, guards: Guards, sampler: Sampler) -> TunedLevel:
    row = tuned.row
    if row.rate is None:
        return tuned
    shipped = level.with_row(row)
    series = series_of(level, shipped.deal)
    # A row in band was confirmed on these trials, and any other had the first look.
    is_in_band = row.status == "in_band"
    count = (
        estimate(lambda n: sampler.hits(series, n), level.band).trials if is_in_band else min(LOOKS)
    )
    examination = Examination(guards, sampler, series, count)
    few_runs = [*examination.few_runs()]
    symptoms = [
        *few_runs,
        *examination.stalls(),
        *(() if level.may_self_clear else examination.free_wins(1)),
        *examination.sure_losses(PROBES),
        *(examination.never_clears() if level.band.low and not row.rate else ()),
        *examination.unmet(marks_of(shipped)),
    ]
    if few_runs and is_in_band:
        reason = f"It clears about {row.rate:.0%}, but {few_runs[0].problem}."
        doubt = {"status": "unconfirmed", "reason": reason, "searched": searched_range(level)}
        row = row.model_copy(update=doubt).sealed()
    # A row that stays as it shipped is the designer's to change.
    was_searched = level.row.untuned or row.setting != level.row.setting
    suspects = suspect_settings(guards, shipped, sampler) if was_searched else []
    return replace(tuned, row=row, symptoms=symptoms, suspects=suspects)
