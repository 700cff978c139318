import pytest

from calibrate.games import Deal
from calibrate.kit.stage import Attempt, Input
from recipes import game, rhythm

LEVEL = next(level.level for level in game.describe().levels if level.verb == "rhythm")
# With these knobs the song is its starting tile and three more, due at these ticks.
SHORT_SONG = {"tempo": 60, "syncopation": 0, "song_seconds": 3.5}
DUE_TICKS = (0, 60, 120, 180)


def stage(**knobs):
    return game.stage(Deal(level=LEVEL, knobs=knobs))


def play(taps, misses_allowed):
    """Play the short song. A tap is a tile, how many ticks late, and how many columns off."""
    dealt, inputs = stage(**SHORT_SONG, misses_allowed=misses_allowed), [Input()] * 240
    for tile, late_ticks, columns_off in [(0, 0, 0), *taps]:
        column = (dealt.level.columns[tile] + columns_off) % rhythm.COLUMNS
        x = (column + 0.5) * game.design_width / rhythm.COLUMNS
        inputs[DUE_TICKS[tile] + late_ticks] = Input(True, x, 0.0)
    recording, attempt = dealt.play_back(inputs), Attempt(dealt)
    for given in inputs:
        attempt.step(given)
    assert attempt.result == recording.result
    assert dealt.play_back(recording.inputs).digest == recording.digest
    return recording


@pytest.mark.parametrize(
    ("taps", "misses_allowed", "ending", "last_event"),
    [
        ([(1, 0, 0), (2, 0, 0), (3, 0, 0)], 0, ("cleared", None, 1, True), "score"),
        ([(1, 0, 0), (2, 0, 0)], 1, ("cleared", None, 1, False), "miss"),
        ([(1, 0, 0), (2, -10, 0)], 0, ("died", "early", 0.5, True), "miss"),
        ([(1, 0, 1)], 0, ("died", "stray", 0.25, True), "miss"),
        ([(1, 0, 0), (2, 0, 0)], 0, ("died", "late", 0.75, False), "miss"),
    ],
)
def test_endings_from_an_input_and_from_a_step_are_both_recorded(
    taps, misses_allowed, ending, last_event
):
    recording = play(taps, misses_allowed)
    result = recording.result
    assert (result.outcome, result.cause, result.progress, result.ended_by_input) == ending
    assert recording.events[-1] == (last_event, result.seconds)
    assert recording.inputs[-1].press == result.ended_by_input


def test_a_bots_trials_end_in_all_four_ways():
    results = stage().play(game.profile("median"), range(1, 301))
    endings = {(result.outcome, result.ended_by_input) for result in results}
    assert endings == {("cleared", True), ("cleared", False), ("died", True), ("died", False)}


@pytest.mark.parametrize(("late_ticks", "hit"), [(-7, False), (-5, True), (5, True), (7, False)])
def test_the_window_is_a_fifth_of_a_second(late_ticks, hit):
    recording = play([(1, late_ticks, 0), (2, 0, 0), (3, 0, 0)], 0)
    assert (recording.result.outcome == "cleared") == hit


def test_a_tile_costs_one_miss_however_it_is_tapped():
    recording = play([(1, -12, 0), (1, 0, 0), (2, 12, 0), (3, 0, 0)], 2)
    assert [name for name, _ in recording.events] == ["score", "miss", "miss", "score"]


def test_tapping_as_fast_as_possible_loses():
    mashing = [Input(tick % 3 == 0, tick * 37 % 412, 0.0) for tick in range(900)]
    assert stage().play_back(mashing).result.progress < 0.5


def test_the_song_starts_by_itself_in_the_end():
    result = stage(misses_allowed=0).play_back([]).result
    assert result.cause == "late"
    assert result.seconds == pytest.approx(rhythm.START_SECONDS, abs=0.15)


def test_the_bot_anticipates_so_a_reaction_longer_than_the_window_costs_nothing():
    slow = game.profile("perfect", {"reaction_seconds": 0.6, "decision_seconds": 0.2})
    results = stage(misses_allowed=0).play(slow, range(1, 11))
    assert {result.outcome for result in results} == {"cleared"}


def test_unfair_songs_are_named():
    assert stage(tempo=240, syncopation=1).problems() == [
        "two tiles come faster than a thumb can tap"
    ]
    assert stage(**SHORT_SONG, misses_allowed=3).problems() == [
        "every tile of the song may be missed"
    ]
