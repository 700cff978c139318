"""Whether a row's stars still answer to `[stars]` and to the level that ships.

This is apart from a row's own staleness, since new stars never move a setting.
"""

import json
import zlib
from collections.abc import Iterable

from calibrate.plan.level import LevelPlan, Staleness
from calibrate.project.table import Row, StarRule, StarsFor


def stars_for(row: Row, rule: StarRule) -> StarsFor:
    """What stars set on this row now would record. The band is no part of it."""
    was = row.tuned_for
    game = json.dumps(was and [was.fingerprint, was.width, was.profile])
    return StarsFor(**dict(rule), seal=row.sealed().seal, game=f"{zlib.crc32(game.encode()):08x}")


def stars_hold(level: LevelPlan) -> bool:
    """Stars that players may have earned outlast a change in the game, and locked ones more."""
    row, was = level.row, level.row.stars_for
    if was is None or level.star_rule is None:
        return was is None and level.star_rule is None
    now = stars_for(row, level.star_rule)
    compared = {"metric", "better", "seal"}
    if not (level.locked and row.stars):
        compared |= {*StarRule.model_fields, *([] if was.imported else ["game"])}
    return was.model_dump(include=compared) == now.model_dump(include=compared)


def needs_stars(level: LevelPlan) -> bool:
    """Whether `tune` has stars to set or to remove. An import may have left stars or par unsaid."""
    row, was = level.row, level.row.stars_for
    is_partial = was is not None and was.clears is None and None in (row.stars, row.par)
    return is_partial or not stars_hold(level)


def stale_stars(levels: Iterable[LevelPlan]) -> dict[str, list[int]]:
    """As `stale_levels`, for the levels that it would not already send to `tune`."""
    due = [one.number for one in levels if needs_stars(one) and (one.locked or not one.staleness())]
    return {Staleness.STARS.value: due} if due else {}
