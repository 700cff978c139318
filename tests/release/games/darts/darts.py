"""A synthetic game for tests: throw darts with a shaky hand. It gives no fingerprints."""

import json
import os
import random
from pathlib import Path

from calibrate.games import Description, Level, Lever, Play, Trials

SHAKE = json.loads(Path(__file__).with_name("shake.json").read_text())
DARTS = Lever(name="darts", min=3, max=40, step=1, default=6)
LEVELS = (
    Level(level=1, verb="bull"),
    Level(level=2, verb="bull", tags=("wind",)),
    Level(level=3, verb="bull", fixed=True),
    Level(level=4, verb="round", lever=DARTS),
    Level(level=5, verb="round", lever=DARTS, tags=("wind",)),
    Level(level=6, verb="bull"),
)


def throw(request, seed):
    """Whether enough darts hit, how many were thrown, and the share of the hits needed."""
    layout, hand = random.Random(f"{request.level}/{request.salt}"), random.Random(seed)
    radius = (0.5 + 0.4 * layout.random()) / request.intensity
    has_lever = LEVELS[request.level - 1].lever
    darts, needed = (request.knobs.get("darts", DARTS.default), 5) if has_lever else (4, 2)
    hits = 0
    for thrown in range(1, darts + 1):
        miss = SHAKE[request.profile] * (hand.random() + hand.random() - 1)
        hits += request.profile != "idle" and abs(miss) < radius
        if hits == needed:
            break
    return "cleared" if hits == needed else "died", 1.5 * thrown, hits / needed


class Darts:
    def describe(self):
        return Description(name="darts", design_width=400, profiles=tuple(SHAKE), levels=LEVELS)

    def play(self, request: Play):
        if tally := os.environ.get("DARTS_TALLY"):
            with open(tally, "a") as file:
                file.write("." * len(request.seeds))
        outcomes, seconds, progress = zip(*(throw(request, seed) for seed in request.seeds))
        return Trials(outcomes=outcomes, seconds=seconds, progress=progress)
