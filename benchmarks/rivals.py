"""The tuner against bisection and Optuna, on a synthetic game and on the reference game.

python -m benchmarks.rivals
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import optuna
from threadpoolctl import threadpool_limits

from benchmarks import synthetic
from calibrate.api import Project, init, tune
from calibrate.measure.guards import Guards
from calibrate.measure.runner import Job, Runner
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.plan import LevelPlan, resolve
from calibrate.stats.band import Band
from calibrate.tune.level import LevelTuner
from calibrate.tune.search import NUDGES, LevelSimulator, Setting

LOW, HIGH = 0.5, 1.6
SYNTHETIC_LEVELS = 500
EVERY_NTH_REFERENCE_LEVEL = 5
TRUTH_TRIALS = 2000


class Choice(NamedTuple):
    setting: Setting
    claims_band: bool


class Judged(NamedTuple):
    in_band: bool
    on_plateau: bool
    false_claim: bool
    trials: float


Rival = Callable[[LevelSimulator, Band], Choice]


def fit_salts(simulator: LevelSimulator) -> Iterable[int]:
    return (salt for salt in range(16) if not simulator.rejection(Setting(1.0, salt)))


def bisection(simulator: LevelSimulator, band: Band, trials: int = 120) -> Choice:
    """Take higher to be harder, stop at the first reading in band, and try up to four deals."""
    misses = {}
    for _, salt in zip(range(4), fit_salts(simulator), strict=False):
        low, high, value = LOW, HIGH, 1.0
        for _ in range(6):
            setting = Setting(value, salt)
            misses[setting] = miss = band.miss(simulator.explore(setting, trials) / trials)
            if not miss:
                return Choice(setting, claims_band=True)
            low, high = (value, high) if miss > 0 else (low, value)
            value = round((low + high) / 2, 3)
    return Choice(min(misses, key=lambda setting: abs(misses[setting])), claims_band=False)


def tpe(simulator: LevelSimulator, band: Band, settings: int = 20, trials: int = 60) -> Choice:
    """Optuna's default sampler, aiming at the middle of the band on the first fit deal."""
    salt = next(iter(fit_salts(simulator)))

    def distance(trial: optuna.Trial) -> float:
        value = round(trial.suggest_float("intensity", LOW, HIGH, step=0.001), 3)
        return abs(simulator.explore(Setting(value, salt), trials) / trials - band.middle)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(distance, n_trials=settings)
    best = Setting(round(study.best_params["intensity"], 3), salt)
    return Choice(best, claims_band=study.best_value <= band.high - band.middle)


RIVALS: dict[str, Rival] = {"Bisection": bisection, "Optuna": tpe}


def judge(choice: Choice, band: Band, rate: Callable[[Setting], float], trials: float) -> Judged:
    value, salt = choice.setting
    in_band = not band.miss(rate(choice.setting))
    nudged = (Setting(round(value * nudge, 3), salt) for nudge in NUDGES)
    on_plateau = in_band and not any(band.miss(rate(setting)) for setting in nudged)
    return Judged(in_band, on_plateau, choice.claims_band and not in_band, trials)


def show(game: str, method: str, levels: Sequence[Judged]) -> None:
    *shares, trials = map(fmean, zip(*levels, strict=True))
    cells = " | ".join(f"{share:.1%}" for share in shares)
    print(f"| {game} | {method} | {cells} | {trials:,.0f} |", flush=True)


def on_a_synthetic_game() -> None:
    game = synthetic.GAMES["mixed"]
    for method in ("calibrate", *RIVALS):
        levels = game.levels(SYNTHETIC_LEVELS)
        if method in RIVALS:
            choices = [RIVALS[method](level, level.band) for level in levels]
        else:
            choices = [
                Choice(found.setting or Setting(1, 0), found.status == "in_band")
                for found in synthetic.tune(game, levels)
            ]
        pairs = zip(choices, levels, strict=True)
        show(
            "Synthetic", method, [judge(c, one.band, one.true_rate, one.trials) for c, one in pairs]
        )


def on_a_real_level(
    level: LevelPlan, guards: Guards, rival: Rival | None, own_trials: float, sampler: Sampler
) -> Judged:
    """The truth is itself measured here, on the seeds of `verify`."""

    def rate(setting: Setting) -> float:
        series = Series.of(level.deal_at(*setting), Purpose.VERIFY, "median")
        return sampler.hits(series, TRUTH_TRIALS) / TRUTH_TRIALS

    if rival is None:
        choice = Choice(Setting(level.value, level.row.salt), level.row.status == "in_band")
        return judge(choice, level.band, rate, own_trials)
    choice = rival(LevelTuner(level, guards, sampler), level.band)
    return judge(choice, level.band, rate, sampler.played)


def on_the_reference_game(folder: Path) -> None:
    project = Project.find(init(folder).root)
    tuned = tune(project)
    own_trials = tuned.trials_played / len(tuned.levels)
    for method in ("calibrate", *RIVALS):
        # With no store, each method pays for every trial that it uses.
        with Runner(project, use_store=False) as runner:
            levels = resolve(project, runner.description).levels
            terms = Guards.of(runner.description), RIVALS.get(method), own_trials
            jobs = {
                one.number: Job(one.spec, partial(on_a_real_level, one, *terms))
                for one in levels[::EVERY_NTH_REFERENCE_LEVEL]
            }
            show("Reference", method, list(runner.run(method, jobs).values()))


def main() -> None:
    print("| Game | Method | In band | On a plateau | False claims | Trials a level |")
    print("|---" * 6 + "|")
    with threadpool_limits(1):
        on_a_synthetic_game()
    with TemporaryDirectory() as scratch:
        on_the_reference_game(Path(scratch))


if __name__ == "__main__":
    main()
