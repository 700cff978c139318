"""The built-in bot against real people, on Sokoban, Rush Hour and Wordle.

    python -m benchmarks.people DATA [--only PART ...] [--trials N]

docs/bot.md says what the folder DATA holds, and where to get it.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from scipy.stats import spearmanr

from benchmarks.people_games import TRIES, PeoplesResult, RushHour, Sokoban, Wordle
from calibrate.api import Project, Workers, fit
from calibrate.bots import Playthrough, PythonSimulator, RulesBot
from calibrate.bots.graph import Routine, StateGraph, run_together
from calibrate.bots.player import SimulatedPlayer
from calibrate.bots.profiles import SKILLS
from calibrate.games import Deal

RESAMPLES = 2000
# Wordle's mean tries need fewer trials than a rate does, and each costs far more.
WORDLE_SHARE_OF_TRIALS = 0.2
# A fit plays each level many times over.
MOST_LEVELS_FITTED, FIT_TRIALS = 120, 100


class RandomPlayer(SimulatedPlayer):
    """It has the median player's patience, and restarts at a dead end, but picks any move."""

    def look_ahead(self, count: int) -> Routine[int]:
        yield from ()
        return self.draws.sample(count, 1)[0]


def play_at_random(graph: StateGraph, seeds: Sequence[int]) -> list[Playthrough]:
    (start,) = graph.start([1])
    players = [RandomPlayer(graph, None, start, seed, SKILLS["median"]) for seed in seeds]
    return run_together([player.play() for player in players])


def seeds_of(level: int, trials: int) -> range:
    return range(level * trials, (level + 1) * trials)


def clear_rate(trials: Sequence[Playthrough]) -> float:
    return statistics.fmean(trial.outcome == "cleared" for trial in trials)


def ranking(predicted: Sequence[float], observed: Sequence[float]) -> str:
    """Spearman's correlation, with a 95% bootstrap interval over levels."""
    pairs = np.array([predicted, observed])
    draws = np.random.default_rng(0).integers(len(observed), size=(RESAMPLES, len(observed)))
    resampled = [spearmanr(*pairs[:, draw]).statistic for draw in draws]
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return f"{spearmanr(*pairs).statistic:.2f} ({low:.2f} to {high:.2f})"


def compare_rates(game: Sokoban | RushHour, trials: int) -> None:
    played, random_rates = [], []
    unshared = made = memory = 0
    seconds = 0.0
    for level in range(1, len(game.people) + 1):
        began = time.process_time()
        bot = RulesBot(PythonSimulator(game, Deal(level=level)))
        first, *others = seeds_of(level, trials)
        played.append(bot.play("median", [first]))
        # With nothing shared, each trial would call the game about as often as the first does.
        unshared += trials * bot.graph.steps_made
        played[-1] += bot.play("median", others)
        seconds += time.process_time() - began
        memory = max(memory, psutil.Process().memory_info().rss)
        made += bot.graph.steps_made
        random_rates.append(clear_rate(play_at_random(bot.graph, seeds_of(level, trials))))
    rates = [one.clears / one.attempts for one in game.people]
    predictors = {
        "the median bot": [clear_rate(level) for level in played],
        "the shortest solution": [-one.shortest for one in game.people],
        "a random bot": random_rates,
    }
    print("  Spearman with people's clear rates: all levels; odd levels; even levels")
    for name, values in predictors.items():
        halves = (slice(None), slice(0, None, 2), slice(1, None, 2))
        print(f"    {name}: {'; '.join(ranking(values[half], rates[half]) for half in halves)}")
    bot_rate = statistics.fmean(predictors["the median bot"])
    print(f"  mean clear rate: bot {bot_rate:.0%}, people {statistics.fmean(rates):.0%}")
    print(f"  {made:,} calls to step, which saves {1 - made / unshared:.1%}")
    print(f"  {seconds:.0f} s of one core, and {memory / 2**20:.0f} MB at the end of any level")
    if isinstance(game, RushHour):
        compare_lengths(game, played)


