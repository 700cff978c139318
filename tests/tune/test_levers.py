"""Several levers and targets, on synthetic games whose true figures are known."""

import re
from itertools import pairwise

import pytest

from benchmarks import levers_games as games
from calibrate.api import Budget, InputError, Project, Workers, tune
from calibrate.cli.tune_summary import summarise
from calibrate.plan import resolve
from tests.tune.odd_games import ClimbToATime, Crowded, CrowdedPlain

pytestmark = pytest.mark.slow


class Tunable:
    def __init__(self, folder, game, settings=""):
        self.folder, self.game = folder, game
        game.write_project(folder, settings)

    def configure(self, settings):
        self.game.write_project(self.folder, settings)

    def edit_bands(self, old, new):
        path = self.folder / "curves" / "bands.toml"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def tune(self, jobs=1, **options):
        return tune(Project.find(self.folder), workers=Workers(jobs=jobs), **options)

    @property
    def levels(self):
        return resolve(Project.find(self.folder), self.game.describe()).levels

    @property
    def table(self):
        return Project.find(self.folder).table_path.read_bytes()

    def curve(self, name):
        return [level.row.knobs[name] for level in self.levels]

    def assert_all_met(self):
        assert [(one.row.status, self.game.misses(one.deal)) for one in self.levels] == [
            ("in_band", [])
        ] * self.game.levels
        assert len({self.game.inspect(one.deal).layout for one in self.levels}) == self.game.levels


@pytest.mark.parametrize("kind", [games.Sorting, games.Climb, games.Endless, games.Jigsaw])
def test_every_target_is_truly_met_and_a_second_tune_changes_nothing(tmp_path, kind):
    project = Tunable(tmp_path, kind("test", 3))
    project.tune()
    project.assert_all_met()
    names = {f"{name} of {runs}" for name, runs in kind.targets}
    assert all(level.row.medians.keys() == names for level in project.levels)
    table = project.table
    assert {change.action for change in project.tune().levels} == {"kept"}
    assert project.table == table


def test_with_no_band_progress_still_leads_to_the_clears_that_a_target_needs(tmp_path):
    project = Tunable(tmp_path, ClimbToATime("test", 1))
    assert project.game.misses(project.levels[0].deal)
    project.tune()
    project.assert_all_met()


def test_a_capped_move_limit_is_cheap_and_keeps_its_layout(tmp_path):
    project = Tunable(tmp_path, games.MoveLimit("test", 20))
    assert project.tune().trials_played <= 20 * 400
    project.assert_all_met()
    assert sum(level.row.salt == 0 for level in project.levels) >= 16


def test_a_changed_target_retunes_only_its_level_and_keeps_its_layout(tmp_path):
    project = Tunable(tmp_path, games.Jigsaw("test", 3))
    project.tune()
    target = 'level = 2\nmetric = "seconds"\nof = "clears"\nmedian = [50, 62]\n'
    project.edit_bands("level = 3", f"{target}\n[[target]]\nlevel = 3")
    result = project.tune()
    assert [change.action for change in result.levels] == ["kept", "moved", "kept"]
    assert result.levels[1].recheck.verdict == "off_target"
    assert 50 <= project.levels[1].row.medians["seconds of clears"] <= 62


def test_no_layout_repeats_with_one_plain_lever(tmp_path):
    project = Tunable(tmp_path, CrowdedPlain("test", 4))
    project.tune()
    project.assert_all_met()


def test_no_layout_repeats_on_any_number_of_workers(tmp_path):
    alone, shared = (Tunable(tmp_path / name, Crowded("test", 5)) for name in "ab")
    alone.tune()
    alone.assert_all_met()
    shared.tune(levels="2", dry_run=True)
    shared.tune(jobs=2)
    assert shared.table == alone.table


def test_an_older_level_keeps_its_layout(tmp_path):
    project = Tunable(tmp_path, CrowdedPlain("test", 2))
    project.tune(levels="2")
    older = project.levels[1].row
    project.tune()
    assert project.levels[1].row == older
    project.assert_all_met()


def test_with_too_few_layouts_the_repeat_is_named_and_never_in_band(tmp_path):
    project = Tunable(tmp_path, Crowded("test", 2), "[tune]\nmax_salts = 0")
    assert any("Layouts repeat" in warning for warning in project.tune().warnings)
    row, table = project.levels[1].row, project.table
    assert row.status == "out_of_reach"
    assert "same layout as level 1" in row.reason
    project.tune()
    assert project.table == table


def test_a_new_rule_retunes_the_rows_that_break_it(tmp_path):
    project = Tunable(tmp_path, games.MoveLimit("test", 6))
    project.tune()
    assert project.curve("moves") != sorted(project.curve("moves"))
    project.configure('[tune]\nmax_salts = 1\n[tune.levers.moves]\nonly = "rises"\nmax_step = 6')
    result = project.tune()
    assert all(0 <= after - before <= 6 for before, after in pairwise(project.curve("moves")))
    assert len(result.levels_that("kept")) >= 2
    assert any("the levels around it" in (level.row.reason or "") for level in project.levels)
    table = project.table
    project.tune()
    assert project.table == table
    project.configure("")
    project.tune()
    project.assert_all_met()


def test_a_conflict_names_the_range_that_must_give_and_giving_it_works(tmp_path):
    project = Tunable(tmp_path, games.Sorting("test", 1), "[tune.levers.tubes]\nrange = [4, 5]")
    project.edit_bands("[20, 29]", "[200, 290]")
    result = project.tune()
    row = project.levels[0].row
    assert row.status == "out_of_reach"
    assert "meets the target for `seconds` of clears along with the band" in row.reason
    assert all(name in summarise(result, markdown=False) for name in ("moves", "tubes", "depth"))
    project.edit_bands("[200, 290]", re.search(r"\[.*?\]", row.reason)[0])
    assert project.tune().levels[0].row.status == "in_band"


def test_levers_that_do_nothing_stay_at_their_defaults(tmp_path):
    project = Tunable(tmp_path, games.Arena("test", 1))
    project.edit_bands("[35, 50]", "[50, 70]")
    project.tune()
    assert project.levels[0].row.status == "in_band"
    assert (project.curve("music"), project.curve("sky")) == ([2], [0])


def test_a_metric_that_the_game_does_not_send_is_a_clear_error(tmp_path):
    project = Tunable(tmp_path, games.Jigsaw("test", 1))
    project.edit_bands('"seconds"', '"secnds"')
    with pytest.raises(InputError, match="Did you mean `seconds`"):
        project.tune()


def test_a_budget_is_kept_and_resumed(tmp_path):
    project = Tunable(tmp_path, games.MoveLimit("test", 3))
    for _ in range(8):
        result = project.tune(budget=Budget(trials=250))
        assert result.trials_played <= 250
        if not result.levels_that("unreached"):
            break
    assert result.levels_that("kept"), "one budget was not enough"
    project.assert_all_met()
