"""What a reader must know before believing an audit's figures."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from calibrate.audit.analysis import Analysis
from calibrate.audit.bot import MOST_DEALS_A_LEVEL
from calibrate.audit.result import Prediction
from calibrate.games import Description
from calibrate.measure.catalogue import Listing
from calibrate.project.corrections import LEAST_GAIN
from calibrate.project.files import suggest
from calibrate.project.level_set import name_levels
from calibrate.telemetry import LevelName

# In log-odds. Levels tuned to one ramp of bands spread by about 0.4.
NARROW_SPREAD = 0.6
MOST_NAMES_SHOWN = 8


def name_any_levels(levels: Iterable[LevelName]) -> str:
    """As `name_levels`, for levels that may have names."""
    distinct = list(dict.fromkeys(levels))
    numbers = [level for level in distinct if isinstance(level, int)]
    if len(numbers) == len(distinct):
        return name_levels(numbers)
    rest = f" and {len(distinct) - MOST_NAMES_SHOWN} more" * (len(distinct) > MOST_NAMES_SHOWN)
    shown = ", ".join(map(str, distinct[:MOST_NAMES_SHOWN]))
    return f"level{'s' * (len(distinct) != 1)} {shown}{rest}"


def was_replaced(played: Mapping[Hashable, Any], listings: Mapping[int, Listing]) -> bool:
    """Whether the table has moved on from a row of a drop's deals."""
    if played["level"] not in listings:
        return False
    shipped = listings[played["level"]].deal
    levers = {*shipped.knobs.values(), *([] if pd.isna(played["lever"]) else [played["lever"]])}
    return len(levers) > 1 or (played["intensity"], played["salt"]) != (
        shipped.intensity,
        shipped.salt,
    )


def about_the_game(
    deals: pd.DataFrame, listings: Mapping[int, Listing], game: Description
) -> Iterator[str]:
    unmeasured = deals[deals["bot_trials"].isna()]
    if unmeasured["level"].isna().any():
        yield "A verb's total names no level for the bot to play. Give its totals with --bot FILE."
    if len(unmeasured := unmeasured.dropna(subset="level")):
        yield (
            f"The bot did not play {len(unmeasured):,} of the deals of "
            f"{name_any_levels(unmeasured['level'])}, so {unmeasured['attempts'].sum():,} attempts "
            f"are not compared. It plays the {MOST_DEALS_A_LEVEL} most tried deals of a level, "
            "and none with an intensity, salt or lever that the game cannot have."
        )
    if deals["width"].notna().any() and "width" not in game.capabilities:
        yield (
            "The game cannot build at another width, so players on other widths are held against "
            "a bot that played a different game. Leave them out with --where width=N."
        )
    targets = (listing.row.tuned_for for listing in listings.values())
    if any(target and target.authored for target in targets) and deals["code"].is_unique:
        played = deals.dropna(subset="level").to_dict("records")
        if not any(was_replaced(deal, listings) for deal in played):
            yield (
                "These levels were already corrected for players, which hides part of the gain. "
                "Keep the earlier drops beside this one, and the fit will use both."
            )


def about_the_file(deals: pd.DataFrame, bot: pd.DataFrame) -> Iterator[str]:
    unmatched = deals[deals["bot_trials"].isna()]
    for key in ("level", "verb"):
        missing = unmatched[unmatched["level"].isna() == (key == "verb")][key]
        unused = sorted({*map(str, bot[key].dropna())} - {*map(str, deals[key])})
        if len(missing):
            named = name_any_levels(missing) if key == "level" else ", ".join(missing)
            hint = suggest(str(missing.iloc[0]), unused[:200]) if unused else ""
            hint = f" {hint}" if hint.startswith("Did") else ""
            yield f"The bot's file has nothing for what was played of {named}.{hint}"
    if deals["width"].nunique() > 1 and bot["width"].isna().all():
        yield "Players played at several widths, and the bot's file does not say which it played."


def about_the_fit(analysis: Analysis, prediction: Prediction) -> Iterator[str]:
    players = analysis.drop.players
    if players and players.attempts.shape[0] == 1:
        yield "All attempts are one player's, so the figures describe that player and no one else."
    if prediction.gain is not None and prediction.gain < LEAST_GAIN:
        yield (
            f"The gain is {prediction.gain:.2f}: within a verb, the bot's rate does not predict "
            "players. Corrections keep to verbs alone, and even those may not move players."
        )
    if prediction.held_out_mae.bot is not None and (prediction.bot_spread or 0) < NARROW_SPREAD:
        yield (
            "The bot's rate varies little over these levels, as it does once they are tuned. That "
            "lowers r, and leaves the gain less well known, so it is drawn towards 1."
        )
