"""Synthetic games that each make tuning awkward in one way.

Every process of such a game imports this module, so it is kept apart from the tests and the tool.
"""

from typing import ClassVar

import numpy as np

from benchmarks import levers_games as games


class ClimbToATime(games.Climb):
    band = None
    targets: ClassVar = {("seconds", "clears"): ((14, 21), (45, 66))}


class Crowded(games.MoveLimit):
    """Every level's salts give the same few layouts."""

    layouts = 7


class CrowdedPlain(Crowded):
    levers = (games.lever("moves", 5, 90, 25),)


class MovesLeft(games.MoveLimit):
    """It reports the moves that are left, where `caps` needs those that were used."""

    def columns(self, level, knobs, dice, draws):
        columns = super().columns(level, knobs, dice, draws)
        return columns | {"moves": knobs["moves"] - columns["moves"]}


class Length(games.LeverGame):
    """Ten seconds for each unit of size, on every layout."""

    levers = (games.lever("size", 4, 20, 5),)
    band = None
    targets: ClassVar = {("seconds", "all"): ((145, 155), (95, 105))}

    def columns(self, level, knobs, dice, draws):
        ones = np.ones(len(draws))
        seconds = 10 * knobs["size"] * (1 + 0.02 * draws)
        return {"cleared": ones > 0, "seconds": seconds, "progress": ones}


class WideStart(Length):
    targets: ClassVar = {("seconds", "all"): ((45, 125), (125, 135))}
