"""How well the audit measures players' medians against the bot's, on simulated players.

python -m benchmarks.medians [--repeats N]
"""

import argparse
import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit

from calibrate.audit.counts import Floats
from calibrate.audit.median_gap import MedianGap, Sample, median_gap


@dataclass(frozen=True)
class Simulation:
    """Spreads are standard deviations of the logarithm, or of the log-odds of a share.

    Each spread is symmetric, so `shift` is the true gap in medians on the middle level.
    """

    players: int = 30
    levels: int = 40
    shift: float = 0.0
    player_spread: float = 0.25
    level_spread: float = 0.1
    attempt_spread: float = 0.3
    share_who_leave_a_level: float = 0.0
    bot_runs: int = 200
    kind: Literal["positive", "whole", "share", "signed"] = "positive"

    def values(self, logs: Floats) -> Floats:
        if self.kind == "share":
            return np.asarray(expit(logs - 2))
        if self.kind == "signed":
            return logs - 3
        return np.exp(logs).round() if self.kind == "whole" else np.exp(logs)

    def gap(self, seed: int) -> MedianGap:
        random = np.random.default_rng(seed)
        last_level = np.full(self.players, self.levels)
        if self.share_who_leave_a_level:
            last_level = random.geometric(self.share_who_leave_a_level, self.players)
        player, level = np.nonzero(np.arange(self.levels) < last_level[:, None])
        tries = random.geometric(0.6, len(player))
        player, level = player.repeat(tries), level.repeat(tries)
        usual = random.uniform(2.5, 4, self.levels)
        bot = usual + random.normal(0, self.attempt_spread, (self.bot_runs, self.levels))
        logs = (usual + random.normal(self.shift, self.level_spread, self.levels))[level]
        logs += random.normal(0, self.player_spread, self.players)[player]
        logs += random.normal(0, self.attempt_spread, len(level))
        medians = np.median(self.values(bot), axis=0)
        found = median_gap(Sample(self.values(logs), medians[level], level, player))
        assert found
        return found


class Figures(NamedTuple):
    """With a true ratio of `TRUE_RATIO`, but for `false_corrections`, which has none."""

    estimate: float
    applied: float
    covered: float
    false_corrections: float


TRUE_RATIO = 1.4
CASES = {
    "30 players, 40 levels": Simulation(),
    "10 players, 10 levels": Simulation(players=10, levels=10),
    "8 players who differ by 0.5": Simulation(players=8, player_spread=0.5),
    "500 players, 8 levels": Simulation(players=500, levels=8),
    "100 players, a tenth leave a level": Simulation(players=100, share_who_leave_a_level=0.1),
    "200 like players, 10 bot runs": Simulation(200, player_spread=0, level_spread=0, bot_runs=10),
    "whole numbers": Simulation(kind="whole"),
    "a share, by its odds": Simulation(kind="share"),
    "either sign, by difference": Simulation(kind="signed"),
}


def measure(simulation: Simulation, repeats: int) -> Figures:
    """A data set that gives no interval is left out of `covered`."""
    truth = math.log(TRUE_RATIO)
    gaps = [replace(simulation, shift=truth).gap(seed) for seed in range(repeats)]
    intervals = [gap.interval for gap in gaps if gap.interval]
    return Figures(
        estimate=math.exp(np.mean([gap.shift for gap in gaps])),
        applied=math.exp(np.mean([gap.shrunk for gap in gaps])),
        covered=float(
            np.mean([low <= truth + 1e-9 and truth - 1e-9 <= high for low, high in intervals])
        ),
        false_corrections=float(
            np.mean([bool(simulation.gap(repeats + seed).shrunk) for seed in range(repeats)])
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1000)
    repeats = parser.parse_args().repeats
    for name, simulation in CASES.items():
        one = measure(simulation, repeats)
        print(
            f"{name:36} estimate {one.estimate:.3f}  applied {one.applied:.3f}  "
            f"covered {one.covered:.1%}  false corrections {one.false_corrections:.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
