"""Prove the audit's statistics on simulated players, whose truth is known.

python -m benchmarks.audit [correlation|alarms|walls|verbs|power|tuned|people|scale] [--repeats N]

`people` reads real data from the folder that CALIBRATE_REAL_DATA names.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from scipy.special import expit

from benchmarks import telemetry
from calibrate.audit.bot_file import pair_with_file
from calibrate.audit.correlation import correlate_rates
from calibrate.audit.counts import Counts, Floats, PlayerCounts
from calibrate.audit.model import fit_model, fit_verb_offsets
from calibrate.audit.outliers import find_walls, judge_tags
from calibrate.audit.run import audit
from calibrate.audit.source import TelemetrySource
from calibrate.project.audit_settings import AuditSettings
from calibrate.telemetry import ReadOptions

GIVE_UP_AFTER = 60
TAGGED_SHARE = 0.15
VIRTUAL_TOOLS = Path(os.environ.get("CALIBRATE_REAL_DATA", "no data")) / "virtual_tools"


@dataclass(frozen=True)
class Simulation:
    """Simulated players on a simulated game. By default they match the bot exactly.

    Spreads are standard deviations in log-odds. With no `attempts`, a player retries until a clear.
    """

    levels: int = 200
    verbs: int = 4
    tags: int = 6
    players: int = 20
    attempts: float | None = None
    bot_trials: int = 400
    bot_mean: float = 0.0
    bot_spread: float = 0.6
    offset: float = 0.0
    gain: float = 1.0
    first_tag_effect: float = 0.0
    level_spread: float = 0.0
    skill_spread: float = 0.0
    walls: int = 0

    def true_log_odds(self, random: np.random.Generator) -> tuple[Floats, Floats]:
        """The bot's and the players'. A wall is a 5% level that the bot rates at 50%."""
        bot = random.normal(self.bot_mean, self.bot_spread, self.levels)
        players = self.offset + self.gain * bot + random.normal(0, self.level_spread, self.levels)
        bot[: self.walls], players[: self.walls] = 0, np.log(0.05 / 0.95)
        return bot, players

    def true_correlation(self) -> float:
        many = replace(self, levels=200_000).true_log_odds(np.random.default_rng(0))
        return float(np.corrcoef(expit(many))[0, 1])

    def sample(self, seed: int) -> Counts:
        random = np.random.default_rng(seed)
        bot, typical = self.true_log_odds(random)
        tags = random.random((self.levels, self.tags)) < TAGGED_SHARE
        # Weak players retry the most. This mean skill keeps the pooled log-odds at `typical`.
        mean_skill = self.skill_spread**2 / 2 if self.attempts is None else 0
        skill = random.normal(mean_skill, self.skill_spread, (self.players, 1))
        rate = expit(typical + self.first_tag_effect * tags[:, 0] + skill)
        if self.attempts is None:
            needed = random.geometric(rate)
            attempts, clears = np.minimum(needed, GIVE_UP_AFTER), 1 * (needed <= GIVE_UP_AFTER)
        else:
            attempts = np.floor(self.attempts + random.random(rate.shape)).astype(int)
            clears = random.binomial(attempts, rate)
        player, level = (index.ravel() for index in np.indices(rate.shape))
        players = PlayerCounts.of(
            player, level, attempts.ravel() * 1.0, clears.ravel() * 1.0, len(bot)
        )
        return Counts(
            row=np.arange(self.levels),
            level=np.arange(self.levels),
            verb=np.arange(self.levels) % self.verbs,
            tags=tags,
            attempts=attempts.sum(axis=0) * 1.0,
            clears=clears.sum(axis=0) * 1.0,
            bot_trials=np.full(self.levels, float(self.bot_trials)),
            bot_clears=random.binomial(self.bot_trials, expit(bot)).astype(float),
            players=players,
            dispersion=players.dispersion(np.ones(self.levels, dtype=bool)),
        )


def sparse_simulation(correlation: float, spread: float, *, retrying: bool) -> Simulation:
    """One player and about 3.4 attempts a level, with this correlation and spread in log-odds."""
    return Simulation(
        players=1,
        attempts=None if retrying else 3.4,
        bot_trials=120,
        bot_spread=0.8,
        # The mean of a geometric count is 1 + exp(spread² / 2 − mean log-odds).
        offset=spread**2 / 2 - np.log(2.4),
        gain=correlation * spread / 0.8,
        level_spread=spread * np.sqrt(1 - correlation**2),
    )


def interval_quality(simulation: Simulation, repeats: int) -> tuple[float, float]:
    """How often the corrected interval covers the truth, and its mean width."""
    found = [correlate_rates(simulation.sample(seed)).corrected_interval for seed in range(repeats)]
    low, high = np.array(found).T
    truth = simulation.true_correlation()
    return float(np.mean((low <= truth) & (truth <= high))), float(np.mean(high - low))


def alarm_rate(simulation: Simulation, repeats: int) -> float:
    """The share of audits that name a wall or a blind spot."""

    def raises_alarm(counts: Counts) -> bool:
        if find_walls(counts).found.any():
            return True
        return bool(judge_tags(fit_model(fit_verb_offsets(counts))).blind.any())

    return float(np.mean([raises_alarm(simulation.sample(seed)) for seed in range(repeats)]))


def wall_power(simulation: Simulation, repeats: int) -> float:
    found = [find_walls(simulation.sample(seed)).found for seed in range(repeats)]
    return float(np.mean(np.array(found)[:, : simulation.walls]))


def verbs_moved(simulation: Simulation, repeats: int) -> float:
    offsets = [fit_verb_offsets(simulation.sample(seed)) for seed in range(repeats)]
    return float(np.mean([one.correction != 0 for one in offsets]))


def gain_error(simulation: Simulation, repeats: int) -> float:
    gains = [fit_model(fit_verb_offsets(simulation.sample(seed))).gain for seed in range(repeats)]
    return float(np.mean(np.abs(np.array(gains) - simulation.gain)))


def virtual_tools() -> dict[str, Counts]:
    """Real people's counts beside those of each of the study's seven bots."""
    reading = ReadOptions.of(column=["level=Trial", "outcome=SuccessPlace", "player=ID"])
    people = TelemetrySource([VIRTUAL_TOOLS / "FullGameSuccessData.csv"], reading)
    return {
        bot.stem: pair_with_file(
            people, bot, None, AuditSettings(), None, (), needs_deals=False
        ).totals.counts()
        for bot in (VIRTUAL_TOOLS / "bot.csv", *sorted(VIRTUAL_TOOLS.glob("other_bots/*.csv")))
    }


def held_out_errors(counts: Counts) -> Floats:
    """The model's and a plain logistic fit's, as each level is left out in turn."""
    walls, line = find_walls(counts).found, sm.add_constant(counts.bot_log_odds)
    outcomes = np.column_stack([counts.clears, counts.attempts - counts.clears])
    rates = []
    for held in np.eye(len(counts), dtype=bool):
        model = fit_model(fit_verb_offsets(counts.only(~held & ~walls)))
        plain = sm.GLM(outcomes[~held], line[~held], sm.families.Binomial()).fit()
        rates.append([*expit(model.predict(counts.only(held))), *plain.predict(line[held])])
    return np.asarray(np.abs(np.array(rates) - counts.rate[:, None]).mean(axis=0))


def _people(repeats: int) -> Iterator[str]:
    if not VIRTUAL_TOOLS.is_dir():
        yield "skipped: CALIBRATE_REAL_DATA names no folder with virtual_tools in it"
        return
    bots, random, sets = virtual_tools().values(), np.random.default_rng(0), max(repeats // 20, 1)
    tens = [one.only(np.sort(random.permutation(len(one))[:10])) for one in [*bots] * sets]
    for name, samples in ("all levels", bots), (f"{sets} sets of ten levels", tens):
        model, plain = np.array([*map(held_out_errors, samples)]).T
        error = np.std(model - plain, ddof=1) / np.sqrt(len(model))
        yield f"{name}: model {model.mean():.4f}, plain {plain.mean():.4f}, ± {error:.4f} paired"


def _correlation(repeats: int) -> Iterator[str]:
    for retrying in (False, True):
        for spread in (0.7, 1.0):
            for correlation in (0.0, 0.3, 0.6, 0.9):
                simulation = sparse_simulation(correlation, spread, retrying=retrying)
                covered, width = interval_quality(simulation, repeats)
                yield f"{retrying=} {spread=} {correlation=}: {covered:.1%}, {width:.2f} wide"


def _scale(_: int) -> Iterator[str]:
    """The whole audit, reading included, on the file of the reading benchmark."""
    for attempts in (1_000_000, 10_000_000):
        with tempfile.TemporaryDirectory() as folder:
            telemetry.apart(telemetry.write, "csv", Path(folder), attempts)
            yield telemetry.apart(_cost_of_an_audit, Path(folder))


def _cost_of_an_audit(folder: Path) -> str:
    totals = (f"{level},400,{140 + level % 40}\n" for level in range(1, telemetry.LEVELS + 1))
    (folder / "bot.csv").write_text("level,attempts,clears\n" + "".join(totals))
    started = time.process_time()
    result = audit(None, [folder / "telemetry"], bot=folder / "bot.csv")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_bytes = peak if sys.platform == "darwin" else peak * 1024
    cost = f"{time.process_time() - started:.1f} s of CPU, {peak_bytes / 1e9:.2f} GB"
    return f"{result.rows.used:,} attempts by {result.players:,} players: {cost}"


def _measure(
    measure: Callable[[Simulation, int], float], simulations: dict[str, Simulation]
) -> Callable[[int], Iterator[str]]:
    return lambda repeats: (
        f"{name}: {measure(simulation, repeats):.1%}" for name, simulation in simulations.items()
    )


NO_EFFECT = {
    "1 player who retries": Simulation(players=1),
    "1 player, 3.4 attempts": Simulation(players=1, attempts=3.4),
    "5 players, 20 levels": Simulation(players=5, levels=20),
    "20 players": Simulation(),
    "20 players of varied skill": Simulation(skill_spread=0.5),
    "50,000 attempts a level": Simulation(attempts=2500),
    "50,000 attempts a level, 40 bot trials": Simulation(attempts=2500, bot_trials=40),
    "50,000 attempts a level, levels differ": Simulation(attempts=2500, level_spread=0.5),
}
FEW_PLAYERS = {
    f"{players} players who differ by {spread}": Simulation(players=players, skill_spread=spread)
    for spread in (0.5, 1.0)
    for players in (2, 3, 5, 10)
}
OFFSETS = {
    f"{players} players, an offset of {offset}": Simulation(
        players=players, skill_spread=0.5, offset=offset
    )
    for players, offset in ((2, 1.0), (5, 1.0), (10, 0.5), (20, 0.5))
}
TUNED = {
    f"{levels} levels that spread by {spread}": Simulation(
        levels=levels, verbs=1, tags=1, bot_spread=spread, level_spread=0.4
    )
    for levels, spread in ((10, 0.1), (10, 0.4), (40, 0.4))
}
PLANTED = {
    "1 in 200 levels": Simulation(walls=1),
    "1 in 500, varied skill and levels": Simulation(
        walls=1, levels=500, skill_spread=0.5, level_spread=0.35
    ),
    "3 in 20 levels": Simulation(walls=3, levels=20, verbs=1),
}
STUDIES: dict[str, Callable[[int], Iterator[str]]] = {
    "correlation": _correlation,
    "alarms": _measure(alarm_rate, NO_EFFECT),
    "walls": _measure(wall_power, PLANTED),
    "verbs": _measure(verbs_moved, NO_EFFECT | FEW_PLAYERS),
    "power": _measure(verbs_moved, OFFSETS),
    "tuned": _measure(gain_error, TUNED),
    "people": _people,
    "scale": _scale,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", nargs="?", choices=list(STUDIES))
    parser.add_argument("--repeats", type=int, default=400)
    arguments = parser.parse_args()
    for name in [arguments.study] if arguments.study else STUDIES:
        print(name)
        for line in STUDIES[name](arguments.repeats):
            print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
