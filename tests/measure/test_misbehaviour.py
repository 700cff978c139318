"""A game that crashes, hangs or crawls costs nothing that was already measured."""

import shlex

import pytest

from calibrate.api import Budget, GameError, InputError, tune, verify
from calibrate.measure.pool import Pool
from calibrate.measure.runner import Runner
from calibrate.measure.series import Purpose, Series
from tests.support.toy_project import ALONE


def test_crashes_now_and_then_change_no_result(toy):
    toy.game(fingerprints=False)
    steady = verify(toy.project, workers=ALONE)
    toy.game(fault="crash", fault_every=7)
    assert verify(toy.project, workers=ALONE) == steady


@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_the_seed_behind_a_failure_is_named(toy, fault):
    [seed] = Series(level=2, purpose=Purpose.VERIFY, profile="median").seeds(9, 10)
    toy.game(fault=fault, faulty_seed=seed)
    toy.configure("timeout_seconds = 1" if fault == "hang" else "")
    result = verify(toy.project, trials=20, workers=ALONE)
    assert [level.level for level in result.levels] == [1, 3, 4, 5, 6]
    [failure] = result.failures
    assert failure.message.startswith(f"Level 2, layout seed 0, seed {seed}:")
    assert not toy.game_processes()


def test_a_failing_level_keeps_its_row_while_the_rest_go_on(toy):
    toy.start_tuned()
    before = toy.rows()
    toy.game(shift={"hop": -2}, fault="crash", faulty_levels=[3])
    done = toy.run("tune", "--jobs", 2)
    assert done.returncode == 3
    assert "Segmentation fault in the hazard pool" in done.stderr
    assert [level for level, row in toy.rows().items() if row != before[level]] == [1, 5]

    advice = shlex.split(done.stderr.rpartition("Repeat the request with: calibrate ")[2])
    repeated = toy.run(*advice)
    assert (repeated.returncode, "Segmentation fault" in repeated.stderr) == (3, True)


def test_a_game_that_fails_everywhere_is_not_tried_everywhere(toy):
    toy.game(levels=200, fault="refusal")
    with pytest.raises(GameError, match="the rest were not"):
        tune(toy.project, workers=ALONE)
    assert len(toy.plays()) < 20


@pytest.mark.parametrize(
    "budget", [None, Budget(trials=5000), Budget(minutes=5)], ids=["none", "trials", "minutes"]
)
def test_a_broken_opening_stretch_does_not_stop_the_later_levels(toy, budget):
    toy.game(levels=21, verbs=["hop"], fault="refusal", faulty_levels=list(range(1, 21)))
    result = tune(toy.project, budget=budget, workers=ALONE)
    assert [one.level for one in result.levels_that("new")] == [21]
    assert len(result.failures) == 20


def test_a_broken_verb_does_not_stop_a_rare_one(toy):
    broken = [1, *range(3, 61)]
    toy.game(levels=60, verbs=["hop", "dash", *["hop"] * 58], fault="refusal", faulty_levels=broken)
    assert [one.level for one in verify(toy.project, trials=1, workers=ALONE).levels] == [2]


def test_quick_failures_that_overtake_a_sound_level_do_not_stop_the_run(toy, monkeypatch):
    def failures_first(*arguments, **options):
        return sorted(
            in_order(*arguments, **options), key=lambda task_result: not task_result.failure
        )

    in_order = Pool.run
    monkeypatch.setattr(Pool, "run", failures_first)
    toy.game(levels=30, fault="refusal", faulty_levels=list(range(1, 31, 2)))
    result = verify(toy.project, trials=1, workers=ALONE)
    assert (len(result.levels), len(result.failures)) == (15, 15)


def test_a_slow_engine_gets_batches_that_fit_the_timeout(toy):
    toy.game(seconds_per_trial=0.05)
    toy.configure("timeout_seconds = 2")
    result = verify(toy.project, levels="1", trials=50, workers=ALONE)
    sizes = [len(request["seeds"]) for request in toy.plays()]
    assert not result.failures
    assert sum(sizes) == 50
    assert max(sizes) <= 10


def test_a_timeout_may_be_as_good_as_endless(toy):
    toy.configure("timeout_seconds = 1e308")
    assert verify(toy.project, levels="1", trials=9, workers=ALONE).trials_played == 9


def test_a_game_edited_in_mid_run_is_refused_when_it_restarts(toy):
    with Runner(toy.project, ALONE) as runner:
        toy.game(shift={"hop": 1})
        runner.game.close()
        with pytest.raises(InputError, match="edited in mid-run"):
            runner.game.describe()
