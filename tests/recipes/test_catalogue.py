from pathlib import Path

from calibrate.api import Project, export
from recipes import catalogue, game

ROOT = Path(__file__).parents[2]


def test_no_level_is_re_dealt_unnoticed():
    committed = (ROOT / "recipes" / "catalogue.txt").read_text().splitlines()
    dealt = "\n".join(catalogue.lines(game)).splitlines()
    assert dealt == committed, "If that was meant, run `make catalogue` and commit the result."


def test_the_committed_tables_are_tuned_for_this_game():
    result = export(Project.find(ROOT), check=True, ask_game=True)
    assert result.passed, "Run `make tables` and commit the result."
