"""Synthetic games whose true clear rates are known, so that the search can be scored exactly.

Nothing here is a real game: outcomes are drawn from a formula. Run it to score every game:

    python -m benchmarks.synthetic
"""

import math
import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

import numpy as np
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

from calibrate.measure.guards import MOST_IDLE_TRIALS
from calibrate.project.config import VerbSettings
from calibrate.stats.band import Band
from calibrate.tune.search import (
    LevelTraits,
    LeverGrid,
    PilotSearch,
    SearchResult,
    Setting,
    generic_prior,
    learn,
    search,
    stages,
)

Curve = Callable[[float], float]
# A shape draws one deal's log-odds by value, from the level's stream and the deal's own.
Shape = Callable[[random.Random, random.Random], Curve]
# How far a lost trial got, from the clear rate and the trial's draw, which is above that rate.
Progress = Callable[[float, float], float]

INTENSITY = LeverGrid.continuous(0.5, 1.6, 1.0)
EASY_BAND, HARD_BAND = Band(0.62, 0.90), Band(0.32, 0.54)
LOW_BANDS = Band(0.08, 0.22), Band(0.06, 0.18)
USUAL_SALTS = VerbSettings().max_salts + 1
SELF_CLEARING_SHARE = 0.03


def falling(level: random.Random, deal: random.Random) -> Curve:
    offset, slope = level.gauss(0, 1) + deal.gauss(0, 0.5), level.uniform(2, 9)
    return lambda value: offset - slope * math.log(value)


def rising(level: random.Random, deal: random.Random) -> Curve:
    offset, slope = level.gauss(-1, 1) + deal.gauss(0, 0.5), level.uniform(4, 10)
    return lambda value: offset + slope * (value - 1)


def cliff(level: random.Random, deal: random.Random) -> Curve:
    """A gentle slope, until the level becomes all but impossible."""
    edge = level.uniform(0.8, 1.4) + deal.gauss(0, 0.08)
    top = level.gauss(0.8, 0.6) + deal.gauss(0, 0.6)
    return lambda value: top - 1.5 * math.log(value) - 7 * (value > edge)


def ceiling(level: random.Random, deal: random.Random) -> Curve:
    """Dropped inputs cap the rate, however easy the level is made."""
    cap, slope = level.gauss(1.2, 0.5) + deal.gauss(0, 0.4), level.uniform(6, 14)
    knee = level.gauss(0, 0.2) + deal.gauss(0, 0.08)
    return lambda value: cap - math.log1p(math.exp(slope * (math.log(value) - knee)))


def hump(level: random.Random, deal: random.Random) -> Curve:
    peak, top = level.uniform(0.7, 1.4), level.gauss(1, 0.7) + deal.gauss(0, 0.5)
    return lambda value: top - 25 * math.log(value / peak) ** 2


def valley(level: random.Random, deal: random.Random) -> Curve:
    bottom, depth = level.uniform(0.7, 1.3), level.gauss(-1, 0.7) + deal.gauss(0, 0.5)
    return lambda value: depth + 8 * abs(math.log(value / bottom))


def narrow_lobe(level: random.Random, deal: random.Random) -> Curve:
    """Hopeless, but for one short stretch whose place each deal chooses."""
    centre, top = deal.uniform(0.6, 1.5), level.gauss(0.5, 0.4) + deal.gauss(0, 0.5)
    return lambda value: -3 + (top + 3) * math.exp(-0.5 * (math.log(value / centre) / 0.08) ** 2)


def waves(level: random.Random, deal: random.Random) -> Curve:
    offset, period, phase = level.gauss(0, 0.6), level.uniform(0.3, 0.7), deal.uniform(0, math.tau)
    return lambda value: offset + 1.5 * math.sin(math.tau * math.log(value) / period + phase)


def reshuffled(level: random.Random, deal: random.Random) -> Curve:
    """The generator's draws depend on the intensity, so the least change builds another level."""
    trend, seed = falling(level, deal), deal.getrandbits(32)
    return lambda value: trend(value) + random.Random(seed + round(1000 * value)).gauss(0, 0.7)


def far_end(level: random.Random, deal: random.Random) -> Curve:
    """In band only near one end of the range, and the level chooses which."""
    end, offset = level.choice([0.5, 1.6]), level.gauss(0.4, 0.3) + deal.gauss(0, 0.3)
    return lambda value: offset - 5 * abs(math.log(value / end))


