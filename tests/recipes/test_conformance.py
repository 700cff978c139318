"""What must hold for every verb of the game. A new verb is tested here as soon as it is listed."""

import itertools
import statistics

import pytest

from calibrate import kit
from calibrate.games import Deal, Play
from calibrate.kit.stage import Attempt, Input
from calibrate.kit.vision import SIGHTINGS
from recipes import game

DESCRIPTION = game.describe()


@pytest.fixture(params=DESCRIPTION.verbs)
def verb(request):
    return request.param


@pytest.fixture
def levels(verb):
    return [level.level for level in DESCRIPTION.levels if level.verb == verb]


def spread(levels, count):
    return [levels[index * (len(levels) - 1) // (count - 1)] for index in range(count)]


def play(level, profile, trials, **deal):
    seeds = range(1000 * level, 1000 * level + trials)
    return game.play(Play(level=level, profile=profile, seeds=seeds, **deal))


def rate(levels, profile="median", trials=25, **deal):
    return statistics.fmean(play(n, profile, trials, **deal).clears / trials for n in levels)


def recorded(level, profile="median"):
    stage = game.stage(Deal(level=level))
    return stage, next(stage.record(game.profile(profile), [7]))


def test_it_is_dealt_often_and_with_every_tag(verb, levels):
    assert len(levels) >= 25
    dealt = {tag for level in DESCRIPTION.levels if level.verb == verb for tag in level.tags}
    assert dealt == set(game.verbs[verb].tag_names)


@pytest.mark.parametrize("intensity", [0.5, 1, 1.6])
def test_deals_are_sound_and_can_be_cleared_but_not_by_doing_nothing(levels, intensity):
    levels = spread(levels, 60)
    assert not any(game.inspect(Deal(level=n, intensity=intensity)).problems for n in levels)
    assert rate(levels, "perfect", 1, intensity=intensity) >= 0.95
    assert rate(levels, "idle", 1, intensity=intensity) <= 0.05


def test_better_players_clear_more(levels):
    expert, median, novice = (rate(spread(levels, 12), p) for p in ("expert", "median", "novice"))
    assert expert - 0.05 > median > novice + 0.05


def test_intensity_has_authority(levels):
    soft, usual, hard = (rate(spread(levels, 12), intensity=value) for value in (0.7, 1, 1.5))
    assert soft - 0.05 > usual > hard + 0.1


def test_levels_last_from_about_8_seconds_to_about_25(levels):
    def seconds(some):
        runs = [play(level, "median", 25) for level in some]
        pairs = (pair for run in runs for pair in zip(run.outcomes, run.seconds, strict=True))
        return statistics.median(seconds for outcome, seconds in pairs if outcome == "cleared")

    for some in (levels[:5], levels[-5:]):
        assert seconds(some) == pytest.approx(8 + 17 * statistics.fmean(some) / 500, rel=0.35)


def test_a_trial_depends_only_on_its_seed_and_not_on_being_recorded(levels):
    request = {"level": levels[-1], "profile": "novice"}
    plain = game.play(Play(**request, seeds=range(1, 201)))
    watched = game.play(Play(**request, seeds=range(200, 190, -1), record=True))
    for field in ("outcomes", "seconds", "progress", "causes", "places"):
        assert getattr(watched, field) == getattr(plain, field)[:-11:-1]
    assert len(set(watched.digests)) > 1


def test_every_trial_says_how_it_ended(levels):
    trials = play(levels[-1], "median", 60, record=True)
    assert {"cleared", "died"} <= set(trials.outcomes)
    for outcome, cause, progress, events in zip(
        trials.outcomes, trials.causes, trials.progress, trials.events, strict=True
    ):
        assert (cause is not None) == (outcome == "died")
        if outcome == "cleared":
            assert progress == 1
            assert "score" in {event.name for event in events}


def test_inputs_play_back_exactly_both_compiled_and_tick_by_tick(levels):
    stage, recording = recorded(levels[-1])
    assert stage.play_back(recording.inputs).digest == recording.digest
    attempt = Attempt(stage)
    for given, frame in zip(recording.inputs, recording.frames[1:], strict=True):
        attempt.step(given)
        assert list(map(bytes, attempt.bodies())) == list(map(bytes, frame))
    assert attempt.result == recording.result


def test_one_press_moved_by_one_frame_changes_the_digest(levels):
    stage, recording = recorded(levels[0], "perfect")
    inputs = recording.inputs
    # A verb may rightly ignore some presses, such as a swipe made between two nodes.
    starts = [
        n for n in range(len(inputs) - 1) if inputs[n].press and not (n and inputs[n - 1].press)
    ]
    moved = ([*inputs[:n], Input(), inputs[n], *inputs[n + 2 :]] for n in starts)
    assert any(stage.play_back(other).digest != recording.digest for other in moved)


def test_bodies_can_be_told_apart_and_the_player_stays_on_screen(verb, levels):
    for level in spread(levels, 6):
        stage, recording = recorded(level, "perfect")
        assert all(len(line) > 1 for line in Attempt(stage).lines())
        for me, *others in recording.frames[::10]:
            assert me.role == kit.PLAYER
            assert 0 <= me.x <= stage.setup.width
            assert 0 <= me.y <= stage.setup.height
            slots = [body.identity % SIGHTINGS for body in others if body.role != kit.SCENERY]
            assert len(set(slots)) == len(slots)
            assert {body.kind for body in others} <= set(game.verbs[verb].kind_names)


def test_salt_and_width_reach_the_recipe(levels):
    def built(**deal):
        stage = game.stage(Deal(level=levels[-1], **deal))
        return bytes(stage.level) + bytes(stage.opening)

    assert built() == built(width=412)
    assert len({built(), built(salt=1), built(width=360), built(width=720)}) == 4


def test_it_plays_with_any_knob_at_either_end_of_its_range(verb, levels):
    for knob, level in itertools.product(DESCRIPTION.knobs[verb], spread(levels, 3)):
        for value in (knob.min, knob.max):
            assert len(play(level, "median", 2, knobs={knob.name: value}).outcomes) == 2
    for width in (240, 4096):
        assert len(play(levels[-1], "median", 2, width=width).outcomes) == 2
