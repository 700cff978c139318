"""Steps a second on one core: each verb with its bot, and flappy-bird-gymnasium in the same run.

python -m benchmarks.speed
"""

import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import gymnasium

from calibrate.games import Play
from calibrate.kit.run import TICKS_A_SECOND
from calibrate.project.folder import Project
from calibrate.project.table import Row
from recipes import game

ROUNDS = 5
TRIALS_A_LEVEL = 100
PEER_STEPS = 100_000


def peer_steps() -> float:
    environment = gymnasium.make("flappy_bird_gymnasium:FlappyBird-v0", use_lidar=False)
    dice = random.Random(0)
    environment.reset(seed=0)
    for _ in range(PEER_STEPS):
        if environment.step(dice.getrandbits(1))[2]:
            environment.reset()
    return PEER_STEPS


def verb_steps(rows: Sequence[Row]) -> float:
    """Every shipped level through `play`, so building it and making the reply count too."""
    seeds = tuple(range(1, TRIALS_A_LEVEL + 1))
    seconds = 0.0
    for row in rows:
        deal = row.model_dump(include={"level", "intensity", "salt"})
        seconds += sum(game.play(Play(**deal, profile="median", seeds=seeds)).seconds or ())
    return seconds * TICKS_A_SECOND


def steps_a_second(run: Callable[[], float]) -> float:
    started = time.perf_counter()
    return run() / (time.perf_counter() - started)


def main() -> None:
    table = Project.find(Path(__file__).parent).table()
    rows = table.levels if table else ()
    runs: dict[str, Callable[[], float]] = {"flappy-bird-gymnasium": peer_steps}
    for verb in game.verbs:
        own = [row for row in rows if row.verb == verb]
        verb_steps(own[:1])  # Loads or compiles the verb.
        runs[verb] = partial(verb_steps, own)
    # Taking turns spreads any change in the machine's speed over all of them.
    rounds = [{name: steps_a_second(run) for name, run in runs.items()} for _ in range(ROUNDS)]
    speeds = {name: median(one[name] for one in rounds) for name in runs}
    print("| Game | Steps a second | Times the peer |\n|---|---|---|")
    for name, speed in speeds.items():
        print(f"| {name} | {speed:,.0f} | {speed / speeds['flappy-bird-gymnasium']:.0f} |")


if __name__ == "__main__":
    main()