def deal_only(level: random.Random, deal: random.Random) -> Curve:
    """The knob does nothing."""
    offset = level.gauss(0, 0.5) + deal.gauss(0, 1.3)
    return lambda _: offset


def knob_only(level: random.Random, _: random.Random) -> Curve:
    """The salt does nothing."""
    return falling(level, level)


def mixed(level: random.Random, deal: random.Random) -> Curve:
    """A game that names no verbs, so its levels have little in common."""
    return level.choice([falling, rising, cliff, ceiling, hump, valley, waves])(level, deal)


def move_limit(level: random.Random, deal: random.Random) -> Curve:
    needed, spread = level.uniform(14, 34) + deal.gauss(0, 2), level.uniform(1.5, 4)
    return lambda moves: (moves - needed) / spread


def score_goal(level: random.Random, deal: random.Random) -> Curve:
    """Thousands of steps, of which under one in a hundred is in band."""
    typical = level.uniform(2000, 40000) * deal.uniform(0.9, 1.1)
    return lambda goal: -40 * math.log(goal / typical)


def until_a_hazard(rate: float, draw: float) -> float:
    """Every stretch of the level is as likely to end a run as any other."""
    return math.log(draw) / math.log(max(rate, 1e-300))


def share_of_a_goal(rate: float, draw: float) -> float:
    """A run is played out, and clears if its score, whose log is normal, reaches the goal."""
    return math.exp(0.2 * (ndtri(rate) - ndtri(draw)))


@dataclass(frozen=True)
class SyntheticGame:
    """Levels of one shape, with a band that moves evenly from the first level to the last."""

    shape: Shape
    axis: LeverGrid = INTENSITY
    first_band: Band = EASY_BAND
    last_band: Band = HARD_BAND
    salts: int = USUAL_SALTS
    progress: Progress | None = None

    def levels(self, count: int, key: str = "a") -> list["SyntheticLevel"]:
        bands = np.linspace(self.first_band, self.last_band, count).tolist()
        name = f"{key}/{self.shape.__name__}"
        return [
            SyntheticLevel(self.shape, Band(*band), f"{name}/{number}", self.progress)
            for number, band in enumerate(bands)
        ]


GAMES = {
    **{
        shape.__name__: SyntheticGame(shape)
        for shape in (
            *(falling, rising, cliff, ceiling, hump, valley, narrow_lobe, waves, reshuffled),
            *(far_end, deal_only, knob_only, mixed),
        )
    },
    "one_salt": SyntheticGame(mixed, salts=1),
    "narrow_band": SyntheticGame(ceiling, INTENSITY, Band(0.55, 0.69), Band(0.40, 0.52)),
    "low_band": SyntheticGame(mixed, INTENSITY, *LOW_BANDS),
    "low_slope": SyntheticGame(falling, INTENSITY, *LOW_BANDS),
    "low_slope_hazards": SyntheticGame(falling, INTENSITY, *LOW_BANDS, progress=until_a_hazard),
    "low_slope_goal": SyntheticGame(falling, INTENSITY, *LOW_BANDS, progress=share_of_a_goal),
    "high_band": SyntheticGame(falling, INTENSITY, Band(0.88, 1.0), Band(0.82, 0.95)),
    "move_limit": SyntheticGame(move_limit, LeverGrid.stepped(10, 40, 1, 25)),
    "score_goal": SyntheticGame(score_goal, LeverGrid.stepped(1000, 50000, 10, 10000)),
}


