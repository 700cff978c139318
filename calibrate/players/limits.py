"""What this data cannot tell, in words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from calibrate.audit.pairing import name_any_levels
from calibrate.phrases import count, duration
from calibrate.population import Population
from calibrate.population.activity import SHARE_WHO_RETURN
from calibrate.population.histories import Histories
from calibrate.shell import quoted
from calibrate.telemetry import LevelName

FEW_PLAYERS = 30
# Under this share of the players, a flaw in the data changes no figure that is shown.
NEGLIGIBLE_SHARE = 0.02
NO_PLAYERS = (
    "The data has no player ids, so it cannot tell who quit, who never clears a level, or how hard "
    "a level is for everyone who began. Late levels are played only by those who got there, so "
    "they may look easier than they are, and the intervals treat every attempt as another "
    "player's, so they may be too narrow. If a column names the player, pass --column player=NAME."
)


def doubts_of(population: Population | None) -> Iterator[str]:
    """What may make the whole account wrong, and so belongs ahead of it. Each has no capital."""
    if population is None:
        return
    histories = population.histories
    if not histories.clears.any():
        yield "no player clears any level. Check that the export has the clears."
    if not population.funnel:
        return
    if early := _played_out_of_turn(histories):
        yield (
            f"most players met {name_any_levels(early)} out of turn, but the funnel takes levels "
            "by number, so it misplaces who leaves where. Leave out any level that is not on the "
            f"main path, as in --where {quoted(f'level!={early[-1]}')}."
        )
    beginners = int(histories.is_beginner.sum())
    if beginners < min(FEW_PLAYERS, histories.player_count / 2):
        yield (
            f"reach and the players lost rest on the {beginners} of {histories.player_count:,} "
            "players who are seen from the first level."
        )


def _played_out_of_turn(histories: Histories) -> list[LevelName]:
    """Such as a bonus level 1001 that comes after level 6."""
    if histories.days is None or not all(isinstance(one, int) for one in histories.levels):
        return []
    visits, size = histories.visits, len(histories.levels)
    has_next = ~visits.is_furthest[:-1]
    is_reversed = (np.diff(histories.days[visits.first_row]) < 0)[has_next]
    lower, higher = visits.level[:-1][has_next], visits.level[1:][has_next]
    # A stray level with the lowest number, such as 0, is met late and not early.
    stray = np.where(lower == 0, lower, higher)
    reversals = np.bincount(stray, is_reversed, size)
    is_stray = (reversals > histories.visitors / 2) & (
        reversals > max(1, NEGLIGIBLE_SHARE * histories.player_count)
    )
    return [histories.levels[code] for code in np.flatnonzero(is_stray)]


def limits_of(population: Population | None, attempts: pd.DataFrame) -> Iterator[str]:
    if population is None:
        yield NO_PLAYERS
        return
    histories = population.histories
    yield from (doubt[0].upper() + doubt[1:] for doubt in doubts_of(population))
    if unnamed := int(attempts["attempts"][attempts["player"].isna()].sum()):
        yield f"No player is named in {count(unnamed, 'attempt')}, which only the raw rates use."
    if histories.player_count < FEW_PLAYERS:
        yield f"With {count(histories.player_count, 'player')}, these figures are rough."
    if not histories.knows_order:
        yield (
            "Rows of totals do not give the order of attempts, so the data cannot tell what a "
            "retry is worth. The cohort's rates take a retry to be as good as a first attempt."
        )
    yield from _of_the_funnel(population)
    if (again := np.bincount(population.versions.level) > 1).any():
        levels = name_any_levels(histories.levels[code] for code in np.flatnonzero(again))
        yield (
            f"Players had more than one version of {levels}. The cohort's rate is the mean over "
            "those, as often as each was played. To tell them apart, use --compare or --where."
        )


def _of_the_funnel(population: Population) -> Iterator[str]:
    histories, activity = population.histories, population.activity
    if activity.is_too_short and not activity.window_days:
        yield "Every attempt has the same time, so the data cannot tell who quit."
    elif activity.is_too_short:
        yield (
            f"The first and last attempts are only {duration(activity.window_days or 0)} apart, "
            "and players come back after breaks of much of that. The window cuts off their "
            "histories, so it cannot tell who quit, who will reach a level, or who will never "
            "clear it, and the tries to a clear are too few. Export a longer period, or say how "
            "long a break means that a player has left, with --quit-after-days."
        )
    elif activity.quit_after_days and activity.quit_after_days >= (activity.window_days or 0):
        yield (
            f"--quit-after-days is longer than the {duration(activity.window_days or 0)} that the "
            "data covers, so nobody counts as gone, and it says nothing of quitting. Pass fewer."
        )
    if len(histories.levels) == 1:
        yield "The data has only one level, so there is no funnel."
        return
    if not histories.is_sequence:
        yield (
            "Players are not seen to take the levels one after another: they choose their own, or "
            "the data is a sample. So there is no funnel, no level can be blamed for losing them, "
            "and the cohort is all the players in the data."
        )
        return
    if histories.days is None:
        yield (
            "The data does not give a time for every attempt, so it cannot tell who quit from who "
            "is still playing. All are taken to have stopped. If some are still playing, reach is "
            "too low and the share who never clear too high."
        )
    elif activity.quit_after_days and activity.share_returning > 2 * SHARE_WHO_RETURN:
        yield (
            f"A player counts as gone after {duration(activity.quit_after_days)} with no attempt, "
            f"but {activity.share_returning:.0%} of such breaks ended with a return. So reach is "
            "too low. Export a longer period."
        )
    if (earlier := int((~histories.is_beginner).sum())) > NEGLIGIBLE_SHARE * histories.player_count:
        yield (
            f"{earlier:,} of {count(histories.player_count, 'player')} are first seen after level "
            f"{histories.levels[histories.start]}, so the data cuts off the start of their "
            "histories. They count on the levels that they played, but the cohort is the others. "
            "On levels that only they reached, the cohort's rate is less sure than its interval."
        )
    if isinstance(first := histories.levels[histories.start], int) and first > 1:
        yield f"The data begins at level {first}, so the cohort is the players who got that far."
    yield (
        "Everyone plays the levels in the same order, so without a bot, players who improve cannot "
        "be told from levels that get easier. A level's rate is for players as they are on "
        "reaching it."
    )
