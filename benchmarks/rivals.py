"""The tuner against bisection and Optuna, on synthetic games and on the reference game.

python -m benchmarks.rivals [variants] [familiar] [unseen] [reference]
"""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks import synthetic
from benchmarks.rival_tuners import (
    Choice,
    CountedLevel,
    Rival,
    bisection,
    tpe_over_salts,
    tpe_per_salt,
)
from benchmarks.synthetic import INTENSITY, USUAL_SALTS, SyntheticGame, SyntheticLevel
from benchmarks.unseen_shapes import UNSEEN_GAMES
from calibrate.api import Project, Workers, init, tune
from calibrate.measure.guards import Guards
from calibrate.measure.runner import Runner
from calibrate.measure.sampler import JobBudget, Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan, resolve
from calibrate.stats.band import Band
from calibrate.stats.estimator import interval
from calibrate.tune.player import LevelPlayer
from calibrate.tune.search import NUDGES, Setting
from calibrate.tune.searches import SingleLeverSimulator

SALTS = range(USUAL_SALTS)
FAMILIAR_LEVELS = 500
LEVELS_AN_UNSEEN_GAME = 100
EVERY_NTH_REFERENCE_LEVEL = 5
# A reference level's rate is measured further while it is this many errors or less from an edge.
TRUTH_TRIALS, TRUTH_ERRORS = (250, 500, 1000, 2000, 4000), 3

PROPOSERS = {
    "Bisection, 2 steps to an end": partial(bisection, steps_to_an_end=2),
    "Bisection, 3 steps to an end": partial(bisection, steps_to_an_end=3),
    "Optuna, 6 settings a salt": partial(tpe_per_salt, settings_a_salt=6, random_settings=3),
    "Optuna, 12 settings a salt": partial(tpe_per_salt, settings_a_salt=12, random_settings=5),
    "Optuna, salt as a parameter": partial(tpe_over_salts, random_settings=10),
}
BATCHES_AND_PATIENCES = ((15, 1.0), (30, 0.5), (30, 1.0))
VARIANT_GAMES, LEVELS_A_VARIANT_GAME = ("mixed", "cliff", "narrow_lobe"), 80
# The variant of each that landed most levels in band in `variants`, and then most stable ones.
RIVALS = {
    "Bisection": Rival(PROPOSERS["Bisection, 3 steps to an end"], batch_trials=15, patience=1.0),
    "Optuna": Rival(PROPOSERS["Optuna, salt as a parameter"], batch_trials=30, patience=1.0),
}
# Small, so that a rival gets every level into band before it looks to their nudges.
PLATEAU_WEIGHT = 0.05

TrueRate = Callable[[Setting], float]


class Judged(NamedTuple):
    """One tuner's choice for one level, held against the truth."""

    in_band: bool
    stable: bool
    claimed: bool
    false_claim: bool
    trials: float


def judge(choice: Choice, band: Band, true_rate: TrueRate, trials: float) -> Judged:
    in_band = stable = False
    if choice.setting:
        value, salt = choice.setting
        nudged = (Setting(round(value * nudge, 3), salt) for nudge in NUDGES)
        in_band = not band.miss(true_rate(choice.setting))
        stable = in_band and not any(band.miss(true_rate(setting)) for setting in nudged)
    return Judged(in_band, stable, choice.claims_band, choice.claims_band and not in_band, trials)


@dataclass(frozen=True)
class Contest:
    """Levels that this tool has tuned. `new_levels` makes them again, with no trial played."""

    new_levels: Callable[[], Sequence[CountedLevel]]
    true_rates: Sequence[TrueRate]
    own: list[Judged]

    def until_it_stops(self, rival: Rival) -> list[Judged]:
        levels = self.new_levels()
        return self._judge(levels, rival.until_it_stops(levels, INTENSITY, SALTS))

    def at_equal_trials(self, rival: Rival) -> list[Judged]:
        levels, trials = self.new_levels(), fmean(level.trials for level in self.own)
        return self._judge(levels, rival.within(trials, levels, INTENSITY, SALTS))

    def results(self) -> dict[str, list[Judged]]:
        results = {"calibrate": self.own}
        for name, rival in RIVALS.items():
            nudging = replace(rival, plateau_weight=PLATEAU_WEIGHT)
            results[f"{name}, own stop"] = self.until_it_stops(rival)
            results[f"{name}, equal trials"] = self.at_equal_trials(rival)
            results[f"{name}, equal trials, ±2%"] = self.at_equal_trials(nudging)
        return results

    def _judge(self, levels: Sequence[CountedLevel], choices: Sequence[Choice]) -> list[Judged]:
        return [
            judge(choice, level.band, true_rate, level.trials)
            for level, choice, true_rate in zip(levels, choices, self.true_rates, strict=True)
        ]


def synthetic_contest(game: SyntheticGame, count: int, key: str = "a") -> Contest:
    levels = game.levels(count, key)
    own = [
        judge(Choice(found.setting, found.status == "in_band"), one.band, one.true_rate, one.trials)
        for one, found in zip(levels, synthetic.tune(game, levels), strict=True)
    ]
    return Contest(partial(game.levels, count, key), [level.true_rate for level in levels], own)


