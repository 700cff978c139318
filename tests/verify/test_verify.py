import json
import shutil
import sys

import pytest

from calibrate.api import InputError, tune, verify
from calibrate.plan import Staleness
from tests.support.toy_project import ALONE, BANDS


def seeds(plays):
    return {seed for request in plays for seed in request["seeds"]}


def test_a_tuned_table_passes_on_seeds_that_tuning_never_used(toy):
    toy.start_tuned()
    tuning_seeds = seeds(toy.plays())
    result = verify(toy.project, workers=ALONE)
    assert result.passed
    assert not result.stale
    # A few of tuning's trials are replayed to see that the game is as it was.
    new_seeds = seeds(toy.plays()) - tuning_seeds
    assert len(new_seeds) == sum(level.trials for level in result.levels)


def test_with_no_table_the_untuned_levels_are_measured_truly(toy):
    result = verify(toy.project, trials=2000, workers=ALONE)
    assert not result.has_table
    assert toy.trials() == 6 * 2000
    for level in result.levels:
        truth = toy.true_rate({"level": level.level, "intensity": 1, "salt": 0})
        assert level.rate == pytest.approx(truth, abs=0.04)


def test_the_ledger_must_list_exactly_the_levels_that_are_out(toy):
    toy.game(hopeless=[2])
    toy.start_tuned()
    result = verify(toy.project, workers=ALONE)
    assert (result.passed, result.unexcused, result.far_out) == (False, [2], [2])

    entry = '{{ level = {}, reason = "a boss" }}'.format
    toy.configure(f"[ledger]\nmay_miss_band = [{entry(2)}]")
    assert verify(toy.project, workers=ALONE).passed

    toy.configure(f"[ledger]\nmay_miss_band = [{entry(2)}, {entry(3)}]")
    result = verify(toy.project, workers=ALONE)
    assert (result.passed, result.needlessly_excused) == (False, [3])


def test_undecided_fails_no_gate(toy):
    result = verify(toy.project, trials=3, workers=ALONE)
    assert result.counts["undecided"] == 6
    assert result.passed


def test_a_stale_table_says_why(toy):
    toy.start_tuned()
    toy.game(shift={"hop": 0.01}, levels=7)
    toy.bands(BANDS + "[[override]]\nlevels = 2\nshift = 0.01")
    assert verify(toy.project, trials=1, workers=ALONE).stale == {
        "the game changed": [1, 3, 5],
        "the band changed": [2],
        "never measured": [7],
    }


def test_a_row_outside_a_narrowed_range_is_stale(toy):
    toy.game(levers=[2], fixed=[3])
    tune(toy.project, levels="1-3", workers=ALONE)
    toy.configure("[tune]\nintensity = [1.5, 1.6]")
    stale = verify(toy.project, levels="1-3", trials=1, workers=ALONE).stale
    assert stale == {"the intensity is out of range": [1]}


def test_a_clear_that_takes_too_long_is_flagged(toy):
    toy.bands(BANDS + "seconds = [10, 14]\n[[override]]\nlevels = 2\nseconds = [5, 9]")
    result = verify(toy.project, trials=100, workers=ALONE)
    assert {one.level: one.duration for one in result.levels if one.duration} == {2: "too_long"}


@pytest.mark.parametrize(
    ("options", "message"),
    [({"levels": "2,9-12"}, "no level 9-12. It has levels 1-6"), ({"trials": 10**9}, "1,000,000")],
)
def test_an_impossible_request_is_refused(toy, options, message):
    with pytest.raises(InputError, match=message):
        verify(toy.project, workers=ALONE, **options)


@pytest.mark.parametrize("command", [tune, verify])
def test_a_builder_that_is_not_at_the_described_width_is_refused(toy, command):
    toy.game(fault="default_width", faulty_levels=[2, 4, 6])
    with pytest.raises(InputError, match=r"Level 2 is built at width 720, .* is 412"):
        command(toy.project, workers=ALONE)
    assert not toy.table_path.exists()


@pytest.mark.parametrize(
    ("fault", "problem"),
    [("malformed", "a target starts inside a hazard"), ("self_clearing", "it clears itself")],
)
def test_a_level_with_no_version_fit_to_ship_fails_whatever_excuses_it(toy, fault, problem):
    toy.game(levels=2, **{fault: [[2, 0]]})
    toy.configure("[tune]\nmax_salts = 0\n[ledger]\nmay_miss_band = [{ level = 2, reason = 'x' }]")
    toy.start_tuned()
    result = verify(toy.project, trials=3, workers=ALONE)
    assert (result.passed, result.refused) == (False, [2])
    assert problem in result.levels[1].problems[0]


def test_it_counts_the_trials_that_it_played_and_those_that_it_reused(toy):
    toy.game(levels=2)
    runs = [(100, False), (150, False), (150, True)]
    for (trials, fresh), reused in zip(runs, (0, 200, 0), strict=True):
        result = verify(toy.project, trials=trials, fresh=fresh, workers=ALONE)
        assert result.trials_reused == reused
        assert result.trials_played == toy.trials() >= 2 * trials - reused


def test_a_first_verify_sees_from_the_tuners_trials_that_the_game_changed(toy, caplog):
    toy.game(levels=2)
    tune(toy.project, workers=ALONE)
    toy.game(secret_shift=2)
    result = verify(toy.project, trials=3, workers=ALONE)
    assert "no longer plays as it did" in caplog.text
    assert result.stale == {"the game changed and its fingerprints did not": [1, 2]}


def test_a_row_shown_to_be_wrong_is_tuned_again_on_a_fresh_checkout(toy):
    toy.game(levels=2)
    toy.start_tuned()
    shutil.rmtree(toy.root / ".calibrate")
    toy.game(secret_shift=1.5)
    assert verify(toy.project, levels="1", workers=ALONE).stale == {Staleness.REFUTED: [1]}
    verify(toy.project, levels="2", workers=ALONE)
    result = tune(toy.project, workers=ALONE)
    assert (len(result.levels_that("moved")), result.stale) == (2, {})
    assert all(0.35 < toy.true_rate(row) < 0.65 for row in toy.rows().values())
    assert len(tune(toy.project, workers=ALONE).levels_that("kept")) == 2


LUCKY_GAME = """
import json, random, sys
for request in map(json.loads, sys.stdin):
    reply = {"protocol": 1, "levels": [{"level": 1, "fingerprint": "1"}]}
    if request["op"] == "play":
        is_lucky = request["intensity"] == 1 and request["seeds"][0] < 2 * 2**27
        rate = 0.5 if is_lucky else 0.75 / request["intensity"] ** 2
        wins = (random.Random(seed).random() < rate for seed in request["seeds"])
        reply = {"outcomes": ["cleared" if won else "died" for won in wins]}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
"""


def test_a_row_that_lucky_seeds_confirmed_is_not_confirmed_by_them_again(toy):
    (toy.root / "lucky.py").write_text(LUCKY_GAME)
    command = json.dumps([sys.executable, "-S", "lucky.py"])
    (toy.root / "calibrate.toml").write_text(f"[game]\ncommand = {command}\n")
    toy.write_rows({"level": 1, "intensity": 1, "salt": 0})
    assert tune(toy.project, workers=ALONE).levels_that("held")
    assert not verify(toy.project, workers=ALONE).passed
    assert tune(toy.project, workers=ALONE).levels_that("moved")
    assert verify(toy.project, workers=ALONE).passed
