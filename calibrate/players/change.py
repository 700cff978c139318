"""Did the change work? Two sides, level by level and in the funnel, as if for the same players."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

from calibrate.audit.pairing import name_any_levels
from calibrate.errors import InputError
from calibrate.players.result import Change, LevelDifference
from calibrate.players.sides import Sides
from calibrate.population import MOST_VERSIONS, Population
from calibrate.population.funnel import Funnel
from calibrate.population.progression import send_through
from calibrate.population.versions import Versions
from calibrate.stats.shares import ERRORS
from calibrate.tabular import Flags, Floats
from calibrate.telemetry import LevelName, deal_columns

# The chance of calling any level changed when none is.
FALSE_CHANGE_CHANCE = 0.05
# Fewer levels than this cannot show what they have in common.
LEAST_LEVELS_FOR_A_SHIFT = 3
SHIFT_ERRORS = 2.58


@dataclass(frozen=True)
class _Shift:
    """How much easier the second side found the levels as a whole, with a value for each draw."""

    draws: Floats
    is_on_unchanged_levels: bool
    is_removed: bool


def compare_sides(
    attempts: pd.DataFrame,
    sides: Sides,
    population: Population | None,
    listed: Container[LevelName],
) -> tuple[Change, list[str]]:
    """The comparison, and notes on what it cannot tell."""
    labels, side = sides.split(attempts)
    if population is None:
        raise InputError(
            "--compare needs player ids, to allow for who played. Pass --column player=NAME. "
            "Without them, `calibrate players --where` gives each side's raw rates."
        )
    histories, by_deal = population.histories, population.versions
    if 3 * len(histories.levels) > MOST_VERSIONS:
        raise InputError(f"--compare takes at most {MOST_VERSIONS // 3:,} levels. Use --where.")
    versions = Versions.of(attempts.assign(side=side), histories, ["side"])
    population = replace(population, versions=versions)
    pairs = np.full((len(histories.levels), 2), -1)
    for own in (0, 1):
        found = np.flatnonzero(versions.settings["side"] == own)
        pairs[versions.level[found], own] = found
    if not len(shared := np.flatnonzero((pairs >= 0).all(axis=1))):
        raise InputError(f"--compare: no level was played in both `{labels[0]}` and `{labels[1]}`.")

    # The best value comes first, and then the draws.
    cohorts = [population.skill.best, *population.skill.draws]
    before, after = (np.array([one.ease[pairs[shared, own]] for one in cohorts]) for own in (0, 1))
    shift = _common_shift(after - before, _is_unchanged(by_deal, side, attempts)[shared])
    removed = shift.draws if shift and shift.is_removed else np.zeros(len(cohorts))
    after -= removed[:, None]
    rates = np.array(
        [
            [replace(one, ease=ease[at]).rates() for ease in (before, after)]
            for at, one in enumerate(cohorts)
        ]
    )
    gap, gain = after - before, rates[:, 1] - rates[:, 0]
    rate_chance = 2 * stats.t.sf(np.abs(gap[0]) / gap[1:].std(axis=0), len(cohorts))
    funnels = _funnels(population, side, pairs, float(removed[0]))
    leave_chance = _leave_chance(funnels)[shared] if funnels else np.zeros(0)
    is_real = multipletests([*rate_chance, *leave_chance], FALSE_CHANGE_CHANCE, "holm")[0]

    seen = pd.DataFrame({"player": histories.player, "version": versions.of_row[histories.row]})
    seen = seen.drop_duplicates().assign(
        side=lambda one: versions.settings["side"].to_numpy()[one["version"]]
    )
    met = np.bincount(seen["version"])
    levels = []
    for at, code in enumerate(shared):
        reach = ERRORS * gain[1:, at].std()
        level = LevelDifference(
            level=histories.levels[code],
            players=met[pairs[code]].tolist(),
            cohort_rate=rates[0, :, at].tolist(),
            change=gain[0, at],
            change_interval=(gain[0, at] - reach, gain[0, at] + reach),
            rate_changed=is_real[at],
        )
        if funnels:
            both = {
                name: [getattr(one, name)[code] for one in funnels] for name in ("leave", "reach")
            }
            known = {name: pair for name, pair in both.items() if np.isfinite(pair).all()}
            level = LevelDifference(
                **dict(level) | known | {"leave_changed": is_real[len(shared) + at]}
            )
        levels.append(level)

    change = Change(
        by=sides.by,
        sides=labels,
        players=seen.groupby("side")["player"].nunique().tolist(),
        verdict="",
        levels=[one for one in levels if one.level in listed],
        **_overall(shift, funnels, histories.levels),
    )
    change.verdict = _verdict(change)
    return change, _notes(change, shift)


def _is_unchanged(by_deal: Versions, side: Floats, attempts: pd.DataFrame) -> Floats:
    """By level: 1 if both sides had one and the same version, 0 if not, and NaN if unknown."""
    played = np.unique(by_deal.of_row[~np.isnan(side)])
    is_known = by_deal.settings[deal_columns(attempts.columns)].notna().any(axis=1).to_numpy()
    size = by_deal.level[-1] + 1
    known = np.bincount(by_deal.level[played], is_known[played], size) > 0
    return np.where(known, np.bincount(by_deal.level[played], minlength=size) == 1, np.nan)


def _common_shift(gaps: Floats, is_unchanged: Floats) -> _Shift | None:
    """Better players clear every level more often. So what most levels share is put down to them.

    It is measured on the levels that are not known to have changed, less any that stray from it.
    """
    anchors: Flags = is_unchanged != 0
    can_remove = anchors.sum() >= LEAST_LEVELS_FOR_A_SHIFT
    gaps = gaps[:, anchors] if can_remove else gaps
    if gaps.shape[1] < LEAST_LEVELS_FOR_A_SHIFT:
        return None
    error = (gaps[1:] - np.median(gaps[1:], axis=1, keepdims=True)).std(axis=0)
    middle = np.quantile(gaps[0], 0.5, weights=1 / error, method="inverted_cdf")
    weight = (np.abs(gaps[0] - middle) <= SHIFT_ERRORS * error) / error**2
    draws = gaps @ weight / weight.sum()
    is_real = abs(draws[0]) > ERRORS * draws[1:].std()
    return _Shift(
        draws, bool(can_remove and (is_unchanged == 0).any()), bool(can_remove and is_real)
    )


def _funnels(population: Population, side: Floats, pairs: np.ndarray, shift: float) -> list[Funnel]:
    """Each side's. The second's losses are those of players without its `shift` in skill."""
    if (quitting := population.quitting) is None:
        return []
    histories, best = population.histories, population.skill.best
    ease = np.where(
        pairs[:, 1] < 0, population.versions.by_level(best.ease), best.ease[pairs[:, 1]]
    )
    seen, evened = (
        send_through(replace(best, ease=one), quitting.best).leave for one in (ease, ease - shift)
    )
    of_visit, weight = side[histories.visits.last_row], population.activity.weight
    return [
        Funnel.of(histories, weight * (of_visit == 0)),
        Funnel.of(histories, weight * (of_visit == 1), evened / np.maximum(seen, 1e-12)),
    ]


def _leave_chance(funnels: list[Funnel]) -> Floats:
    """Fisher's exact test, on the sizes of the equivalent plain samples."""
    came = [one.at_risk.round() for one in funnels]
    left = [
        np.nan_to_num(one.leave * size).round() for one, size in zip(funnels, came, strict=True)
    ]
    spread = stats.hypergeom(came[0] + came[1], left[0] + left[1], came[0])
    tail: Floats = np.minimum(spread.cdf(left[0]), spread.sf(left[0] - 1))
    return np.fmin(2 * tail, 1)