def can_reach_band(level: SyntheticLevel) -> bool:
    """Whether any setting that may ship is in band."""
    steps = round((INTENSITY.high - INTENSITY.low) / INTENSITY.step)
    values = [round(INTENSITY.low + step * INTENSITY.step, 3) for step in range(steps + 1)]
    fit_salts = (salt for salt in SALTS if not level.plays_itself(Setting(1, salt)))
    return any(level.holds(Setting(value, salt)) for salt in fit_salts for value in values)


class ReferenceLevel(SingleLeverSimulator):
    """A level of the real game. It has no store, so it pays for every trial that it uses."""

    def __init__(self, plan: LevelPlan, runner: Runner) -> None:
        self.sampler = Sampler(runner.game, {}, JobBudget(), checkpoint=lambda _: None)
        super().__init__(LevelPlayer(plan, Guards.of(runner.description), self.sampler, {}))
        self.plan, self.band = plan, plan.band

    @property
    def trials(self) -> int:
        return self.sampler.played

    def true_rate(self, setting: Setting) -> float:
        """The truth is itself measured here, on the seeds of `verify`, which no tuner sees."""
        series = Series.of(
            self.plan.deal_at([setting.value], setting.salt), Purpose.VERIFY, "median"
        )
        for trials in TRUTH_TRIALS:
            rate = self.sampler.hits(series, trials) / trials
            errors = (abs(rate - edge) / (edge * (1 - edge) / trials) ** 0.5 for edge in self.band)
            if min(errors) > TRUTH_ERRORS:
                break
        return rate


def reference_contest(project: Project, runner: Runner, own_trials: float) -> Contest:
    plans = resolve(project, runner.description).levels[::EVERY_NTH_REFERENCE_LEVEL]

    def new_levels() -> list[ReferenceLevel]:
        return [ReferenceLevel(plan, runner) for plan in plans]

    true_rates = [level.true_rate for level in new_levels()]
    own = [
        judge(
            Choice(Setting(plan.value, plan.row.salt), plan.row.status == "in_band"),
            plan.band,
            true_rate,
            own_trials,
        )
        for plan, true_rate in zip(plans, true_rates, strict=True)
    ]
    return Contest(new_levels, true_rates, own)


def show(title: str, results: Mapping[str, Sequence[Judged]]) -> None:
    print(f"\n{title}\n")
    print("| Method | In band | Stable | Claimed | False claims | Trials a level |")
    print("|---" * 6 + "|")
    for method, levels in results.items():
        in_band, stable, claimed, false_claims, trials = zip(*levels, strict=True)
        cells = [_share(in_band), _share(stable), f"{fmean(claimed):.1%}", sum(false_claims)]
        print(f"| {method}", *cells, f"{fmean(trials):,.0f} |", sep=" | ", flush=True)


def _share(successes: Sequence[bool]) -> str:
    low, high = interval(sum(successes), len(successes))
    return f"{fmean(successes):.1%} ({100 * low:.1f}–{100 * high:.1f})"


def _pooled(results: Iterable[Mapping[str, list[Judged]]]) -> dict[str, list[Judged]]:
    pooled: dict[str, list[Judged]] = {}
    for result in results:
        for method, levels in result.items():
            pooled.setdefault(method, []).extend(levels)
    return pooled


def variants() -> None:
    """Try the rivals' own settings, on levels that no other table uses."""
    rivals = {
        f"{name}, batches of {batch}, patience {patience}": Rival(propose, batch, patience)
        for (name, propose), (batch, patience) in product(PROPOSERS.items(), BATCHES_AND_PATIENCES)
    }
    games = (synthetic.GAMES[name] for name in VARIANT_GAMES)
    contests = (synthetic_contest(game, LEVELS_A_VARIANT_GAME, "variants") for game in games)
    results = (
        {"calibrate": contest.own}
        | {name: contest.at_equal_trials(rival) for name, rival in rivals.items()}
        for contest in contests
    )
    show("Variants of the rivals, at equal trials", _pooled(results))


def familiar() -> None:
    _on_a_synthetic_game("mixed", synthetic.GAMES["mixed"], FAMILIAR_LEVELS)


def unseen() -> None:
    games = UNSEEN_GAMES.items()
    results = (_on_a_synthetic_game(name, game, LEVELS_AN_UNSEEN_GAME) for name, game in games)
    show("All the unseen shapes together", _pooled(results))


def _on_a_synthetic_game(name: str, game: SyntheticGame, count: int) -> dict[str, list[Judged]]:
    results = synthetic_contest(game, count).results()
    reachable = fmean(map(can_reach_band, game.levels(count)))
    show(f"`{name}`: {count} synthetic levels, {reachable:.1%} can reach their band", results)
    return results


def reference() -> None:
    with TemporaryDirectory() as scratch:
        project = Project.find(init(Path(scratch)).root)
        tuned = tune(project, workers=Workers(jobs=1))
        with Runner(project, use_store=False) as runner:
            contest = reference_contest(project, runner, tuned.trials_played / len(tuned.levels))
            show(f"The reference game: {len(contest.own)} levels", contest.results())


PARTS = {part.__name__: part for part in (variants, familiar, unseen, reference)}

if __name__ == "__main__":
    with threadpool_limits(1):
        for name in sys.argv[1:] or PARTS:
            PARTS[name]()
