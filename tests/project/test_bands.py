import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.errors import InputError
from calibrate.project.bands import Bands
from calibrate.project.files import validate

FALLING = "band = [{level = 101, low = 0.2, high = 0.4}, {level = 1, low = 0.6, high = 0.9}]\n"


def bands(text):
    return validate(tomllib.loads(text), Bands, "bands.toml")


def test_bands_are_linear_between_keyframes_and_constant_beyond():
    falling = bands(FALLING)
    assert [falling.at(level) for level in (0, 1, 51, 101, 900)] == [
        (0.6, 0.9),
        (0.6, 0.9),
        (0.4, 0.65),
        (0.2, 0.4),
        (0.2, 0.4),
    ]


def test_attempts_per_clear_are_the_inverse_of_the_rate():
    assert bands("band = [{level = 1, attempts = [2, 4]}]").at(1) == (0.25, 0.5)


def test_breathers_recur_within_their_range():
    plain = bands(FALLING)
    eased = bands(FALLING + "periodic = [{every = 10, first = 15, last = 40, shift = 0.1}]")
    assert [level for level in range(1, 99) if eased.at(level) != plain.at(level)] == [15, 25, 35]
    assert eased.at(15).low == pytest.approx(plain.at(15).low + 0.1)


def test_an_override_beats_a_spike():
    both = bands(
        FALLING + "periodic = [{every = 5, attempts = [4, 10]}]\n"
        'override = [{levels = "9-10", low = 0.7, high = 1}, {levels = 1, shift = 0.2}]'
    )
    assert [both.at(level) for level in (5, 10, 1)] == [(0.1, 0.25), (0.7, 1), (0.8, 1)]


def test_seconds_are_optional_and_interpolated():
    timed = bands(
        "band = [{level = 1, low = 0.4, high = 0.6, seconds = [8, 12]},"
        " {level = 3, low = 0.4, high = 0.6, seconds = [10, 20]}]\n"
        "override = [{levels = 3, seconds = [1, 2]}]"
    )
    assert (timed.seconds_at(2), timed.seconds_at(3)) == ((9, 16), (1, 2))
    assert bands(FALLING).seconds_at(2) is None


@given(
    st.dictionaries(
        st.integers(1, 500), st.tuples(st.floats(0, 0.5), st.floats(0.01, 0.5)), min_size=1
    ),
    st.integers(0, 600),
)
def test_every_level_gets_a_real_band(keyframes, level):
    written = [
        {"level": at, "low": low, "high": low + width} for at, (low, width) in keyframes.items()
    ]
    band = Bands(band=written).at(level)
    assert 0 <= band.low < band.high <= 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("band = [{level = 1, low = 62, high = 0.9}]", r"band\[1\].low: .*Write 0.62"),
        (
            "band = [{level = 1, low = 0.9, high = 0.6}]",
            r"band\[1\]: `low` \(0.9\) should be below",
        ),
        ("band = [{level = 1, low = 0.6}]", "`high` is missing"),
        ("band = [{level = 1, low = 0.6, hihg = 0.9}]", "Did you mean `high`"),
        ("band = [{level = 1}]", "has no band"),
        ("band = [{level = 1, attempts = [0.5, 2]}]", "fewest, most"),
        ("band = [{level = 1, attempts = 3}]", "two numbers"),
        ("band = [{level = 1, low = nan, high = 0.9}]", "finite"),
        ("band = [{level = 1, attempts = [1, 2]}, {level = 1, attempts = [1, 3]}]", "2 keyframes"),
        ("band = []", "band: is missing"),
        ("", "band: is missing"),
        ("[band]\nlevel = 1", "band: should be a list"),
        (FALLING + "override = [{levels = 3}]", "does nothing"),
        (FALLING + "override = [{levels = '', shift = 0.1}]", "`levels` is empty"),
        (FALLING + "periodic = [{every = 10, last = 5, shift = 0.1}]", "before its first level"),
    ],
)
def test_a_bad_file_names_the_key_and_the_fix(text, message):
    with pytest.raises(InputError, match=f"^bands.toml: (?s:.*){message}"):
        bands(text)


TARGETS = """target = [
    {level = 11, metric = "seconds", of = "clears", median = [30, 50]},
    {level = 1, metric = "seconds", of = "clears", median = [10, 20]},
    {level = 1, metric = "score", median = [5, 9]},
]
"""


def test_targets_are_keyframes_by_metric_and_need_no_band():
    found = bands(TARGETS)
    assert found.targets_at(6) == {("score", "all"): (5, 9), ("seconds", "clears"): (20, 35)}
    assert found.targets_at(99)["seconds", "clears"] == (30, 50)
    assert (found.at(6), str(found.at(6))) == ((0, 1), "any")


def test_periodic_entries_and_overrides_change_one_target():
    found = bands(
        TARGETS
        + 'periodic = [{every = 11, metric = "seconds", scale = 2}]\n'
        + 'override = [{levels = "22", metric = "seconds", median = [1, 2]},'
        + '{levels = "3", metric = "progress", of = "losses", median = [0.8, 1]}]'
    )
    assert found.targets_at(11) == {("score", "all"): (5, 9), ("seconds", "clears"): (60, 100)}
    assert found.targets_at(22)["seconds", "clears"] == (1, 2)
    assert [("progress", "losses") in found.targets_at(level) for level in (2, 3)] == [False, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"Add a \[\[band\]\] of clear rates, or a \[\[target\]\]"),
        (TARGETS.replace("level = 11", "level = 1"), "level 1 has 2 for `seconds` of clears"),
        (TARGETS.replace('"clears"', '"wins"'), "'all', 'clears' or 'losses'"),
        (TARGETS.replace("median = [5", "medain = [5"), "Did you mean `median`"),
        (TARGETS + "periodic = [{every = 2, shift = 0.1}]", "no .*band.* for it to move"),
        (TARGETS + "periodic = [{every = 2, scale = 2}]", "which target it changes"),
        (TARGETS + 'periodic = [{every = 2, metric = "score"}]', "one of `median` and `scale`"),
        (TARGETS + 'periodic = [{every = 2, metric = "scor", scale = 2}]', "Did you mean `score`"),
    ],
)
def test_a_target_that_would_do_nothing_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        bands(text)
