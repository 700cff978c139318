"""False promises, rules that bind and targets that cannot be met, on synthetic games."""

import re

import pytest

from benchmarks import levers_games as games
from calibrate.api import Project
from calibrate.export.freshness import freshness
from calibrate.plan import Staleness
from tests.tune.odd_games import Crowded, Length, MovesLeft, WideStart
from tests.tune.test_levers import Tunable

pytestmark = pytest.mark.slow
RISES = '[tune.levers.size]\nonly = "rises"\n'


def checked(project, ask_game):
    found = Project.find(project.folder)
    return freshness(found, found.table(), ask_game=ask_game)


@pytest.mark.parametrize(("kind", "is_false"), [(MovesLeft, True), (games.MoveLimit, False)])
def test_a_false_cap_is_named_and_not_relied_on(tmp_path, kind, is_false):
    project = Tunable(tmp_path, kind("test", 2))
    assert any("calibrate check" in warning for warning in project.tune().warnings) == is_false
    project.assert_all_met()
    assert project.tune(fresh=True).trials_played < 40


@pytest.mark.parametrize("ask_game", [True, False])
def test_a_table_that_breaks_a_new_rule_is_out_of_date_unless_it_is_locked(tmp_path, ask_game):
    project = Tunable(tmp_path, Length("test", 2))
    project.tune()
    project.configure(RISES)
    assert checked(project, ask_game).stale == {Staleness.RULE: [2]}
    project.configure(f'{RISES}[ledger]\nlocked = "1-2"')
    found = checked(project, ask_game)
    assert not found.stale
    assert any("tuning cannot mend" in note for note in found.notes)
    project.configure(RISES)
    project.tune()
    assert not checked(project, ask_game).stale


def test_the_check_notes_layouts_that_repeat(tmp_path):
    project = Tunable(tmp_path, Crowded("test", 2), "[tune]\nmax_salts = 0")
    project.tune()
    assert "The same layout as another level: levels 1-2." in checked(project, False).notes


def test_a_row_that_was_held_is_searched_again_when_its_neighbour_moves(tmp_path):
    project = Tunable(tmp_path, Length("test", 2), RISES)
    assert any("no lower at level 2: its `only`" in one for one in project.tune().warnings)
    project.edit_bands("[145, 155]", "[75, 85]")
    project.tune()
    assert project.curve("size") == [8, 10]
    table = project.table
    project.tune()
    assert project.table == table


def test_the_level_that_holds_the_rest_is_named_and_the_advice_works(tmp_path):
    project = Tunable(tmp_path, WideStart("test", 3), "[tune.levers.size]\nmax_step = 1")
    held = "no higher at levels 2-3: its `max_step` rule ties it to level 1,"
    assert any(held in warning for warning in project.tune().warnings)
    assert [level.row.salt for level in project.levels] == [0, 0, 0]
    assert re.search(r"widen the target for `seconds` to \[", project.levels[2].row.reason)
    project.edit_bands("[45, 125]", "[105, 125]")
    project.tune()
    assert {level.row.status for level in project.levels} == {"in_band"}
