"""Trials and solutions of games that give their rules. No test depends on the bot's choices."""

import json
import re
import shlex
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from calibrate.api import InputError, Outputs, Trial, compare, replay, replay_solution
from calibrate.games import Play
from calibrate.games.launch import Launcher
from calibrate.measure.supervisor import Supervisor
from calibrate.replay import turn_pictures
from calibrate.replay.drawing import WHITE
from calibrate.replay.text import for_terminal, safe_name, safe_picture
from calibrate.replay.text_drawing import NAMED_COLOURS, cells_of, draw_cells, extent
from calibrate.replay.turn_pictures import TurnPictures
from calibrate.replay.turns import ShownTurn, Verdict
from tests.support.command_line import call_calibrate


@pytest.mark.parametrize(("game", "level"), [("Crates", 2), ("Gamble", 1), ("Words", 1)])
def test_the_bot_plays_the_same_trial_here_as_in_the_games_process(puzzle, game, level):
    request = Play(level=level, profile="novice", seeds=(3, 1, 2), record=True)
    with closing(Supervisor(Launcher.of(puzzle(game)))) as process:
        measured = process.play(request)
        alone = request.model_copy(update={"seeds": (2,)})
        assert process.rules(alone).play(alone).digests == measured.digests[2:]


def test_the_command_that_verify_prints_shows_its_lost_trial(puzzle, cli):
    project = puzzle("Crates")
    verified = cli(project, "verify", "--levels", 3, "--trials", 20, "-j", 1, "--json")[1]
    words = shlex.split(json.loads(verified)["levels"][0]["replay"])[1:]
    result, text = json.loads(cli(project, *words, "--json")[1]), cli(project, *words)[1]
    turns = result["turns"]
    assert (result["ending"]["outcome"], result["seconds_are_estimates"]) == ("died", True)
    assert turns[0]["picture"] == "┌────┐\n│■@ ·│\n└────┘"
    assert result["moves"] == turns[-1]["moves"] == sum(one["action"] == "move" for one in turns)
    assert text.count("┌────┐") == len(turns)
    assert "Outcome: died" in text
    assert "Estimated time" in text


def test_a_solution_is_shown_and_drawn_move_by_move(puzzle, cli):
    project = puzzle("Crates")
    text = cli(project, "replay", 1, "--solution", "--gif", "a.gif", "--sheet", "a.png")[1]
    assert "Move 2: right  (progress 100%)\n  ┌────┐\n  │  @■│" in text
    assert "Solved in 2 moves. It is proved that no solution is shorter." in text
    with Image.open(project.root / "a.gif") as film, Image.open(project.root / "a.png") as sheet:
        assert film.n_frames == 3
        assert sheet.width > 3 * film.width


@pytest.mark.parametrize(
    ("game", "trial", "verdict", "shortest", "moves", "words"),
    [
        ("Safe", Trial(1), "solved", None, 12, "not proved to be the shortest"),
        ("Crates", Trial(3), "unsolvable", None, None, "no line of moves clears"),
        ("Sum", Trial(1, knobs={"moves": 2}), "unsolvable", 3, None, "limit of 2 .* takes 3 moves"),
        ("Safe", Trial(2), "out_of_budget", None, None, "one may exist.*`search_states`"),
        ("Gamble", Trial(1), "uncertain", None, None, "has chance"),
        ("Words", Trial(1), "uncertain", None, None, "hides part"),
    ],
)
def test_verdicts_are_kept_apart(puzzle, game, trial, verdict, shortest, moves, words):
    result = replay_solution(puzzle(game), trial)
    assert (result.solution.verdict, result.solution.shortest) == (verdict, shortest)
    assert result.moves == moves
    assert bool(result.turns) == bool(result.ending) == (verdict == "solved")
    assert re.search(words, result.solution.in_words(result.moves, result.move_limit))


def test_a_proof_within_a_limit_claims_nothing_beyond_it():
    found = Verdict(
        verdict="unsolvable", shortest=None, states=9, start_varies=False, hidden_state=False
    )
    assert "no line that short" in found.in_words(None, 5)


def test_no_solution_leaves_no_picture(puzzle, tmp_path):
    gif = tmp_path / "a.gif"
    assert replay_solution(puzzle("Crates"), Trial(3), Outputs(gif=gif)).files == []
    assert not gif.exists()


def test_a_misspelt_key_or_method_is_warned_of_once(puzzle):
    slips = """
class Slips(Sum):
    def describe(self):
        return super().describe() | {"capabilites": []}

    def imagin(self, state, dice): ...
"""
    said = call_calibrate(puzzle("Slips", slips).root, "replay", 1).stderr
    assert (said.count("'capabilites'"), said.count("`imagin`")) == (1, 1)


