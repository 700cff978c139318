"""How often `check` and `tune` raise a false warning, on synthetic games that are sound.

python -m benchmarks.false_warnings [--games 200] [--tune]
"""

import argparse
import json
import random
import sys
from pathlib import Path
from statistics import NormalDist
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import false_warnings_game
from calibrate.api import Project, Workers, check, tune

BANDS = ((0.02, 0.2), (0.2, 0.45), (0.4, 0.62), (0.6, 0.85), (0.85, 1.0))
ONE_WORKER = Workers(jobs=1)


def draw_kind(key: int) -> dict[str, Any]:
    dice = random.Random(key)

    def some(*names: str, share: float = 0.5) -> list[str]:
        return [name for name in names if dice.random() < share]

    band, obstacles = dice.choice(BANDS), dice.randint(2, 8)
    play = dice.choice(("aim", "survival", "turns", "chance", "one_throw"))
    rate_an_obstacle = (sum(band) / 2) ** (1 if play == "one_throw" else 1 / obstacles)
    levels = dice.choice((1, 2, 3, 5, 8, 12, 20, 60))
    return {
        "key": key,
        "band": band,
        "levels": levels,
        "verbs": dice.choice((1, 1, 2)),
        "play": play,
        "obstacles": obstacles,
        "room": NormalDist().inv_cdf((1 + rate_an_obstacle) / 2),
        "response": dice.choice(("smooth", "steps", "weak", "lever")),
        "stalls": dice.choice((0, 0, 0.05, 0.25)),
        "columns": some("seconds", "progress"),
        "describe": {
            "capabilities": some("record", "inspect", share=0.4),
            "profiles": ["median", *some("expert", "novice", "perfect", "idle", share=0.75)],
        },
    }


def warnings_of(kind: dict[str, Any], root: Path, *, tuned: bool) -> list[str]:
    """A `responds` finding counts too, since no sound game should have one."""
    (root / "curves").mkdir()
    (root / "kind.json").write_text(json.dumps(kind))
    command = json.dumps([sys.executable, "-S", false_warnings_game.__file__])
    (root / "calibrate.toml").write_text(f'[game]\ncommand = {command}\nsources = ["kind.json"]\n')
    band = "[[band]]\nlevel = 1\nlow = {}\nhigh = {}\n".format(*kind["band"])
    (root / "curves" / "bands.toml").write_text(band)
    project, raised = Project.find(root), []
    if tuned:
        levels = tune(project, workers=ONE_WORKER).levels
        raised += [f"tune: {text}" for level in levels for text in level.warnings]
    result = check(project, workers=ONE_WORKER)
    raised += [f"{one.name}: {found.problem}" for one in result.checks for found in one.warnings]
    return raised + [f"responds: {found.problem}" for found in result["responds"].findings]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="the first game's seed")
    parser.add_argument("--tune", action="store_true", help="tune each game before checking it")
    options = parser.parse_args()
    warned = 0
    for key in range(options.first, options.first + options.games):
        with TemporaryDirectory() as root:
            if raised := warnings_of(draw_kind(key), Path(root), tuned=options.tune):
                warned += 1
                print(f"{raised[0]}\n  {draw_kind(key)}", flush=True)
    print(f"{warned} of {options.games} synthetic sound games raised a warning.")


if __name__ == "__main__":
    main()
