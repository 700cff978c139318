import pytest

from calibrate.api import InputError, sweep
from tests.support.toy_project import ALONE


def test_a_sweep_follows_the_true_curve_and_finds_its_plateau(toy):
    result = sweep(toy.project, 1, trials=600, workers=ALONE)
    for point in result.points:
        truth = toy.true_rate({"level": 1, "intensity": point.value, "salt": 0})
        assert point.rate == pytest.approx(truth, abs=0.07)
    [(low, high)] = result.plateaus
    assert 1 <= low < 1.14 < high <= 1.3


def test_a_named_knob_is_swept_over_its_own_range(toy):
    result = sweep(toy.project, 1, knob="gap", points=3, workers=ALONE)
    assert [point.value for point in result.points] == [10, 50, 90]
    assert result.points[0].rate < 0.1 < 0.9 < result.points[2].rate
    assert result.shipped == 50


def test_a_lever_is_swept_in_whole_steps(toy):
    toy.game(levers=[1], capabilities=[])
    result = sweep(toy.project, 1, low=20, high=23, trials=10, workers=ALONE)
    assert [repr(point.value) for point in result.points] == ["20", "21", "22", "23"]


@pytest.mark.parametrize("name", ["gap", "intensity"])
def test_a_lever_with_fractional_steps_is_swept_to_its_end_whatever_its_name(toy, name):
    lever = {"name": name, "min": 0.1, "max": 0.7, "step": 0.1, "default": 0.3}
    toy.game(describe={"levels": [{"level": 1, "lever": lever}]})
    assert sweep(toy.project, 1, trials=1, workers=ALONE).shipped == 0.3
    assert sorted((play["intensity"], play["knobs"][name]) for play in toy.plays()) == [
        (1, tenths / 10) for tenths in range(1, 8)
    ]


@pytest.mark.parametrize(
    ("capabilities", "options", "message"),
    [
        ([], {"knob": "gap"}, "does not list `knobs` among"),
        (["knobs"], {"knob": "gaps"}, "Did you mean `gap`"),
        (["knobs"], {"knob": "gap", "high": 99}, "within 10 to 90"),
        ([], {"profile": "expret"}, "Did you mean `expert`"),
    ],
)
def test_a_sweep_that_could_mislead_is_refused(toy, capabilities, options, message):
    toy.game(capabilities=capabilities)
    with pytest.raises(InputError, match=message):
        sweep(toy.project, 1, workers=ALONE, **options)
    assert not toy.plays()