def _overall(
    shift: _Shift | None, funnels: list[Funnel], levels: list[LevelName]
) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    if shift:
        reach = ERRORS * shift.draws[1:].std()
        figures = {
            "shift": shift.draws[0],
            "shift_interval": (shift.draws[0] - reach, shift.draws[0] + reach),
        }
    if (
        funnels
        and len(both := np.flatnonzero(np.isfinite(funnels[0].reach + funnels[1].reach))) > 1
    ):
        last = both[-1]
        gain = funnels[1].reach[last] - funnels[0].reach[last]
        reach = ERRORS * np.sqrt(sum(one.reach_variance[last] for one in funnels))
        figures |= {
            "reach_level": levels[last],
            "reach_change": gain,
            "reach_change_interval": (gain - reach, gain + reach),
        }
    return figures


def _verdict(change: Change) -> str:
    moves = {
        "easier": [one for one in change.levels if one.rate_changed and one.change > 0],
        "harder": [one for one in change.levels if one.rate_changed and one.change < 0],
    }
    for one in change.levels:
        if one.leave and one.leave_changed:
            more = "more" if one.leave[1] > one.leave[0] else "fewer"
            moves.setdefault(f"losing {more} players", []).append(one)
    found = [
        f"{how}: {name_any_levels(one.level for one in own)}" for how, own in moves.items() if own
    ]
    words = f"In `{change.sides[1]}` against `{change.sides[0]}`, "
    words += "; ".join(found) + "." if found else "no single level differs by more than chance."
    if change.reach_change is not None and change.reach_change_interval:
        low, high = change.reach_change_interval
        words += (
            f" The share who reach level {change.reach_level} changes by "
            f"{100 * change.reach_change:+.1f} points ({100 * low:+.1f} to {100 * high:+.1f})"
        )
        words += ", which may be chance." if low <= 0 <= high else "."
    return words


def _notes(change: Change, shift: _Shift | None) -> list[str]:
    notes = []
    if (
        shift
        and change.shift_interval
        and not change.shift_interval[0] <= 0 <= change.shift_interval[1]
    ):
        more = "more" if shift.draws[0] > 0 else "less"
        how = f"In `{change.sides[1]}`, players clear {more} often"
        if shift.is_on_unchanged_levels:
            notes.append(
                f"{how} even on levels that did not change. That is put down to who played, and "
                "is taken out of the comparison."
            )
        else:
            done = (
                "It is taken out, so the comparison shows only how levels moved beyond it."
                if shift.is_removed
                else "Too few levels stayed the same to tell, so it is left in."
            )
            notes.append(
                f"{how} on most levels alike. Either those players differ in skill, or the whole "
                f"game changed; if they were put in groups at random, it is the game. {done}"
            )
    if change.by != "group":
        notes.append(
            "The two sides are not a random split of the players, so anything else that differs "
            "between them may be the cause of a change."
        )
    return notes
