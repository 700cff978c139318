"""What a map proves about its start."""

import math
from typing import Literal, NamedTuple

from calibrate.bots.state_map import StateMap


class Proof(NamedTuple):
    verdict: Literal["solved", "unsolvable", "out_of_budget", "uncertain"]
    shortest: int | None = None


def prove(state_map: StateMap | None, move_limit: int | None) -> Proof:
    """A game with hidden state has no map."""
    if state_map is None or state_map.exploration.met_chance:
        return Proof("uncertain")
    search = state_map.exploration
    limit = math.inf if move_limit is None else move_limit
    found = state_map.distance(search.start.state)
    if found == math.inf and search.met_win:
        # The win is farther off than the map counts.
        return Proof("out_of_budget")
    fewest = min(found, search.searched_depth + 1)
    shortest = round(found) if found == fewest < math.inf else None
    if found < math.inf and found <= limit:
        return Proof("solved", shortest)
    if fewest > limit or state_map.is_lost(search.start.state):
        return Proof("unsolvable", shortest)
    return Proof("out_of_budget")
