"""Conflicts that git itself leaves in the generated files."""

import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.api import InputError, export, import_levels, tune
from calibrate.project.conflicts import conflict_line, conflict_sides
from calibrate.project.corrections import Corrections, read_corrections, write_corrections
from calibrate.tune.merging import merge
from tests.support.toy_project import ALONE

CONFIG = "[export]\nto = ['csv', 'lua']\n"


def git(toy, *arguments, **config):
    settings = {"user.name": "Test", "user.email": "test@example.com", **config}
    options = [word for pair in settings.items() for word in ("-c", "=".join(pair))]
    command = ["git", *options, *arguments]
    return subprocess.run(command, cwd=toy.root, capture_output=True, check=False).returncode


def conflict(toy, ours, theirs, style="merge", crlf=False):
    """Commit the project, make each change on a branch of its own, and merge them."""

    def commit():
        for path in toy.table_path.parent.iterdir() if crlf else ():
            path.write_text(path.read_text(), newline="\r\n")
        git(toy, "add", "generated_tables")
        assert git(toy, "commit", "--no-gpg-sign", "-m", "Change") == 0

    git(toy, "init", "-b", "ours")
    commit()
    for branch, change in ((["-b", "theirs"], theirs), (["ours"], ours)):
        git(toy, "checkout", *branch)
        change()
        commit()
    assert git(toy, "merge", "theirs", **{"merge.conflictStyle": style}) == 1


def adopt(toy, rows):
    (toy.root / "live.csv").write_text(f"level,intensity,salt\n{rows}")
    import_levels(toy.project, toy.root / "live.csv")


@pytest.mark.parametrize(("style", "crlf"), [("merge", False), ("diff3", True), ("zdiff3", False)])
def test_each_sides_retuned_rows_are_kept_and_need_no_more_trials(toy, style, crlf):
    def retune(**script):
        toy.game(**script)
        tune(toy.project, workers=ALONE)

    toy.configure(CONFIG)
    retune(levels=2)
    conflict(
        toy,
        ours=lambda: retune(levels=2, shift={"hop": 1.5}),
        theirs=lambda: retune(levels=4, shift={"dash": -1.5}),
        style=style,
        crlf=crlf,
    )
    toy.game(levels=4, shift={"hop": 1.5, "dash": -1.5})
    with pytest.raises(InputError, match=r"git merge conflict\. Run `calibrate merge`"):
        tune(toy.project, workers=ALONE)
    result = merge(toy.project)
    assert (result.ours, result.theirs, result.out_of_date) == ([1], [2, 3, 4], [3])
    assert [one.level for one in tune(toy.project, workers=ALONE).levels_that("kept")] == [1, 2, 4]
    assert export(toy.project, check=True).passed


def test_two_settings_of_a_locked_level_are_for_the_user_to_choose_between(toy):
    toy.game(levels=1)
    toy.configure(f"{CONFIG}[ledger]\nlocked = 1")
    adopt(toy, "1,1,0")
    conflict(toy, ours=lambda: adopt(toy, "1,1,5"), theirs=lambda: adopt(toy, "1,1,9"))
    before = toy.table_path.read_bytes()
    with pytest.raises(InputError, match="different settings for level 1"):
        merge(toy.project)
    assert toy.table_path.read_bytes() == before
    merge(toy.project, prefer="theirs")
    assert toy.rows()[1]["salt"] == 9
    assert export(toy.project, check=True).passed


def test_one_sides_corrections_are_kept_with_the_bans_of_both(toy):
    def correct(effect, *levels):
        walls = [{"level": level, "salt": 0, "attempts": 90, "clears": 0} for level in levels]
        write_corrections(toy.project, Corrections(verbs={"hop": effect}, walls=walls))

    correct(0.1)
    conflict(toy, ours=lambda: correct(0.5, 1), theirs=lambda: correct(-0.5, 3))
    with pytest.raises(InputError, match=r"corrections\.json: has a git merge conflict"):
        tune(toy.project, workers=ALONE)
    with pytest.raises(InputError, match="--prefer"):
        merge(toy.project)
    merge(toy.project, prefer="theirs")
    merged = read_corrections(toy.project)
    assert (merged.verbs, [wall.level for wall in merged.walls]) == ({"hop": -0.5}, [1, 3])


def test_a_conflict_in_an_export_or_the_settings_is_named(toy):
    markers = "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> feature\n"
    toy.write_rows({"level": 1, "intensity": 1, "salt": 0})
    [file] = export(toy.project, to=["lua"]).files
    file.path.write_text(file.path.read_text() + markers)
    assert [one.has_conflict for one in export(toy.project, check=True).files] == [True]
    assert merge(toy.project).written == [file.path]
    toy.configure(markers)
    with pytest.raises(InputError, match=r"calibrate\.toml: line 3: has a git merge conflict"):
        export(toy.project)


LINES = st.lists(st.text('ab ="{,\\', max_size=6).map("{}\n".format), max_size=3).map("".join)


@given(st.lists(st.tuples(LINES, LINES, st.none() | LINES, LINES), min_size=1, max_size=4))
def test_both_sides_come_back_whole_from_any_conflict(hunks):
    text = "".join(
        f"{shared}<<<<<<< HEAD\n{ours}"
        + ("" if base is None else f"||||||| 1a2b3c\n{base}")
        + f"=======\n{theirs}>>>>>>> a branch\n"
        for shared, ours, base, theirs in hunks
    )
    sides = conflict_sides(text)
    assert sides.ours == "".join(shared + ours for shared, ours, _, _ in hunks)
    assert sides.theirs == "".join(shared + theirs for shared, _, _, theirs in hunks)
    assert conflict_line(text) == hunks[0][0].count("\n") + 1
