"""Synthetic games with several levers and targets, whose true figures are known.

Nothing here is a real game: a trial is a formula of one normal draw, so the truth is that formula
over an even spread of draws.
"""

import json
import math
import random
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import NormalDist
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from calibrate.games import Deal, Description, Inspection, Play, Trials

Floats = NDArray[np.float64]
Span = tuple[float, float]
Columns = dict[str, Any]
# SciPy has these too, but importing it would double the time that a game takes to start.
normal_cdf = np.vectorize(NormalDist().cdf, [float])
normal_quantile = np.vectorize(NormalDist().inv_cdf, [float])
EVEN_DRAWS = normal_quantile((np.arange(2000) + 0.5) / 2000)


def lever(name: str, low: float, high: float, default: float, **more: Any) -> dict[str, Any]:
    return {"name": name, "min": low, "max": high, "default": default, "step": 1} | more


class LeverGame:
    """`band` and each of `targets` are given at the first level and at the last."""

    levers: ClassVar[Sequence[dict[str, Any]]] = ()
    band: ClassVar[tuple[Span, Span] | None] = (0.62, 0.90), (0.32, 0.54)
    targets: ClassVar[Mapping[tuple[str, str], tuple[Span, Span]]] = {}
    # The levers that build a new layout, and how many layouts the salts give for each setting.
    shaping: ClassVar[Sequence[str]] = ()
    layouts: ClassVar[int] = 10**6

    def __init__(self, key: str = "a", levels: int = 30) -> None:
        self.key, self.levels = key, levels

    def columns(self, level: int, knobs: Columns, dice: random.Random, draws: Floats) -> Columns:
        """`cleared` and each metric, for each draw. `dice` belongs to the layout."""
        raise NotImplementedError

    def describe(self) -> Description:
        own = {"levers": self.levers, "fingerprint": self.key}
        levels = [{"level": number, **own} for number in range(1, self.levels + 1)]
        return Description.model_validate({"capabilities": ["inspect"], "levels": levels})

    def inspect(self, deal: Deal) -> Inspection:
        shape = [deal.knobs[name] for name in self.shaping]
        return Inspection(layout=f"{(7 * deal.level + deal.salt) % self.layouts}/{shape}")

    def play(self, request: Play) -> Trials:
        stream = np.random.RandomState(zlib.crc32(self.key.encode()))
        # Seeds are already scattered, so one multiplication makes each a uniform draw.
        mixed = (np.array(request.seeds) * (2 * stream.randint(2**30, 2**31) + 1)) % 2**32
        columns = self._columns(request, normal_quantile((mixed + 0.5) / 2**32))
        lists = {name: column.tolist() for name, column in columns.items()}
        outcomes = ["cleared" if won else "died" for won in lists.pop("cleared")]
        seconds, progress = lists.pop("seconds"), lists.pop("progress")
        return Trials(outcomes=outcomes, seconds=seconds, progress=progress, metrics=lists)

    def misses(self, deal: Deal) -> list[str]:
        """What the deal truly misses: `band`, or the name of a metric."""
        columns = self._columns(deal, EVEN_DRAWS)
        cleared = columns["cleared"]
        figures = [("band", cleared.mean(), self.band)] if self.band else []
        for (name, runs), ends in self.targets.items():
            values = columns[name][{"all": cleared | True, "clears": cleared}.get(runs, ~cleared)]
            figures.append((name, np.median(values) if len(values) else math.nan, ends))
        along = (deal.level - 1) / max(self.levels - 1, 1)
        ranges = [np.add(a, along * np.subtract(b, a)).round(4) for _, _, (a, b) in figures]
        return [
            name
            for (name, x, _), (low, high) in zip(figures, ranges, strict=True)
            if not low <= x <= high
        ]

    def write_project(self, folder: Path, settings: str = "") -> None:
        """A project that plays this game. Each of its processes imports the game's module."""
        (folder / "curves").mkdir(parents=True, exist_ok=True)
        module, kind = f"game_{zlib.crc32(bytes(folder))}", type(self)
        (folder / f"{module}.py").write_text(
            f"import {kind.__module__} as games\n\n"
            f"game = games.{kind.__name__}({self.key!r}, {self.levels})\n"
        )
        (folder / "calibrate.toml").write_text(f'[game]\npython = "{module}:game"\n{settings}')
        entries = []
        for end, level in enumerate(sorted({1, self.levels})):
            if self.band:
                low, high = self.band[end]
                entries.append(f"[[band]]\nlevel = {level}\nlow = {low}\nhigh = {high}\n")
            entries += [
                f'[[target]]\nlevel = {level}\nmetric = "{name}"\nof = "{runs}"\n'
                f"median = {json.dumps(ends[end])}\n"
                for (name, runs), ends in self.targets.items()
            ]
        (folder / "curves" / "bands.toml").write_text("\n".join(entries))

    def _columns(self, deal: Deal, draws: Floats) -> Columns:
        dice = random.Random(f"{self.key}/{self.inspect(deal).layout}")
        return self.columns(deal.level, {"intensity": deal.intensity, **deal.knobs}, dice, draws)


def _limited(needed: Floats, limit: float, seconds_a_move: float) -> Columns:
    used = np.minimum(np.ceil(needed), limit)
    return {
        "cleared": needed <= limit,
        "seconds": used * seconds_a_move,
        "progress": np.minimum(1, used / needed),
        "moves": used,
    }


