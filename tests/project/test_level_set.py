import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.project.level_set import LevelSet, name_levels


@given(st.sets(st.integers(0, 60)))
def test_a_set_survives_being_written_and_read(levels):
    parsed = LevelSet.parse(str(LevelSet.of(levels)))
    assert {level for level in range(70) if level in parsed} == levels


@pytest.mark.parametrize("written", ["1-3,7", " 1 - 3, 7, ", "1–3,7", "1..3,7", ["1-3", 7]])
def test_the_usual_spellings_agree(written):
    assert LevelSet.parse(written) == LevelSet.of([1, 2, 3, 7])


@pytest.mark.parametrize(
    ("written", "advice"), [("9-2", 'Write "2-9"'), ("ten", "1-50,72"), ("1 2", "1-50,72")]
)
def test_a_slip_says_what_to_write(written, advice):
    with pytest.raises(ValueError, match=advice):
        LevelSet.parse(written)


def test_a_long_list_of_levels_is_cut_short():
    assert name_levels([7]) == "level 7"
    assert name_levels([1, 2, 3, 5, 7, 9, 10], most_spans=2) == "levels 1-3,5 and 3 more"


def test_a_thousands_separator_is_not_read_as_two_levels():
    with pytest.raises(ValueError, match='write "1,000" as "1000"'):
        LevelSet.parse("1-1,000")
    assert str(LevelSet.parse("001,002,1,100")) == "1,2,1,100"
