"""Simulated telemetry for the shipped table. No person played it.

python -m recipes.simulated_players

Every attempt is a real run of the game through the human model. These players differ from the
tuning bot as people might: from one another, by verb, and wherever there is a pulser.
"""

import csv
import io
import random
from collections.abc import Iterator
from pathlib import Path

from calibrate.games import Level, Play
from calibrate.games.interface import LARGEST_SEED
from calibrate.games.kit import KitGame
from calibrate.project.files import write_atomically
from calibrate.project.table import Row, read_table

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "telemetry" / "simulated_players.csv"
COLUMNS = ("player", "level", "intensity", "salt", "width", "outcome", "seconds")
PLAYERS = 20
LAST_LEVEL = 240
MOST_ATTEMPTS = range(6, 13)

# Each factor below multiplies all of these, so one above 1 makes a clumsier player.
ERRORS = ("position_error", "speed_error", "reaction_seconds", "timing_seconds", "aim_error")
BEST_PLAYER, WORST_PLAYER = 0.85, 1.15
BY_VERB = {"ascent": 0.6, "corridor": 1.2, "rhythm": 1.2}
ON_PULSERS = 1.55


def rows(game: KitGame, table: dict[int, Row]) -> Iterator[tuple[object, ...]]:
    """Each player tries each level until it is cleared or their patience ends, and moves on."""
    description = game.describe()
    median = description.profile_parameters["median"]
    levels = [one for one in description.levels if one.level <= LAST_LEVEL and one.level in table]
    for player in range(1, PLAYERS + 1):
        own = BEST_PLAYER + (WORST_PLAYER - BEST_PLAYER) * (player - 1) / (PLAYERS - 1)
        patience = MOST_ATTEMPTS[player % len(MOST_ATTEMPTS)]
        for level in levels:
            row, dice = table[level.level], random.Random(f"{player}/{level.level}")
            request = Play(
                level=row.level,
                intensity=row.intensity,
                salt=row.salt,
                profile="median",
                parameters={name: median[name] * own * _clumsiness(level) for name in ERRORS},
                seeds=tuple(1 + int(dice.random() * LARGEST_SEED) for _ in range(patience)),
            )
            trials, deal = game.play(request), (row.intensity, row.salt, game.design_width)
            for outcome, seconds in zip(trials.outcomes, trials.seconds or (), strict=True):
                yield player, row.level, *deal, outcome, f"{seconds:.1f}"
                if outcome == "cleared":
                    break


def _clumsiness(level: Level) -> float:
    return BY_VERB.get(level.verb, 1) * (ON_PULSERS if "pulser" in level.tags else 1)


if __name__ == "__main__":
    from recipes import game

    table = read_table(ROOT / "generated_tables" / "levels.json").by_level()
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([COLUMNS, *rows(game, table)])
    write_atomically(SAMPLE, text.getvalue())
