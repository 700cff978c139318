import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from calibrate.api import InputError, report, survey
from calibrate.report.data import gather
from calibrate.report.game_plots import plot_skills
from tests.support.toy_project import ALONE


def test_it_writes_the_page_and_each_figure_and_prints_their_paths(tuned):
    done = tuned.call(
        "report", "--out", "a/b.html", "--figures", "c", "--levels", 2, "-j1", "--json"
    )
    assert done.returncode == 0, done.stderr
    written = json.loads(done.stdout)
    assert Path(written["page"]) == tuned.root / "a" / "b.html"
    figures = [Path(path) for path in written["figures"]]
    assert sorted(figures) == sorted((tuned.root / "c").iterdir())
    assert {path.stem for path in figures} == {"curve", "verbs", "skills", "level-2"}
    assert "stable range" in "".join(
        ElementTree.parse(tuned.root / "c/level-2.svg").getroot().itertext()
    )


def test_with_no_game_and_no_table_the_page_says_what_to_run(toy):
    (toy.root / "calibrate.toml").write_text('[game]\ncommand = ["./no-such-game"]\n')
    result = report(toy.project, survey(toy.project, workers=ALONE))
    page = result.page.read_text()
    assert result.attention == ["The game could not be started", "Nothing is tuned yet"]
    assert all(text in page for text in ("no-such-game", "calibrate tune", "calibrate audit"))


def test_a_folder_is_refused_as_the_page(toy):
    with pytest.raises(InputError, match="is a folder"):
        report(toy.project, out=toy.root)


def test_a_game_that_fails_on_a_level_is_quoted_on_the_page(toy):
    toy.game(levels=1, fault="refusal")
    page = report(toy.project, survey(toy.project, workers=ALONE)).page.read_text()
    assert re.search("<pre[^<]*the recipe divided by zero", page)


def test_each_level_of_a_short_game_has_a_point_of_its_own_for_each_skill(toy):
    toy.game(levels=30, verbs=["hop"])
    figure = plot_skills(gather(toy.project, survey(toy.project, workers=ALONE)))
    assert [list(line.get_xdata()) for line in figure.axes[0].lines] == [[*range(1, 31)]] * 3


def test_a_figure_that_leaves_verbs_out_says_so(toy):
    toy.game(levels=25, verbs=[f"verb {number}" for number in range(25)])
    figure = plot_skills(gather(toy.project, survey(toy.project, workers=ALONE)))
    assert figure.axes[1].get_xlabel() == "clear rate (the first 24 of 25 level types)"
