"""Levels that players already know are never changed, or lost, in silence."""

import json
import shutil
import sys

import pytest

from calibrate.api import InputError, check, export, import_levels, tune, verify
from calibrate.cli.check import _paragraphs as check_words
from calibrate.cli.verify import _paragraphs as verify_words
from calibrate.tune.accepting import accept
from tests.support.toy_project import ALONE

GAME = """
import json, random, sys
def describe(_):
    levels = [{"level": n} for n in (1, 2, 3)]
    return {"protocol": 1, "capabilities": ["record", "inspect"], "levels": levels}
def version(request, part):
    return CHANGED == part and request["level"] == 2
def inspect(request):
    return {"layout": f"{request['level']}/{request['salt']}/{version(request, 'layout')}"}
def play(request):
    seeds, rate = request["seeds"], 0.5 / request["intensity"] - 0.3 * version(request, "outcomes")
    reply = {"outcomes": ["cleared" if random.Random(s).random() < rate else "died" for s in seeds]}
    reply["seconds"] = [1 + s % 7 + version(request, "seconds") for s in seeds]
    if CHANGED == "a new column":
        reply["progress"] = [0.5] * len(seeds)
    if request.get("record"):
        reply["digests"] = [f"{s}/{version(request, 'trajectory')}" for s in seeds]
        reply["events"] = [[] for _ in seeds]
    return reply
for request in map(json.loads, sys.stdin):
    print(json.dumps({"id": request["id"], **globals()[request["op"]](request)}), flush=True)
"""


def build(toy, changed=None, locked="1-2"):
    (toy.root / "game.py").write_text(f"CHANGED = {changed!r}{GAME}")
    (toy.root / "calibrate.toml").write_text(
        f"[game]\ncommand = {json.dumps([sys.executable, '-S', 'game.py'])}\n"
        f"sources = ['game.py']\n[ledger]\nlocked = '{locked}'\n[export]\nto = ['csv']"
    )


def adopt(toy, **options):
    build(toy, **options)
    (toy.root / "live.csv").write_text("level,intensity,salt\n1,1,4\n2,1.02,7\n")
    import_levels(toy.project, toy.root / "live.csv")


def unchanged(toy):
    found = check(toy.project, workers=ALONE)["unchanged"]
    return [one.level for one in found.findings], [one.level for one in found.warnings]


@pytest.mark.parametrize("part", ["layout", "outcomes", "seconds", "trajectory"])
def test_every_gate_names_a_locked_level_that_changed_until_that_is_accepted(toy, part):
    adopt(toy)
    build(toy, part)
    assert tune(toy.project, workers=ALONE).play_differently == [2]
    assert verify(toy.project, trials=1, workers=ALONE).play_differently == [2]
    assert [*export(toy.project, check=True).table.stale.values()] == [[2]]
    assert unchanged(toy) == ([2], [])
    result = accept(toy.project, workers=ALONE)
    assert (result.accepted, result.unchanged) == ([2], [1])
    assert export(toy.project, check=True).passed
    assert (toy.rows()[2]["intensity"], toy.rows()[2]["salt"]) == (1.02, 7)


@pytest.mark.parametrize("change", ["a comment", "a new column"])
def test_a_change_that_no_player_could_notice_raises_nothing(toy, change):
    adopt(toy)
    build(toy, change)
    assert tune(toy.project, workers=ALONE).play_differently == []
    assert export(toy.project, check=True).passed
    assert unchanged(toy) == ([], [])


@pytest.mark.parametrize(("part", "tunes_once_locked"), [("seconds", False), ("trajectory", True)])
def test_a_level_that_was_tuned_and_then_locked_is_watched(toy, part, tunes_once_locked):
    build(toy, locked="")
    toy.start_tuned()
    if tunes_once_locked:
        build(toy)
        tune(toy.project, workers=ALONE)
    build(toy, part)
    tune(toy.project, workers=ALONE)
    assert unchanged(toy) == ([2], [])


def test_an_imported_level_that_is_not_locked_only_warns_and_a_tune_does_not_hush_it(toy):
    adopt(toy, locked="")
    build(toy, "trajectory", locked="")
    assert tune(toy.project, workers=ALONE).play_differently == [2]
    assert unchanged(toy) == ([], [2])
    assert export(toy.project, check=True).passed


def test_no_command_advises_a_tune_that_would_leave_the_level_alone(toy):
    adopt(toy)
    toy.bands("[[band]]\nlevel = 1\nlow = 0.05\nhigh = 0.15\n")
    toy.start_tuned()
    checked = " ".join(check_words(check(toy.project, workers=ALONE)))
    verified = " ".join(verify_words(verify(toy.project, workers=ALONE), every_level=False))
    assert "Locked, so `tune` will not help: levels 1-2." in verified
    assert "The last `tune` could not bring level 3 into band" in verified
    assert "`calibrate tune`" not in checked + verified
    assert export(toy.project, check=True).table.notes == []


def test_an_edit_to_a_locked_row_fails_until_it_is_accepted(toy):
    adopt(toy)
    rows = toy.rows()
    toy.write_rows(*(rows | {1: rows[1] | {"salt": 5}}).values())
    export(toy.project)
    assert "was edited" in export(toy.project, check=True).table.notes[0]
    assert accept(toy.project, workers=ALONE).accepted == [1]
    assert export(toy.project, check=True).passed


@pytest.mark.parametrize("lost", ["a row", "the table", "the folder"])
def test_a_locked_level_that_lost_its_row_is_never_given_another(toy, lost):
    adopt(toy)
    toy.start_tuned()
    shipped = shutil.copy(toy.table_path.with_suffix(".csv"), toy.root / "shipped.csv")
    match lost:
        case "a row":
            toy.write_rows(toy.rows()[1], toy.rows()[3])
        case "the table":
            toy.table_path.unlink()
        case "the folder":
            shutil.rmtree(toy.table_path.parent)
    (toy.root / "other.csv").write_text("level,intensity,salt\n3,1,0\n")
    for command in (tune, accept, lambda project: import_levels(project, toy.root / "other.csv")):
        with pytest.raises(InputError, match="no row for locked level"):
            command(toy.project)
    import_levels(toy.project, shipped)
    tune(toy.project, workers=ALONE)
    assert toy.rows()[2]["salt"] == 7


def test_locked_levels_ship_untuned_when_the_user_says_so(toy):
    build(toy)
    toy.write_rows({"level": 3, "intensity": 1, "salt": 0})
    assert accept(toy.project, levels="1-2", workers=ALONE).recorded == [1, 2]
    assert len(tune(toy.project, workers=ALONE).levels_that("locked")) == 2
