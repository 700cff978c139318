"""Several levers to several targets, on synthetic games: this tool, and Optuna at equal trials.

python -m benchmarks.levers             # the comparison
python -m benchmarks.levers variants    # how Optuna's settings were chosen, on another key
"""

import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks.levers_games import GAMES, Climb, LeverGame, UncappedSorting
from benchmarks.levers_rival import OptunaTuner, Pick
from calibrate.api import Project, Workers, tune
from calibrate.plan import LevelPlan, resolve
from calibrate.tune.searches import grid_of

KEYS, LEVELS = "a", 20
VARIANTS = [
    OptunaTuner(batch_trials=4, patience=0.1, multivariate=True),
    *(OptunaTuner(*one) for one in product((8, 16, 32), (0.1, 0.3), (False, True))),
]
# The variant that met every target on most levels in `variants`, and then claimed most.
OPTUNA = VARIANTS[0]


class LeverScore(NamedTuple):
    """Shares of the levels. `stable` ones stay in range when a continuous lever moves by 2%."""

    all_targets: float
    stable: float
    claimed: float
    false_claims: float
    repeats: float


class Tuned(NamedTuple):
    """`levels` are untuned. Trials and seconds of CPU are for each level."""

    levels: Sequence[LevelPlan]
    picks: Sequence[Pick]
    trials: float
    seconds: float


def tune_game(game: LeverGame) -> Tuned:
    with tempfile.TemporaryDirectory() as folder:
        game.write_project(Path(folder))
        project, started = Project.find(folder), time.process_time()
        trials = tune(project, workers=Workers(jobs=1)).trials_played
        seconds = time.process_time() - started
        levels = resolve(project, game.describe()).levels
    picks = [Pick(level.deal, level.row.status == "in_band") for level in levels]
    untuned = [level.untuned() for level in levels]
    return Tuned(untuned, picks, trials / len(levels), seconds / len(levels))


def score(game: LeverGame, levels: Sequence[LevelPlan], picks: Sequence[Pick]) -> LeverScore:
    """Hold the picks against the truth."""
    met = [not game.misses(pick.deal) for pick in picks]
    holds = [
        not any(
            game.misses(lever.set_in(deal, lever.nearest(lever.value_in(deal) * nudge)))
            for lever in level.levers
            for nudge in (1, *grid_of(lever).nudges())
        )
        for level, (deal, _) in zip(levels, picks, strict=True)
    ]
    return LeverScore(
        all_targets=fmean(met),
        stable=fmean(holds),
        claimed=fmean(pick.is_claimed for pick in picks),
        false_claims=fmean(one.is_claimed and not ok for one, ok in zip(picks, met, strict=True)),
        repeats=1 - len({game.inspect(pick.deal).layout for pick in picks}) / len(picks),
    )


def rival_score(rival: OptunaTuner, game: LeverGame, own: Tuned) -> LeverScore:
    return score(game, own.levels, rival.tune(game, own.levels, own.trials))


def _cells(scores: Sequence[LeverScore]) -> str:
    return " | ".join(f"{fmean(column):.1%}" for column in zip(*scores, strict=True))


def compare() -> None:
    print("| Game | Tuner | All targets | Stable | Claimed | False | Repeats | Trials | CPU ms |")
    print("|---" * 9 + "|")
    for kind in GAMES:
        runs = [(game, tune_game(game)) for game in (kind(key, LEVELS) for key in KEYS)]
        trials, seconds = fmean(r.trials for _, r in runs), fmean(r.seconds for _, r in runs)
        own = _cells([score(game, run.levels, run.picks) for game, run in runs])
        print(f"| `{kind.__name__}` | calibrate | {own} | {trials:,.0f} | {1000 * seconds:.0f} |")
        started = time.process_time()
        rival = _cells([rival_score(OPTUNA, game, run) for game, run in runs])
        seconds = (time.process_time() - started) / sum(game.levels for game, _ in runs)
        print(f"| | Optuna | {rival} | {trials:,.0f} | {1000 * seconds:.0f} |", flush=True)


def variants() -> None:
    games = [kind("variants", 10) for kind in (UncappedSorting, Climb)]
    runs = [(game, tune_game(game)) for game in games]
    for rival in VARIANTS:
        print(rival, _cells([rival_score(rival, game, run) for game, run in runs]), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        variants() if sys.argv[1:] == ["variants"] else compare()