def test_with_no_show_the_moves_are_listed(puzzle, cli):
    project = puzzle("Sum")
    text = cli(project, "replay", 1, "--profile", "perfect")[1]
    assert "  Move 3: 3  (score 90)\n" in text
    assert "`show(state)`" in text
    with pytest.raises(InputError, match=r"no board to draw.*`show\(state\)`"):
        cli(project, "replay", 1, "--gif", "a.gif")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("1 --save a.json", "--save.*same trial every time"),
        ("1 --gif a.gif --seen", "Remove --seen"),
        ("1 --solution --profile novice", "Remove --profile"),
        ("a.json --solution", "needs a level's number"),
    ],
)
def test_options_that_do_not_apply_are_refused(puzzle, cli, words, message):
    with pytest.raises(InputError, match=message):
        cli(puzzle("Crates"), "replay", *words.split())


def test_each_kind_of_game_is_told_what_it_can_do(puzzle, toy):
    with pytest.raises(InputError, match="calibrate audit"):
        compare(puzzle("Crates"), against="expert")
    with pytest.raises(InputError, match="has a bot of its own"):
        replay_solution(toy.project, Trial(1))


def test_a_games_escape_codes_are_not_obeyed(puzzle, cli):
    code = r"""
class Loud(str):
    def __str__(self):
        return "\x1b[2Jgo\nright"
Crates.moves = lambda self, state: [Loud("right")]
Crates.show = lambda self, state: "\x1b]0;title\x07\x1b[31m[bold]a\x1b[0m\x9b\r\nb"
"""
    project = puzzle(
        "Crates", code.replace('[Loud("right")]', '[Loud("right")][: state[2][1] < 3]')
    )
    text = cli(project, "replay", 1, "--solution")[1]
    assert "Move 1: go right  (progress 88%)\n  [bold]a\n  b\n" in text
    assert text.replace("\n", "").isprintable()
    assert replay(project, Trial(1)).turns[0].picture == "\x1b[31m[bold]a\x1b[0m\nb"


@given(st.text("\x1b[]0;31mJ\x07\\\x9b\r\n\t\u202e a█"))
def test_no_control_code_survives_but_a_colour(text):
    assert for_terminal(safe_picture(text)).replace("\n", "").isprintable()
    assert re.sub(r"\x1b\[[\d;]*m|[\n\t]", "", safe_picture(text)).isprintable()
    assert safe_name(text).isprintable()
    list(cells_of(safe_picture(text), 5, 5))


def drawn(text, pixels=12):
    cells = list(cells_of(text, 9, 9))
    columns, rows = extent(cells)
    picture = Image.new("RGB", (columns * pixels, 2 * rows * pixels))
    draw_cells(picture, cells, (0, 0), pixels)
    return picture


@pytest.mark.parametrize("pixels", [5, 12, 24])
def test_blocks_and_lines_join_up(pixels):
    assert drawn("██\n██", pixels).getcolors() == [(8 * pixels**2, WHITE)]
    for line in ("───", "│\n│\n│"):
        picture = drawn(line, pixels)
        across = (picture.width, 1) if "─" in line else (1, picture.height)
        dimmest, brightest = picture.convert("L").resize(across, Image.Resampling.BOX).getextrema()
        assert dimmest >= 0.9 * brightest > 0


def test_colours_and_characters_that_no_font_has_stay_distinct():
    assert extent(list(cells_of("🟩a\n❤️将", 9, 9))) == (4, 2)
    assert drawn("🟩").getpixel((12, 12)) == NAMED_COLOURS["GREEN"]
    assert drawn("\x1b[31m█").getpixel((6, 12)) == NAMED_COLOURS["RED"]
    assert len({drawn(character).tobytes() for character in "🟩🟨🟢🍋🍇将棋"}) == 7


def test_a_gif_is_bounded_and_its_frames_share_a_size(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(turn_pictures, "MOST_FRAMES", 4)
    blank = {"action": "move", "move": "a", "progress": None, "score": None, "seconds": 0}
    pictures = ["#", "#\n#\n#", *"#" * 50, "#" * 5000]
    turns = [ShownTurn(**blank, moves=n, picture=one) for n, one in enumerate(pictures)]
    monkeypatch.setattr(turn_pictures.log, "handlers", [caplog.handler])
    TurnPictures(turns, "Level 1", "cleared").save_gif(tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as film:
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(film)]
    assert len(frames) == 4
    assert frames[0].width < 700
    assert "first and last 2 of its 53 turns" in caplog.text
    assert "too large to draw whole" in caplog.text
