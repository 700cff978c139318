"""The sample of simulated telemetry is of the game and the table as they ship."""

import csv

import pytest

from calibrate.api import Project
from recipes import game, simulated_players

STALE = "The sample is out of date. Run `python -m recipes.simulated_players`."


@pytest.fixture(scope="module")
def table():
    return Project.find(simulated_players.ROOT).table().by_level()


@pytest.fixture(scope="module")
def sample():
    with simulated_players.SAMPLE.open(newline="") as file:
        return list(csv.reader(file))[1:]


def test_the_samples_deals_are_the_shipped_ones(sample, table):
    played = {tuple(map(float, row[1:5])) for row in sample}
    rows = (table[level] for level in range(1, simulated_players.LAST_LEVEL + 1))
    assert played == {(row.level, row.intensity, row.salt, game.design_width) for row in rows}, (
        STALE
    )


def test_the_generator_plays_the_first_levels_as_the_sample_has_them(sample, table):
    first = {level: table[level] for level in (1, 2, 3)}
    again = [list(map(str, row)) for row in simulated_players.rows(game, first)]
    assert again == [row for row in sample if int(row[1]) in first], STALE
