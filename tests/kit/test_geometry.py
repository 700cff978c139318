import math
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate import kit


@settings(derandomize=True)
@given(st.floats(-1000, 1000))
def test_sine_and_cosine_match_the_library(turns):
    assert kit.sine(turns) == pytest.approx(math.sin(math.tau * turns), abs=1e-9)
    assert kit.cosine(turns) == pytest.approx(math.cos(math.tau * turns), abs=1e-9)


def test_equal_steps_on_an_ellipse_give_equal_chords():
    track = kit.make_track(lambda t: 1 / kit.length(kit.cosine(t), 2 * kit.sine(t)), 200)
    points = [kit.point_at(track, track.length * step / 100) for step in range(-50, 151)]
    chords = [math.dist(a, b) for a, b in pairwise(points)]
    assert max(chords) / min(chords) < 1.005
    assert track.length == pytest.approx(968.845, abs=0.01)  # the perimeter for axes 200 and 100


def test_a_loop_that_could_cross_itself_is_refused():
    with pytest.raises(ValueError, match="positive"):
        kit.make_track(kit.sine, 100)


def outline_of_arc():
    return [kit.rotate(60, 0, 0.2 + 0.7 * (step / 2000 - 0.5)) for step in range(2001)]


@settings(derandomize=True, max_examples=30)
@given(st.floats(-100, 100), st.floats(-100, 100))
def test_distances_match_the_nearest_of_many_points(x, y):
    def body():
        return kit.disc(kit.Scene(), kit.HAZARD, 0, 1, 0, 0, 3)

    segment = [(step / 50, -step / 100) for step in range(2001)]
    for shape, points in (
        (kit.as_arc(body(), 60, 0.2, 0.7), outline_of_arc()),
        (kit.as_segment(body(), 40, -20), segment),
    ):
        nearest = min(math.dist((x, y), point) for point in points)
        assert kit.distance_to(shape, x, y) == pytest.approx(nearest - 3, abs=0.1)


def test_the_distance_to_a_box():
    box = kit.box(kit.Scene(), kit.HAZARD, 0, 1, 100, 100, 10, 20)
    places = ((100, 110), (85, 100), (113, 124))
    assert [kit.distance_to(box, *place) for place in places] == [0, 5, 5]


def test_a_record_refuses_a_misspelt_field():
    with pytest.raises(AttributeError):
        kit.Body().raduis = 3
