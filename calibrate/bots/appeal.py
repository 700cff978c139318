"""How good a move looks to a player, in units of the median player's noise of judgement."""

from calibrate.bots.simulator import Position

# What is in plain sight after the move.
WIN, LOSS = 15.0, -5.0
ENDING = {None: 0.0, "cleared": WIN, "died": LOSS}
# Times the logarithm of one more than the visits that the player remembers.
FAMILIAR = -2.6

# Where the map knows the way. These were chosen against people's clear rates: see docs/bot.md.
LEADS_TO_GAIN = 1.8
SPOILS_THE_WIN = -3.2
CHANGES_NOTHING = -5.0

# Elsewhere: the lead of the move that gains the most over the one that gains the least.
GREATEST_GAIN = 8.0

# Differences in progress or score below this are rounding errors.
TOLERANCE = 1e-9


def promise(position: Position) -> float:
    """How good a state looks: its progress, or its score in a game that has only that."""
    return position.progress if position.progress is not None else position.score or 0.0


def trend(gain: float) -> int:
    return (gain > TOLERANCE) - (gain < -TOLERANCE)
