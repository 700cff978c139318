"""Playtests that the tool chooses against random ones, on synthetic games and simulated testers.

python -m benchmarks.playtest [--repeats N]
"""

import argparse
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logit

from calibrate.audit.analysis import Analysis, analyse
from calibrate.audit.corrections import corrections_from
from calibrate.audit.counts import Floats, Indices
from calibrate.audit.playtest.belief import LevelBelief
from calibrate.audit.playtest.design import MOST_ATTEMPTS, SECONDS_BETWEEN_ATTEMPTS, choose
from calibrate.audit.totals import DealTotals
from calibrate.project.corrections import Corrections
from calibrate.stats.band import Band
from calibrate.telemetry import SUMS

BOT_TRIALS = 400
VERBS, TAGS = np.array(["a", "b", "c", "d"]), np.array(["x", "y", "z"])
Visit = tuple[str, int, int, int]


class Gains(NamedTuple):
    """In levels brought into band for players."""

    promised: float
    chosen: float
    at_random: float


@dataclass(frozen=True)
class Study:
    """Thirty people have played the first `known` levels. `misfit` scales the bot's errors."""

    people: int = 20
    minutes: float = 15
    levels: int = 120
    known: int = 0
    misfit: float = 1

    def gains(self, seed: int) -> Gains:
        random = np.random.default_rng(seed)
        game = SyntheticTable(self, random)
        earlier = game.play("earlier", random.normal(0, 0.5, 30), np.arange(self.known), np.inf)
        analysis = game.analysed(earlier) if earlier else None
        design = choose(
            LevelBelief.of(game.levels, analysis), game.levels, self.people, self.minutes
        )
        skills = np.split(
            random.normal(0, 0.5, self.people),
            np.cumsum([one.people for one in design.groups])[:-1],
        )

        before = game.in_band(analysis)

        def obtained(lists: list[Indices]) -> float:
            visits = list(earlier)
            for group, (own, places) in enumerate(zip(skills, lists, strict=True)):
                visits += game.play(f"group {group}", own, places, self.minutes)
            return game.in_band(game.analysed(visits)) - before

        return Gains(
            design.gain.sum(),
            obtained([np.array(one.levels + one.spare) for one in design.groups]),
            # The same people in the same groups, who play on until their time is up.
            obtained([random.permutation(self.levels) for _ in skills]),
        )


class SyntheticTable:
    """A table tuned for the bot, with a ramp of bands and levels of unlike lengths."""

    def __init__(self, study: Study, random: np.random.Generator) -> None:
        size, self.random = study.levels, random
        low, high = np.linspace(0.6, 0.3, size), np.linspace(0.88, 0.55, size)
        verb = random.choice(len(VERBS), size, p=[0.5, 0.25, 0.15, 0.1])
        tagged = random.random((size, len(TAGS))) < 0.12
        self.bot = logit((low + high) / 2) + random.normal(0, 0.15, size)
        self.gain = 1 + study.misfit * random.normal(0, 0.2)
        gap = random.normal(0, 0.6, len(VERBS))[verb] + tagged @ random.normal(0, 0.4, len(TAGS))
        self.offset = study.misfit * (gap + random.normal(0, 0.4, size))
        self.bot_clears = random.binomial(BOT_TRIALS, expit(self.bot))
        self.levels = pd.DataFrame(
            {
                "verb": VERBS[verb].tolist(),
                "tags": [tuple(TAGS[own].tolist()) for own in tagged],
                "bot_log_odds": self.bot,
                "seconds": random.lognormal(np.log(25), 0.6, size),
            }
        ).assign(low=low, high=high, counts=True, may_play=True)

    def play(self, name: str, skills: Floats, places: Indices, minutes: float) -> list[Visit]:
        """Each person's attempts and clears on each level, until the time is up."""
        visits, seconds = [], self.levels["seconds"].to_numpy() + SECONDS_BETWEEN_ATTEMPTS
        for person, skill in enumerate(skills):
            left = 60 * minutes
            for place in map(int, places):
                rate = expit(self.offset[place] + self.gain * self.bot[place] + skill)
                needed = self.random.geometric(rate)
                if (attempts := int(min(needed, MOST_ATTEMPTS, left / seconds[place]))) > 0:
                    visits.append((f"{name}/{person}", place, attempts, int(attempts == needed)))
                    left -= attempts * seconds[place]
        return visits

    def analysed(self, visits: list[Visit]) -> Analysis:
        tallies = pd.DataFrame(visits, columns=["player", "level", "attempts", "clears"])
        unknown = dict.fromkeys(["intensity", "salt", "width", "progress_max"], np.nan)
        tallies = tallies.assign(verb=None, **unknown, **dict.fromkeys(SUMS[2:], 0))
        totals = DealTotals.of(tallies, dict(enumerate(self.levels["verb"])))
        played = totals.deals["level"].to_numpy(int)
        bot = {"bot_clears": self.bot_clears[played], "tags": self.levels["tags"][played].array}
        return analyse(totals.having(pd.DataFrame(bot).assign(bot_trials=BOT_TRIALS)))

    def in_band(self, analysis: Analysis | None) -> float:
        """The levels expected in band for players, with the bot tuned to its corrected targets."""
        corrections = Corrections()
        if analysis and analysis.model:
            corrections = corrections_from(
                analysis, analysis.model, corrections, {}, simulated=True
            )
        bands = self.levels[["low", "high"]].to_numpy()
        levels = zip(self.levels["verb"], self.levels["tags"], bands, strict=True)
        targets = [
            corrections.aim(place, verb, tags, Band(*band)).band
            for place, (verb, tags, band) in enumerate(levels)
        ]
        # A tuner lands anywhere in the inner half of its target.
        low, high = np.array([one.inner_half for one in targets]).T
        landed = np.linspace(low, high, 9)
        rate = expit(self.offset + self.gain * logit(landed))
        return float(np.mean((bands[:, 0] <= rate) & (rate <= bands[:, 1]), axis=0).sum())


STUDIES = {
    "20 people, 15 minutes, no telemetry": Study(),
    "5 people, 30 minutes, no telemetry": Study(people=5, minutes=30),
    "40 people, 30 minutes, no telemetry": Study(people=40, minutes=30),
    "20 people, 15 minutes, 60 levels known": Study(known=60),
    "20 people, 15 minutes, a bot half as wrong as assumed": Study(misfit=0.5),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=40)
    repeats = parser.parse_args().repeats
    for name, study in STUDIES.items():
        gains = np.array([study.gains(seed) for seed in range(repeats)])
        promised, chosen, at_random = gains.mean(axis=0)
        lead = f"{chosen - at_random:.1f} ± {stats.sem(gains[:, 1] - gains[:, 2]):.1f}"
        got = f"{chosen:.1f} ± {stats.sem(gains[:, 1]):.1f}"
        print(f"{name}: promised {promised:.1f}, obtained {got}, {lead} over random", flush=True)


if __name__ == "__main__":
    main()
