"""The turn-based bot's speed, beside other searches of the same rules, in CPU time on one core.

    python -m benchmarks.bot_speed [GAME...]

OpenSpiel's MCTS takes part if `open_spiel` is installed.
"""

import argparse
import gc
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from statistics import median
from types import SimpleNamespace
from typing import Any, NamedTuple

from benchmarks.bot_speed_games import Workload, workloads
from benchmarks.bot_speed_rivals import Searched, best_first
from calibrate.bots import MOST_STATES
from calibrate.bots.exploration import Exploration
from calibrate.bots.graph import StateGraph
from calibrate.bots.state_map import StateMap
from calibrate.games import Deal, Play
from calibrate.games.rules.python import ARGUMENTS, PythonRules, WatchedSimulator
from calibrate.garbage import collect_seldom

ROUNDS = 3
TRIALS = 100

Search = Callable[[Any, Any, int], Searched]
# Given the rules, it sets up what is not timed, and returns what is.
Task = Callable[[Any], Callable[[], Sequence[Searched]]]


class Speed(NamedTuple):
    searches: Sequence[Searched]
    steps: int
    seconds: float
    game_share: float

    def cells(self) -> str:
        return f"{self.steps / self.seconds:,.0f} | {self.game_share:.0%}"


class Stopwatch:
    """Counts the calls of some methods, and sums their time."""

    def __init__(self) -> None:
        self.calls, self.seconds, self._is_running = Counter[str](), 0.0, False

    def timed(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        clock = time.perf_counter

        def call(*arguments: Any) -> Any:
            self.calls[name] += 1
            self._is_running, started = True, clock()
            answer = method(*arguments)
            self.seconds += clock() - started
            self._is_running = False
            return answer

        return call

    def skip_collection(self, phase: str, _: object) -> None:
        """Collecting garbage is not the game's own code, though it often starts there."""
        if self._is_running:
            self.seconds += time.perf_counter() * (1 if phase == "start" else -1)


def seconds_of(run: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    gc.collect()
    started = clock()
    run()
    return clock() - started


def stopwatch_cost(calls: int = 1000) -> tuple[float, float]:
    """What timing a call adds to the stopwatch's sum, and to the whole run."""
    samples = []
    for _ in range(25):
        watch, started = Stopwatch(), time.perf_counter()
        call = watch.timed("nothing", lambda _: None)
        for number in range(calls):
            call(number)
        samples.append((watch.seconds / calls, (time.perf_counter() - started) / calls))
    return median(added for added, _ in samples), median(whole for _, whole in samples)


def measure(task: Task, rules: Any, rounds: int = ROUNDS) -> Speed:
    """A run with a stopwatch gives the counts and the share, and bare runs the time."""
    watch, searches = Stopwatch(), list[Searched]()
    methods = {one: watch.timed(one, getattr(rules, one)) for one in ARGUMENTS.keys() & dir(rules)}
    run = task(SimpleNamespace(describe=rules.describe, **methods))
    watch.calls.clear()
    watch.seconds = 0.0
    gc.callbacks.append(watch.skip_collection)
    # The CPU's clock is too slow to read at every call.
    whole = seconds_of(lambda: searches.extend(run()), time.perf_counter)
    gc.callbacks.remove(watch.skip_collection)
    inside, in_all = (watch.calls.total() * cost for cost in stopwatch_cost())
    share = (watch.seconds - inside) / (whole - in_all)
    seconds = median(seconds_of(task(rules)) for _ in range(rounds))
    return Speed(searches, watch.calls["step"], seconds, share)


def mapping(deals: Sequence[Deal], rules: Any) -> Callable[[], list[Searched]]:
    """The bot's search of each deal, with the distance to a win from every state that it finds."""
    graphs = [StateGraph(WatchedSimulator(rules, deal, real_time=False)) for deal in deals]
    starts = [graph.start([1])[0] for graph in graphs]

    def search() -> Searched:
        found = StateMap(Exploration(graphs.pop(0), starts.pop(0), MOST_STATES)).exploration
        return Searched(len(found.positions), found.met_win)

    return lambda: [search() for _ in deals]


def searching(
    search: Search, deals: Sequence[Deal], budgets: Sequence[int], rules: Any
) -> Callable[[], list[Searched]]:
    starts = [rules.start(deal, random.Random(1)) for deal in deals]
    return lambda: [search(rules, *one) for one in zip(starts, budgets, strict=True)]


def playing(deals: Sequence[Deal], rules: Any) -> Callable[[], list[Searched]]:
    """As `tune` has a new layout played: the checks on the rules, the search and the trials."""
    game, seeds = PythonRules(rules), tuple(range(1, TRIALS + 1))

    def run() -> list[Searched]:
        for deal in deals:
            game.play(Play(**deal.model_dump(), profile="median", seeds=seeds))
        return []

    return run


def searches(game: Workload) -> Iterator[tuple[str, Speed]]:
    """Each rival may visit as many states of a level as the bot did."""
    ours = measure(partial(mapping, game.deals), game.rules)
    yield "built-in bot", ours
    budgets = [one.states for one in ours.searches]
    yield "best-first", measure(partial(searching, best_first, game.deals, budgets), game.rules)
    # It would need the odds of every roll, which rules do not give.
    if find_spec("open_spiel") and not game.has_chance:
        from benchmarks.bot_speed_mcts import tree_search

        task = partial(searching, tree_search, game.deals, budgets)
        yield "OpenSpiel's MCTS", measure(task, game.rules, rounds=1)


def print_searches(games: Mapping[str, Workload]) -> None:
    print("| Game | Search | States | States a second | `step` calls a second ", end="")
    print("| The game's share | Levels with a win found |\n" + "|---" * 7 + "|")
    for name, game in games.items():
        for search, speed in searches(game):
            states, wins = map(sum, zip(*speed.searches, strict=True))
            found = "" if game.has_chance else f"{wins} of {len(game.deals)}"
            rate = states / speed.seconds
            print(f"| {name} | {search} | {states:,} | {rate:,.0f} | {speed.cells()} | {found} |")


def print_trials(games: Mapping[str, Workload]) -> None:
    print("| Game | Trials a second | `step` calls a second | The game's share |")
    print("|---" * 4 + "|")
    for name, game in games.items():
        speed = measure(partial(playing, game.deals), game.rules, rounds=1)
        print(f"| {name} | {TRIALS * len(game.deals) / speed.seconds:,.0f} | {speed.cells()} |")


def main() -> None:
    games = workloads()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help=", ".join(games))
    if unknown := {*(chosen := parser.parse_args().games)} - games.keys():
        parser.error(f"there is no game `{min(unknown)}`. Choose from {', '.join(games)}.")
    games = {name: games[name] for name in chosen or games}
    collect_seldom()  # As in the process that plays a game.
    print_searches(games)
    print()
    print_trials(games)


if __name__ == "__main__":
    main()