class Sorting(LeverGame):
    """A capped move limit and two levers that build the board. Only tight boards lose narrowly."""

    levers = (
        lever("moves", 8, 90, 30, caps="moves"),
        lever("tubes", 4, 14, 7),
        lever("depth", 3, 8, 4),
    )
    targets: ClassVar = {
        ("seconds", "clears"): ((20, 29), (70, 98)),
        ("progress", "losses"): ((0.85, 1), (0.85, 1)),
    }
    shaping, layouts = ("tubes", "depth"), 29

    def columns(self, level: int, knobs: Columns, dice: random.Random, draws: Floats) -> Columns:
        usual = 0.45 * knobs["tubes"] ** 1.1 * knobs["depth"] * dice.lognormvariate(0, 0.14)
        needed = usual * np.exp(dice.uniform(0.09, 0.4) * draws)
        return _limited(needed, knobs["moves"], 1 + 0.07 * knobs["tubes"])


class UncappedSorting(Sorting):
    """The same game, which does not say that its move limit only ends a run."""

    levers = (lever("moves", 8, 90, 30), *Sorting.levers[1:])


class MoveLimit(LeverGame):
    """Only a capped move limit, on levels that need anything from 15 to 50 moves."""

    levers = (lever("moves", 5, 90, 25, caps="moves"),)

    def columns(self, level: int, knobs: Columns, dice: random.Random, draws: Floats) -> Columns:
        usual = random.Random(level).uniform(15, 50) * dice.lognormvariate(0, 0.1)
        return _limited(usual * np.exp(dice.uniform(0.12, 0.35) * draws), knobs["moves"], 2)


class Climb(LeverGame):
    """No run clears near the defaults, so only progress shows the way. Two are continuous."""

    levers = (
        lever("lava_speed", 0.4, 3, 2.4, step=None),
        lever("floors", 5, 40, 20),
        lever("gap", 1, 2, 1.6, step=None),
    )
    targets: ClassVar = {
        ("seconds", "clears"): ((14, 21), (45, 66)),
        ("progress", "losses"): ((0.7, 1), (0.7, 1)),
    }
    shaping = ("floors",)

    def columns(self, level: int, knobs: Columns, dice: random.Random, draws: Floats) -> Columns:
        pace = 1.25 / knobs["gap"] ** 0.8 * dice.lognormvariate(0, 0.1)
        pace = pace * np.exp(dice.uniform(0.2, 0.45) * draws)
        lead = pace / knobs["lava_speed"] * (20 / knobs["floors"]) ** 0.25
        progress = np.minimum(1, lead)
        seconds = 1.7 * progress * knobs["floors"] / pace
        return {"cleared": lead >= 1, "seconds": seconds, "progress": progress}


class Arena(LeverGame):
    """Eight levers: one is hardest in its middle, two do nothing, and layouts differ widely."""

    levers = (
        lever("enemy_speed", 0.5, 2, 1, step=None),
        lever("waves", 2, 12, 4),
        lever("music", 0, 5, 2),
        lever("cover", 0, 10, 2),
        lever("health", 50, 200, 100, step=10),
        lever("fog", 0, 1, 0.3, step=0.1),
        lever("pickups", 0, 6, 3),
        lever("sky", -3, 3, 0),
    )
    targets: ClassVar = {
        ("seconds", "clears"): ((35, 50), (95, 130)),
        ("hits", "all"): ((3, 6), (9, 14)),
    }
    shaping = ("waves", "cover")

    def columns(self, level: int, knobs: Columns, dice: random.Random, draws: Floats) -> Columns:
        danger = knobs["enemy_speed"] ** 1.3 * (1 + 0.5 * math.sin(math.pi * knobs["cover"] / 10))
        danger *= (1 + 0.4 * knobs["fog"]) * (1 + level / 100) * dice.lognormvariate(0, 0.3)
        hits = danger * knobs["waves"] * np.exp(0.5 * draws)
        survives = (knobs["health"] + 12 * knobs["pickups"]) / 17
        progress = np.minimum(1, survives / hits)
        seconds = 11 * knobs["waves"] * progress * dice.lognormvariate(0, 0.15) * (1 + draws / 12)
        taken = np.floor(np.minimum(hits, survives))
        return {"cleared": hits < survives, "seconds": seconds, "progress": progress, "hits": taken}


class Endless(LeverGame):
    """Every run ends in a crash, so there is no band: only a time to survive."""

    levers = (lever("speed", 4, 20, 8, step=None), lever("lanes", 2, 6, 3))
    band = None
    targets: ClassVar = {("seconds", "all"): ((60, 90), (12, 18))}
    shaping = ("lanes",)

    def columns(self, level: int, knobs: Columns, dice: random.Random, draws: Floats) -> Columns:
        usual = 900 * knobs["lanes"] / knobs["speed"] ** 2 * dice.lognormvariate(0, 0.25)
        seconds = usual * (-np.log(normal_cdf(draws))) ** 0.6
        return {"cleared": draws > 99, "seconds": seconds, "progress": 0 * draws}


class Jigsaw(LeverGame):
    """Everyone finishes, and intensity is the only lever."""

    band = None
    targets: ClassVar = {("seconds", "clears"): ((30, 38), (120, 150))}

    def columns(self, level: int, knobs: Columns, dice: random.Random, draws: Floats) -> Columns:
        usual = 70 * knobs["intensity"] ** 2 * dice.lognormvariate(0, 0.15)
        seconds = usual * np.exp(0.3 * draws)
        return {"cleared": draws < 99, "seconds": seconds, "progress": 1 + 0 * draws}


GAMES = (Sorting, UncappedSorting, MoveLimit, Climb, Arena, Endless, Jigsaw)
