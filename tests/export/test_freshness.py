"""`export --check` says when the table is stale, with or without the game."""

import pytest

from calibrate.api import GameError, InputError, export
from calibrate.project.corrections import Corrections, write_corrections

EVERY_LEVEL = [1, 2, 3, 4, 5, 6]
HARDER = "[[band]]\nlevel = 1\nlow = 0.2\nhigh = 0.5\n"


def row(level, **target):
    verb = "hop" if level % 2 else "dash"
    tuned_for = {"fingerprint": f"{verb}0", "band": [0.35, 0.65], "profile": "median", "width": 412}
    setting = {"level": level, "verb": verb, "intensity": 1.1, "salt": 0}
    return setting | {"status": "in_band", "tuned_for": tuned_for | target}


@pytest.fixture
def toy(toy):
    toy.write_rows(*map(row, EVERY_LEVEL))
    export(toy.project, to=["csv"])
    return toy


def check(toy, **options):
    return export(toy.project, check=True, **options)


def uninstall(toy):
    (toy.root / "calibrate.toml").write_text('[game]\ncommand = ["./engine"]\n')


def test_a_current_table_passes_without_a_trial(toy):
    result = check(toy)
    assert result.passed
    assert result.table.game_checked
    assert result.table.notes == []
    assert toy.trials() == 0


def test_the_command_says_why_the_table_is_stale(toy):
    toy.game(shift={"hop": 1})
    done = toy.call("export", "--check")
    assert done.returncode == 1
    assert "levels 1,3,5: the game changed" in done.stdout


@pytest.mark.parametrize(
    ("levels", "stale"), [(7, {"not in the table": [7]}), (5, {"no longer in the game": [6]})]
)
def test_levels_added_or_removed_make_it_stale(toy, levels, stale):
    toy.game(levels=levels)
    assert check(toy).table.stale == stale


def test_a_row_that_a_tune_would_replace_is_stale_though_no_fingerprint_changed(toy):
    more = {2: {"knobs": {"moves": 41}}, 4: {"self_clears": True}, 5: {"knobs": {"moves": 40}}}
    toy.write_rows(*(row(level) | more.get(level, {}) for level in EVERY_LEVEL))
    toy.game(levers=[1, 2, 5], fixed=[3])
    assert check(toy).table.stale == {
        "the lever changed": [1, 2],
        "the level became hand-made": [3],
        "it may no longer play itself": [4],
    }


@pytest.mark.parametrize("ask_game", [True, False])
def test_the_projects_files_are_checked_with_or_without_the_game(toy, ask_game):
    assert check(toy, ask_game=ask_game).passed
    toy.bands(HARDER)
    toy.configure(
        "[tune.verbs.hop]\nprofile = 'novice'\n"
        "[ledger]\nbanned = [{ level = 2, salt = 0, reason = 'an ambush' }]"
    )
    result = check(toy, ask_game=ask_game)
    assert not result.passed
    assert result.table.stale == {
        "the band changed": EVERY_LEVEL,
        "the profile changed": [1, 3, 5],
        "the deal is banned": [2],
    }


@pytest.mark.parametrize("ask_game", [True, False])
def test_new_corrections_make_it_stale(toy, ask_game):
    write_corrections(toy.project, Corrections(verbs={"hop": 1}))
    assert check(toy, ask_game=ask_game).table.stale == {"the corrections changed": [1, 3, 5]}


def test_an_absent_runtime_is_said_and_the_rest_is_checked(toy):
    uninstall(toy)
    result = check(toy)
    assert result.passed
    assert not result.table.game_checked
    assert "`./engine` is not installed" in result.table.notes[0]
    toy.bands(HARDER)
    assert not check(toy).passed
    with pytest.raises(InputError, match="cannot be started"):
        check(toy, ask_game=True)


def test_a_broken_game_is_not_mistaken_for_an_absent_one(toy):
    toy.game(describe={"protocol": 9})
    with pytest.raises(GameError):
        check(toy)


def test_without_the_game_a_band_corrected_by_tag_is_not_guessed_at(toy):
    write_corrections(toy.project, Corrections(verbs={"hop": 1}, tags={"odd": -1}))
    assert check(toy).passed
    result = check(toy, ask_game=False)
    assert result.passed
    assert result.table.notes[-1].endswith("without the game: levels 1,3,5.")
    toy.bands(HARDER)
    assert check(toy, ask_game=False).table.stale == {"the band changed": EVERY_LEVEL}


def test_a_table_with_no_provenance_is_not_thereby_stale(toy):
    toy.write_rows(*(row(level) | {"tuned_for": None} for level in EVERY_LEVEL))
    assert check(toy).passed
    assert check(toy, ask_game=True).passed


@pytest.mark.parametrize("game_has_them", [True, False])
def test_a_table_with_no_fingerprints_is_not_thereby_stale(toy, game_has_them):
    toy.game(fingerprints=game_has_them)
    toy.write_rows(*(row(level, fingerprint=None) for level in EVERY_LEVEL))
    result = check(toy)
    assert result.passed
    assert "No fingerprint" in result.table.notes[0]


def test_a_locked_level_is_named_but_fails_no_build(toy):
    toy.configure("[ledger]\nlocked = '1,3,5'")
    toy.game(shift={"hop": 1})
    result = check(toy)
    assert result.passed
    assert result.table.notes == ["Out of date, but locked: levels 1,3,5."]


def test_levels_that_were_never_tuned_are_named_as_that(toy):
    untuned = {"level": 6, "verb": "dash", "intensity": 1, "salt": 0, "untuned": True}
    toy.write_rows(*map(row, EVERY_LEVEL[:5]), untuned)
    assert check(toy).table.notes == ["Never tuned, until you run `calibrate tune`: level 6."]


def test_a_hand_made_level_is_stale_when_it_ships_a_lever_that_was_renamed(toy):
    toy.game(levers=[1], fixed=[1])
    renamed = row(1) | {"status": "fixed", "intensity": 1, "knobs": {"turns": 25}}
    toy.write_rows(renamed, *map(row, EVERY_LEVEL[1:]))
    assert check(toy).table.stale == {"the lever changed": [1]}


def test_the_program_is_named_though_the_system_does_not_name_it(toy, monkeypatch):
    def as_on_windows(*_, **__):
        raise FileNotFoundError(2, "The system cannot find the file specified")

    uninstall(toy)
    monkeypatch.setattr("subprocess.Popen", as_on_windows)
    assert "`./engine` is not installed" in check(toy).table.notes[0]
