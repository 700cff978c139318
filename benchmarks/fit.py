"""Prove `fit` on a synthetic game, with simulated players whose parameters are known.

python -m benchmarks.fit [--players N] [--repeats N]
"""

import argparse
import random
import shutil
import statistics
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import fit_game
from calibrate.api import Fitting, Project, Workers, fit
from calibrate.games import Level, Play
from calibrate.games.interface import LARGEST_SEED

PATIENCE = 20
SLOW_SECONDS = 0.55

# From a level to the parameters that players have on it, where they differ from the bot's.
Truth = Callable[[Level], Mapping[str, float]]
TRUTHS: dict[str, Truth] = {
    "the same as the bot": lambda _: {},
    "slow on one verb": lambda one: {"reaction_seconds": SLOW_SECONDS} if one.verb == "lob" else {},
    "blind in fog": lambda one: {"shake": 16, "reaction_seconds": 0.6} if one.tags else {},
}


def start_project(root: Path, game: str = "game") -> Project:
    (root / "curves").mkdir(parents=True)
    (root / "curves" / "bands.toml").write_text("[[band]]\nlevel = 1\nlow = 0.4\nhigh = 0.7\n")
    (root / "calibrate.toml").write_text(f'[game]\npython = "darts:{game}"\n')
    shutil.copy(fit_game.__file__, root / "darts.py")
    return Project.find(root)


def save_telemetry(project: Project, truth: Truth, players: int, seed: int) -> Path:
    """The totals of players who retry each level until they clear it."""
    dice, lines = random.Random(seed), ["player,level,intensity,salt,attempts,clears"]
    for level in fit_game.game.describe().levels:
        for player in range(players):
            seeds = tuple(dice.randint(1, LARGEST_SEED) for _ in range(PATIENCE))
            request = Play(
                level=level.level, profile="median", seeds=seeds, parameters=truth(level)
            )
            outcomes = fit_game.game.play(request).outcomes
            cleared = "cleared" in outcomes
            attempts = outcomes.index("cleared") + 1 if cleared else PATIENCE
            lines.append(f"{player},{level.level},1,0,{attempts},{cleared:d}")
    path = project.root / "simulated.csv"
    path.write_text("\n".join(lines))
    return path


def fit_to(project: Project, truth: Truth, players: int, seed: int) -> Fitting:
    return fit(project, [save_telemetry(project, truth, players, seed)], workers=Workers(jobs=1))


def _summary(fits: list[Fitting]) -> str:
    counts: Counter[str] = Counter()
    for one in fits:
        counts["recommends"] += any(verb.recommended for verb in one.verbs)
        counts["recommends for throw"] += one.verbs[1].recommended
        counts["beats the offset"] += bool(
            one.held_out and one.held_out.over_verb_offset.verdict == "better"
        )
        counts["names fog"] += any(gap.name == "fog" for gap in one.unexplained)
        counts["names another gap"] += any(gap.name != "fog" for gap in one.unexplained)
    seconds = [one.verbs[0].parameters[2].fitted for one in fits]
    reaction = f"{statistics.fmean(seconds):.3f} ± {statistics.pstdev(seconds):.3f}"
    return ", ".join(f"{name} {n}" for name, n in counts.items()) + f"; lob's reaction {reaction}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=40)
    asked = parser.parse_args()
    with TemporaryDirectory() as folder:
        project = start_project(Path(folder))
        for name, truth in TRUTHS.items():
            fits = [fit_to(project, truth, asked.players, seed) for seed in range(asked.repeats)]
            print(f"{name}, of {asked.repeats} data sets: {_summary(fits)}", flush=True)


if __name__ == "__main__":
    main()