class SyntheticLevel:
    """A simulator for the search that knows its true rates, and counts what it is asked."""

    def __init__(
        self, shape: Shape, band: Band, name: str, progress: Progress | None = None
    ) -> None:
        self.band, self.name, self._progress = band, name, progress
        self.calls = 0
        self._played: dict[tuple[str, Setting], int] = {}
        self._draws: dict[tuple[str, Setting], list[float]] = defaultdict(list)
        self._curve = cache(lambda salt: shape(self._stream("level"), self._stream("deal", salt)))

    @property
    def trials(self) -> int:
        return sum(self._played.values())

    def true_rate(self, setting: Setting) -> float:
        return (1 + math.tanh(self._curve(setting.salt)(setting.value) / 2)) / 2

    def holds(self, setting: Setting, nudges: Sequence[float] = ()) -> bool:
        rates = (self.true_rate(Setting(setting.value * n, setting.salt)) for n in (1, *nudges))
        return all(self.band.low <= rate <= self.band.high for rate in rates)

    def plays_itself(self, setting: Setting) -> bool:
        return self._stream("idle", setting.salt).random() < SELF_CLEARING_SHARE

    def explore(self, setting: Setting, trials: int) -> int:
        return self._play("explore", setting, trials)

    def confirm(self, setting: Setting, trials: int) -> int:
        return self._play("confirm", setting, trials)

    def losses(self, setting: Setting) -> tuple[float | None, None]:
        if not self._progress:
            return None, None
        rate, purposes = self.true_rate(setting), ("explore", "confirm")
        draws = [draw for purpose in purposes for draw in self._draws[purpose, setting]]
        reached = [self._progress(rate, draw) for draw in draws if draw >= rate]
        return fmean(reached) if reached else None, None

    def rejection(self, setting: Setting) -> str | None:
        self._count("guard", setting, 1)
        return "it plays itself" if self.plays_itself(setting) else None

    def final_rejection(self, setting: Setting) -> str | None:
        self._count("guard", setting, MOST_IDLE_TRIALS)
        return self.rejection(setting)

    def _play(self, purpose: str, setting: Setting, trials: int) -> int:
        self._count(purpose, setting, trials)
        stream, rate = self._stream(purpose, *setting), self.true_rate(setting)
        self._draws[purpose, setting] = [stream.random() for _ in range(trials)]
        return sum(draw < rate for draw in self._draws[purpose, setting])

    def _count(self, purpose: str, setting: Setting, trials: int) -> None:
        self.calls += 1
        self._played[purpose, setting] = max(trials, self._played.get((purpose, setting), 0))

    def _stream(self, *purpose: object) -> random.Random:
        return random.Random("/".join(map(str, (self.name, *purpose))))


def tune(game: SyntheticGame, levels: Sequence[SyntheticLevel]) -> list[SearchResult]:
    """Tune the levels in stages, each with what the earlier ones taught, as `tune` does."""
    traits = [LevelTraits(number, level.band) for number, level in enumerate(levels, 1)]
    findings: list[SearchResult] = []
    searches: list[PilotSearch] = []
    for stage, pilots in stages(range(len(levels))):
        model = learn(searches)
        for at in stage:
            prior = model.prior(traits[at]) if model else generic_prior()
            findings.append(
                search(levels[at], game.axis, levels[at].band, range(game.salts), prior)
            )
        searches += [PilotSearch(traits[at], game.axis, findings[at].readings) for at in pilots]
    return findings


@dataclass(frozen=True)
class Score:
    """Shares of the levels that some setting can bring in, but for false claims: a share of all."""

    in_band: float
    on_plateau: float
    claimed: float
    false_claims: float
    resalted: float
    trials: float
    calls: float


def score(
    game: SyntheticGame, levels: Sequence[SyntheticLevel], findings: Sequence[SearchResult]
) -> Score:
    """Hold the findings against the truth."""
    settings = [
        Setting(value, salt) for salt in range(game.salts) for value in game.axis.starting_values()
    ]
    shipped = [
        (level, finding.setting, finding.status == "in_band")
        for level, finding in zip(levels, findings, strict=True)
        if finding.setting
    ]
    tunable = [
        (level, setting, claimed)
        for level, setting, claimed in shipped
        if any(level.holds(s) and not level.plays_itself(s) for s in (setting, *settings))
    ]
    return Score(
        in_band=fmean(level.holds(setting) for level, setting, _ in tunable),
        on_plateau=fmean(level.holds(setting, game.axis.nudges()) for level, setting, _ in tunable),
        claimed=fmean(claimed for _, _, claimed in tunable),
        false_claims=fmean(claimed and not level.holds(s) for level, s, claimed in shipped),
        resalted=fmean(setting.salt != 0 for _, setting, _ in tunable),
        trials=fmean(level.trials for level in levels),
        calls=fmean(level.calls for level in levels),
    )


def main(levels_per_game: int = 200) -> None:
    print("| Game | In band | Plateau | Claimed | False | Re-dealt | Trials | Calls | CPU ms |")
    print("|---" * 9 + "|")
    for name, game in GAMES.items():
        levels = game.levels(levels_per_game)
        started = time.process_time()
        findings = tune(game, levels)
        milliseconds = 1000 * (time.process_time() - started) / len(levels)
        *shares, trials, calls = vars(score(game, levels, findings)).values()
        cells = [f"{share:.1%}" for share in shares]
        cells += [f"{count:,.0f}" for count in (trials, calls, milliseconds)]
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
