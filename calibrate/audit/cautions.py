"""What a reader must know before believing an audit's figures."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from calibrate.audit.analysis import Analysis
from calibrate.audit.bot import MOST_DEALS_A_LEVEL
from calibrate.audit.result import Prediction
from calibrate.games import Description
from calibrate.plan import LevelPlan
from calibrate.project.corrections import LEAST_GAIN
from calibrate.project.level_set import name_levels
from calibrate.telemetry import LevelName
from calibrate.telemetry.names import UNNAMED_VERB, nearest_name
from calibrate.telemetry.report import COUNTED_FROM_ZERO

# In log-odds. Levels tuned to one ramp of bands spread by about 0.4.
NARROW_SPREAD = 0.6
# Errors clustered over fewer players than this come out too small.
FEW_PLAYERS = 10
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


def was_replaced(played: Mapping[Hashable, Any], level_plans: Mapping[int, LevelPlan]) -> bool:
    """Whether the table has moved on from a row of a drop's deals."""
    if played["level"] not in level_plans:
        return False
    shipped = level_plans[played["level"]].deal
    levers = {*shipped.knobs.values(), *([] if pd.isna(played["lever"]) else [played["lever"]])}
    return len(levers) > 1 or (played["intensity"], played["salt"]) != (
        shipped.intensity,
        shipped.salt,
    )


def about_the_game(deals: pd.DataFrame, game: Description) -> Iterator[str]:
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


def about_the_file(deals: pd.DataFrame, bot: pd.DataFrame) -> Iterator[str]:
    unmatched = deals[deals["bot_trials"].isna()]
    levels = unmatched["level"].dropna()
    is_listed = levels.isin(bot["level"])
    if len(missing := levels[~is_listed]):
        hint = _hint(missing.iloc[0], {*bot["level"].dropna()} - {*deals["level"]})
        yield f"The bot's file has no {name_any_levels(missing)}.{hint}"
    if is_listed.any():
        yield (
            f"On {name_any_levels(levels[is_listed])}, players played a verb, deal or width "
            "that the bot's file does not have, so those attempts are not compared."
        )
    # A level that the bot lacks has been named, and its verb would add nothing.
    verbs = {*deals["verb"].drop(missing.index)} - {*bot["verb"]}
    for verb in sorted(verbs)[:MOST_NAMES_SHOWN]:
        if verb == UNNAMED_VERB:
            yield "Players' rows name no verb. Give them a `verb` column, as the bot's have."
        else:
            yield f"The bot's file has no verb `{verb}`.{_hint(verb, {*bot['verb']})}"
    if len(pooled := deals.loc[deals["bot_deals"] > 1, "level"].dropna()):
        yield (
            f"The bot's file has several deals of {name_any_levels(pooled)}, and players' rows do "
            "not say which they played, so the bot's are pooled. Keep only those played."
        )
    if deals["width"].nunique() > 1 and bot["width"].isna().all():
        yield "Players played at several widths, and the bot's file does not say which it played."


def _hint(name: LevelName, choices: Iterable[LevelName]) -> str:
    """A number has no nearest match, since level 12 is no slip for level 1."""
    if name == 0:
        return f" {COUNTED_FROM_ZERO}"
    nearest = nearest_name(name, sorted(map(str, choices))) if isinstance(name, str) else None
    return f" Did you mean `{nearest}`?" if nearest else ""


def about_the_fit(analysis: Analysis, prediction: Prediction) -> Iterator[str]:
    players = analysis.drop.players
    if players and players.attempts.shape[0] == 1:
        yield "All attempts are one player's, so the figures describe that player and no one else."
    elif players and (crowd := players.attempts.shape[0]) < FEW_PLAYERS:
        yield (
            f"Only {crowd} players are named. So few say little of how much players differ, and a "
            "verb may be corrected for nothing more than their skill."
        )
    if model := analysis.model:
        levels = analysis.compared.query("~wall").groupby("verb")["level"].nunique()
        moved = (
            analysis.drop.verbs[code] for code in model.offsets.verbs[model.offsets.correction != 0]
        )
        if alone := [f"`{verb}`" for verb in moved if levels[verb] == 1]:
            yield (
                f"The correction for {', '.join(alone)} rests on one level, which may be unlike "
                "the rest of its verb. Have more levels played before you rely on it."
            )
    if model and model.gain_is_kept:
        yield (
            "These levels were already corrected for players, which lowers r and hides the gain, "
            f"so the earlier gain of {model.gain:.2f} is kept. It is measured again once most "
            "levels have been played on two deals: keep the earlier drops beside this one."
        )
    elif model and model.runs_backwards():
        yield (
            f"The gain is {model.gain:.2f}: within a verb, players do worse where the bot does "
            "better. A correction would move them the wrong way, so no target is moved."
        )
    elif prediction.gain is not None and prediction.gain < LEAST_GAIN:
        yield (
            f"The gain is {prediction.gain:.2f}: within a verb, the bot's rate does not predict "
            "players. Corrections keep to verbs alone, and even those may not move players."
        )
    if prediction.held_out_mae.bot is not None and (prediction.bot_spread or 0) < NARROW_SPREAD:
        yield (
            "The bot's rate varies little over these levels, as it does once they are tuned. That "
            "lowers r, and leaves the gain less well known, so it is drawn towards 1."
        )
