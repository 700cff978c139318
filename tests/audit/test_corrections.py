import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

from calibrate.errors import InputError
from calibrate.project.audit_settings import AuditSettings
from calibrate.project.corrections import (
    BannedDeal,
    Corrections,
    LevelCorrection,
    corrections_path,
    read_corrections,
    write_corrections,
)
from calibrate.stats.band import Band

BAND = Band(0.35, 0.65)
percents = st.lists(st.integers(0, 100), min_size=2, max_size=2, unique=True).map(sorted)
bands = percents.map(lambda edges: Band(edges[0] / 100, edges[1] / 100))
rates = st.floats(0, 1)


def standard_errors_across(low, high):
    """For one trial. A rate's standard error shrinks towards 0 and 1, and this allows for it."""
    return 2 * (math.asin(high**0.5) - math.asin(low**0.5))


def aim(offset, band=BAND, **terms):
    return Corrections(verbs={"hop": offset}, **terms).aim(1, "hop", ["odd"], band)


@given(bands)
def test_empty_corrections_change_nothing(band):
    assert Corrections().aim(1, "hop", ["odd"], band) == (band, 0, False)
    assert aim(0, band) == (band, 0, False)
    assert Corrections().digest() is None


def test_the_target_is_where_the_model_puts_players_in_band():
    level = LevelCorrection(effect=0.2, bot_rate=0.5, player_rate=0.5)
    found = aim(0.3, gain=0.8, tags={"odd": -1, "other": 5}, levels={1: level})
    assert expit(0.3 + 0.8 * logit(found.band) - 1 + 0.2) == pytest.approx(BAND, abs=1e-3)
    assert found.residual == 0


def test_where_levels_stray_the_target_is_centred_in_log_odds():
    plain, centred = aim(-1).band, aim(-1, level_spread=0.3).band
    assert logit(centred.middle) == pytest.approx(1, abs=1e-3)
    assert plain.low < centred.low < centred.high == plain.high


def test_a_move_too_small_to_matter_and_a_verb_nobody_played_leave_the_band_alone():
    assert aim(0.05).band == BAND
    assert Corrections(verbs={"hop": 1}, gain=0.5).aim(1, "dash", [], BAND).band == BAND


def test_what_the_limits_refuse_is_the_residual():
    assert aim(3).band.low == 0.12
    assert aim(3).residual == pytest.approx(3 - logit(0.35) + logit(0.12), abs=1e-3)
    capped = aim(-3, settings=AuditSettings(ceiling=0.9))
    assert capped.band.high == 0.9
    assert capped.residual == pytest.approx(-3 + logit(0.9) - logit(0.65), abs=1e-3)


def test_a_band_authored_under_the_floor_is_not_raised():
    assert aim(2, Band(0.04, 0.1)).band == (0.04, 0.1)


@given(bands, st.floats(-20, 20), st.floats(0.3, 3), rates, rates)
def test_a_target_stays_within_the_limits_and_can_be_confirmed(band, offset, gain, bot, players):
    level = LevelCorrection(bot_rate=bot, player_rate=players)
    low, high = aim(offset, band, gain=gain, levels={1: level}).band
    assert min(0.12, band.low) <= low < high <= max(0.98, band.high)
    assert standard_errors_across(low, high) > 0.95 * min(
        standard_errors_across(0.43, 0.57), standard_errors_across(*band)
    )


def test_a_level_that_players_find_too_hard_keeps_the_bots_rate_in_its_band():
    hard = aim(1, levels={1: LevelCorrection(bot_rate=0.8, player_rate=0.1)})
    assert hard.never_harder
    assert hard.band.middle == pytest.approx(0.8, abs=1e-3)
    assert not aim(1, levels={1: LevelCorrection(bot_rate=0.8, player_rate=0.5)}).never_harder


def test_the_file_reads_back_under_the_projects_own_limits(toy):
    wall = BannedDeal(level=2, salt=3, attempts=40, clears=1)
    written = Corrections(verbs={'"hop"\n': 3, "hop": 3}, walls=(wall,))
    write_corrections(toy.project, written)
    assert read_corrections(toy.project) == written
    assert (written.banned_salts(2), written.banned_salts(1)) == ({3}, set())
    toy.configure("[audit]\nfloor = 0.2")
    assert read_corrections(toy.project).aim(1, "hop", [], BAND).band.low == 0.2
    assert read_corrections(toy.project).digest() != written.digest()


@pytest.mark.parametrize(
    ("document", "message"), [({"gain": 0}, "gain"), ({"format": 2}, "Upgrade")]
)
def test_a_file_that_cannot_be_trusted_is_refused(toy, document, message):
    write_corrections(toy.project, Corrections())
    corrections_path(toy.project).write_text(json.dumps(document))
    with pytest.raises(InputError, match=message):
        read_corrections(toy.project)


@pytest.mark.parametrize(
    ("text", "message"), [("floor = 12", "Write 0.12"), ("floor = 0.5\nceiling = 0.6", "room")]
)
def test_limits_that_make_no_sense_are_refused(toy, text, message):
    toy.configure(f"[audit]\n{text}")
    with pytest.raises(InputError, match=message):
        read_corrections(toy.project)
