"""Which levels to playtest. benchmarks/playtest.py proves the choice at full size."""

import numpy as np
import pytest

from benchmarks.playtest import Study, SyntheticTable
from calibrate.audit.playtest.belief import LevelBelief
from calibrate.audit.playtest.run import playtest
from calibrate.cli.playtest import paragraphs
from calibrate.errors import InputError
from tests.audit.test_files import TOTALS, write
from tests.audit.test_loop import ship
from tests.support.toy_project import ALONE


def test_the_belief_is_that_of_a_plain_normal_model_with_a_term_for_every_level():
    random = np.random.default_rng(0)
    belief = LevelBelief.of(SyntheticTable(Study(levels=12), random).levels, None)
    groups = belief.add_group(3), belief.add_group(5)
    terms = len(belief.covariance)
    of_level = np.hstack([belief.loading, np.eye(12)])
    covariance = np.diag([*np.diag(belief.covariance), *belief.own])
    for level, group in zip(random.integers(12, size=30), groups * 15, strict=True):
        before = belief.variance
        belief.observe(level, group, noise=0.3)
        seen = of_level[level] + np.eye(terms + 12)[group]
        pull = covariance @ seen
        covariance -= np.outer(pull, pull) / (seen @ pull + 0.3)
        assert belief.variance == pytest.approx(np.diag(of_level @ covariance @ of_level.T))
        assert belief.variance[level] < before[level]


def test_the_choice_beats_random_levels_and_gains_about_what_it_promises():
    study = Study(people=20, minutes=5, levels=60)
    promised, chosen, at_random = np.mean([study.gains(seed) for seed in range(20)], axis=0)
    assert chosen > at_random
    assert chosen == pytest.approx(promised, rel=0.3)


def test_testers_are_sent_to_the_levels_that_nobody_has_played(toy):
    ship(toy, 12)
    options = {"people": 11, "minutes": 4, "seconds": 30, "workers": ALONE}
    first = playtest(toy.project, **options)
    assert [one.people for one in first.groups] == [6, 5]
    assert all(2.5 < one.minutes <= 4 for one in first.groups)
    assert sum(one.gain for one in first.levels) == pytest.approx(first.gain, abs=0.01)
    assert "are assumptions" in " ".join(" ".join(paragraphs(first)).split())

    rows = [(n, 3000, round(3000 * toy.true_rate(toy.rows()[n]))) for n in range(1, 9)]
    later = playtest(toy.project, [write(toy.root / "players.csv", TOTALS, rows)], **options)
    assert {one.level for one in later.levels} <= {9, 10, 11, 12}
    assert later.in_band_before > first.in_band_before
    only = playtest(toy.project, levels="2-3", **options)
    assert {one.level for one in only.levels} == {2, 3}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"people": 0}, "--people should be above 0"),
        ({"minutes": float("nan")}, "--minutes should be above 0"),
        ({"minutes": 0.01}, "No level fits"),
    ],
)
def test_a_budget_that_makes_no_sense_is_refused(toy, options, message):
    with pytest.raises(InputError, match=message):
        playtest(toy.project, **{"people": 5, "minutes": 10} | options, workers=ALONE)
