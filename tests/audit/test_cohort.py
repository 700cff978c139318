"""Simulated players who differ in skill and quit, against a bot that is right for a newcomer."""

import numpy as np
import pytest
from scipy.special import expit, logit

from calibrate.api import AuditSettings, audit
from tests.audit.test_files import TOTALS, text_of, write

LEVELS = 16
SKILLS = np.random.default_rng(0).normal(0, 1.2, 1500)
EASE = np.linspace(0.6, -0.6, LEVELS)
COHORT = expit(EASE[:, None] + SKILLS).mean(axis=1)


def files(folder, patience, ease=EASE, players=1500):
    """Players leave once they have failed a level `patience` times."""
    random, rows = np.random.default_rng(1), []
    for player, skill in enumerate(SKILLS[:players]):
        for level, needed in enumerate(random.geometric(expit(ease + skill)), 1):
            rows += [(player, level, n + 1 == needed) for n in range(min(needed, patience))]
            if needed > patience:
                break
    bot = [(level, 2000, round(2000 * rate)) for level, rate in enumerate(COHORT, 1)]
    return {
        "files": [write(folder / "players.csv", "player,level,outcome", rows)],
        "bot": write(folder / "bot.csv", TOTALS, bot),
    }


def test_the_bot_is_held_against_everyone_who_began(tmp_path):
    result = audit(None, **files(tmp_path, patience=3))
    assert result.levels[-1].rate > COHORT[-1] + 0.1
    assert [one.cohort_rate for one in result.levels] == pytest.approx(COHORT, abs=0.05)
    assert result.trust.startswith("Trust the bot for which levels are harder and players' av")
    assert result.verbs[0].correction == 0
    assert "Weaker players leave" in text_of(result)


def test_where_nobody_quits_the_counts_stand(tmp_path):
    result = audit(None, **files(tmp_path, patience=10_000, players=100))
    assert {one.cohort_rate for one in (*result.levels, *result.verbs)} == {None}


def test_a_late_wall_is_judged_for_the_cohort(tmp_path):
    ease = np.append(EASE[:-1], -2.9)
    (wall,) = audit(None, **files(tmp_path, patience=3, ease=ease)).walls
    assert wall.level == LEVELS
    assert wall.cohort_rate < wall.bot_rate / 3 < wall.clears / wall.attempts


def test_bands_for_survivors_make_late_levels_harder_and_bands_for_the_cohort_do_not(toy):
    toy.game(levels=LEVELS, verbs=["main"])
    toy.write_rows(*({"level": n + 1, "intensity": 1, "salt": 0} for n in range(LEVELS)))
    data = files(toy.root, patience=3)

    def moves(bands_for):
        settings = AuditSettings(bands_for=bands_for)
        result = audit(toy.project, **data, settings=settings, write=True)
        return logit([one.target.middle for one in result.levels])

    assert moves("cohort") == pytest.approx(0, abs=0.01)
    first, *_, last = moves("survivors")
    assert first == pytest.approx(0, abs=0.1)
    assert last < -0.7