def compare_lengths(game: RushHour, played: list[list[Playthrough]]) -> None:
    """Each level's median over its clears."""
    clears = [[(t.moves, t.seconds) for t in one if t.outcome == "cleared"] for one in played]
    both = [(bot, people) for bot, people in zip(clears, game.solves, strict=True) if bot]
    medians = np.array([[np.median(side, axis=0) for side in level] for level in both])
    for column, name in enumerate(("moves", "seconds")):
        bot, people = medians[:, :, column].T
        print(
            f"  {name} of a clear: Spearman {ranking(bot, people)}; "
            f"bot {np.median(bot):.0f}, people {np.median(people):.0f}"
        )


def compare_tries(game: Wordle, trials: int) -> None:
    trials = max(1, round(WORDLE_SHARE_OF_TRIALS * trials))
    tries: dict[str, list[float]] = {"the median bot": [], "a random bot": []}
    began = time.process_time()
    for level in range(1, len(game.secrets) + 1):
        bot, seeds = RulesBot(PythonSimulator(game, Deal(level=level))), seeds_of(level, trials)
        runs = bot.play("median", seeds), play_at_random(bot.graph, seeds)
        for means, run in zip(tries.values(), runs, strict=True):
            means.append(
                statistics.fmean(t.moves if t.outcome == "cleared" else TRIES + 1 for t in run)
            )
    print(f"  {len(game.secrets)} words, on which people take {np.mean(game.mean_tries):.2f} tries")
    for name, means in tries.items():
        print(f"    {name}: {np.mean(means):.2f} tries, Spearman {ranking(means, game.mean_tries)}")
    print(f"  {time.process_time() - began:.0f} s of one core for {trials} trials a word")


def fit_to_people(game: Sokoban | RushHour, data: Path) -> None:
    """`calibrate fit`, which reports its error on levels that it was not fitted to."""
    name = type(game).__name__
    every = -(-len(game.people) // MOST_LEVELS_FITTED)
    totals = [f"{n},1,0,{one.attempts},{one.clears}" for n, one in enumerate(game.people, 1)]
    files = {
        "calibrate.toml": f'[game]\npython = "rules:game"\n[audit]\ntrials = {FIT_TRIALS}\n',
        "curves/bands.toml": "[[band]]\nlevel = 1\nlow = 0.4\nhigh = 0.6\n",
        "people.csv": "\n".join(["level,intensity,salt,attempts,clears", *totals[::every]]),
        "rules.py": f"from pathlib import Path\nfrom benchmarks.people_games import {name}\n"
        f"game = {name}(Path({str(data.resolve())!r}))\n",
    }
    with TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "curves").mkdir()
        for path, text in files.items():
            (root / path).write_text(text, encoding="utf-8")
        found = fit(Project.find(root), [root / "people.csv"], workers=Workers(jobs=1))
    if not (errors := found.held_out):
        raise SystemExit(f"Nothing was fitted: {found.skipped or found.skipped_verbs}")
    print(
        f"  held-out error on {errors.levels} levels: bot {errors.bot:.3f}, with an offset "
        f"{errors.verb_offset:.3f}, fitted {errors.fitted:.3f} ({errors.over_bot.verdict} than the "
        f"bot; against the offset, {errors.over_verb_offset.verdict}); {found.verbs[0].values}"
    )
    print(f"  error of one rate for all these levels: {spread_of(game.people[::every]):.3f}")


def spread_of(people: Sequence[PeoplesResult]) -> float:
    """The standard deviation of the clear rates, weighted by attempts as the fit's errors are."""
    attempts, clears, _ = np.array(people).T
    misses = clears / attempts - clears.sum() / attempts.sum()
    return float(np.sqrt(np.average(misses**2, weights=attempts)))


PARTS: dict[str, Callable[[Path, int], None]] = {
    "sokoban": lambda data, trials: compare_rates(Sokoban(data), trials),
    "rush-hour": lambda data, trials: compare_rates(RushHour(data), trials),
    "wordle": lambda data, trials: compare_tries(Wordle(data), trials),
    "fit-sokoban": lambda data, _: fit_to_people(Sokoban(data), data),
    "fit-rush-hour": lambda data, _: fit_to_people(RushHour(data), data),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--trials", type=int, default=200)
    asked = parser.parse_args()
    for part in asked.only:
        print(part, flush=True)
        try:
            PARTS[part](asked.data, asked.trials)
        except FileNotFoundError as error:
            parser.error(f"{error.filename} is missing. docs/bot.md says where to get it.")


if __name__ == "__main__":
    main()
