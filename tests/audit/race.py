"""A synthetic game with two levers and three metrics, and simulated players for it."""

import math
import random

LEVERS = [
    {"name": "moves", "min": 6, "max": 90, "step": 1, "default": 25},
    {"name": "size", "min": 5, "max": 30, "step": 1, "default": 12},
]


def attempt(level, knobs, dice, slowness=1.0):
    """`slowness` is the player's time for a move, against the bot's."""
    needed = math.ceil((1.6 + 0.2 * math.sin(level)) * knobs["size"] * dice.lognormvariate(0, 0.2))
    used = min(needed, knobs["moves"])
    return {
        "outcome": "cleared" if needed == used else "died",
        "seconds": round(used * slowness * dice.lognormvariate(0, 0.1), 2),
        "progress": used / needed,
        "moves": used,
        "score": round(5000 / needed),
    }


class Race:
    def describe(self):
        return {"levels": [{"level": level, "levers": LEVERS} for level in range(1, 13)]}

    def play(self, request):
        runs = [attempt(request.level, request.knobs, random.Random(s)) for s in request.seeds]
        columns = {name: [run[name] for run in runs] for name in runs[0]}
        metrics = {name: columns.pop(name) for name in ("moves", "score")}
        return {"outcomes": columns.pop("outcome"), **columns, "metrics": metrics}
