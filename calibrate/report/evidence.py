"""The three kinds of evidence that a table is safe, and what is lacking of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from calibrate.audit.result import LevelAudit
from calibrate.phrases import count
from calibrate.report.alert import NextStep
from calibrate.report.data import ReportData, compared_rate
from calibrate.report.levels import LevelView
from calibrate.report.player_alerts import correcting
from calibrate.stats.estimator import MAX_TRIALS

# Some levels always lie at the edge of a band. Past this share, that is no longer the reason.
TOLERATED_SHARE = 0.1
# Of the levels, that people must have played for their results to speak for the table.
LEAST_PLAYED_SHARE = 0.5
SETTLING_TRIALS = 4000
AUDIT = NextStep("Put real players' attempts in telemetry/, and compare them", "calibrate audit")


@dataclass(frozen=True)
class Evidence:
    """`step` is given if something is lacking. `is_contrary` says that it speaks against."""

    words: str
    step: NextStep | None = None
    levels: Sequence[int] = ()
    is_contrary: bool = False


def measurement(data: ReportData) -> Evidence:
    """Trials that tuning never saw. An undecided level counts once more trials would not help."""
    total, verify = len(data.levels), NextStep("Measure them on new trials", "calibrate verify")
    if not total:
        return Evidence("there are no levels to measure", verify)
    if lacking := [one.number for one in data.levels if one.verdict is None]:
        words = f"{len(lacking):,} of {count(total, 'level')} not verified on new trials"
        return Evidence(words, verify, lacking)
    open_levels = [one for one in data.undecided if not one.plan.reason_to_miss]
    if hasty := [one.number for one in open_levels if one.trials < MAX_TRIALS]:
        return Evidence(f"{count(len(hasty), 'level')} undecided on too few trials", verify, hasty)
    if len(open_levels) > max(1, TOLERATED_SHARE * total):
        more = settling_trials(open_levels)
        return Evidence(
            f"{len(open_levels):,} of {count(total, 'level')} undecided",
            NextStep("Widen their bands, or play more trials", f"calibrate verify --trials {more}"),
            [one.number for one in open_levels],
        )
    return Evidence("every level was measured on trials that tuning never saw")


def settling_trials(undecided: Sequence[LevelView]) -> int:
    return max(SETTLING_TRIALS, *(2 * one.trials for one in undecided))


def conformance(data: ReportData) -> Evidence:
    step = NextStep("Check that the game and its levels are sound", "calibrate check")
    if data.check is None:
        return Evidence("the safety checks have not been run on all levels", step)
    if not data.check.passed:
        return Evidence("the safety checks failed", step, is_contrary=True)
    changed = {one.number for one in data.levels if one.game_has_changed}
    if "check" in data.older_than_table or changed.difference(*data.check.stale.values()):
        return Evidence("the levels have changed since the safety checks", step)
    skipped = sum(bool(one.skipped) for one in data.check.checks)
    words = f"{count(len(data.check.checks) - skipped, 'safety check')} passed"
    words += ", with warnings" * any(one.warnings for one in data.check.checks)
    return Evidence(words + f", and {skipped} skipped" * bool(skipped))


def playtesting(data: ReportData) -> Evidence:
    """Real people, on the levels as they ship, against the bands that were set for them."""
    if data.audit is None or data.audit.bot is None:
        return Evidence("not yet compared with real players", AUDIT)
    if data.audit.simulated:
        return Evidence("compared only with simulated players, not real ones", AUDIT)
    played = [(data.by_level[number], _interval(one)) for number, one in data.players.items()]
    if not played:
        return Evidence("no usable audit of the levels as they now ship", AUDIT)
    if not (played := [(level, one) for level, one in played if level.has_band]):
        return Evidence("with no band, players' clear rates cannot confirm the levels", AUDIT)
    out = [
        level.number
        for level, (low, high) in played
        if high < level.players_band.low or low > level.players_band.high
        if not level.plan.reason_to_miss
    ]
    if len(out) > TOLERATED_SHARE * len(played):
        words = f"players miss the band on {len(out):,} of the {count(len(played), 'level')} played"
        return Evidence(words, correcting(data.audit), out, is_contrary=True)
    share = f"{len(played):,} of {count(len(data.levels), 'level')}"
    by_verb = ([pair for pair in played if pair[0].verb == verb] for verb in data.verbs)
    is_enough = len(played) >= LEAST_PLAYED_SHARE * len(data.levels) and not data.audit.withheld
    if not (is_enough and all(map(_is_in_band, by_verb))):
        return Evidence(f"players tried {share}, which does not yet confirm them", AUDIT, out)
    but = f", though {len(out):,} of those miss it" * bool(out)
    return Evidence(f"players tried {share}, and are in band on every level type{but}", None, out)


def _interval(one: LevelAudit) -> tuple[float, float]:
    """The audit's interval is about the rate as counted, so it is moved to the one compared."""
    shift = compared_rate(one) - one.rate
    return one.interval[0] + shift, one.interval[1] + shift


def _is_in_band(played: list[tuple[LevelView, tuple[float, float]]]) -> bool:
    """Whether the whole interval of players' mean rate lies within the mean band."""
    if not played:
        return False
    rate = fmean(fmean(ends) for _, ends in played)
    reach = math.hypot(*(high - low for _, (low, high) in played)) / 2 / len(played)
    low, high = map(fmean, zip(*(level.players_band for level, _ in played), strict=True))
    return low <= rate - reach and rate + reach <= high
