"""A plain best-first search, as a developer might write for one puzzle."""

import heapq
import random
from typing import Any, NamedTuple


class Searched(NamedTuple):
    states: int
    met_win: bool


def best_first(rules: Any, start: Any, most_states: int) -> Searched:
    """By `progress`. It goes on past a win, so as to visit as many states as it is allowed."""
    moves, step, outcome, progress = rules.moves, rules.step, rules.outcome, rules.progress
    copy, dice = getattr(rules, "copy", None), random.Random(1)
    key = getattr(rules, "key", tuple if isinstance(start, list) else None)
    parents: dict[Any, Any] = {key(start) if key else start: None}
    heap, met_win = [(0.0, 0, start)], False
    while heap and len(parents) < most_states:
        _, _, state = heapq.heappop(heap)
        for move in moves(state):
            after = step(copy(state) if copy else state, move, dice)
            name = key(after) if key else after
            if name not in parents:
                parents[name] = state, move
                if ending := outcome(after):
                    met_win |= ending == "cleared"
                else:
                    heapq.heappush(heap, (-progress(after), len(parents), after))
    return Searched(len(parents), met_win)
