"""The whole loop on the toy game: measure the bot, write corrections, tune and audit again."""

import json
import math

import pytest
from scipy.special import expit, logit

from calibrate.api import Audit, InputError, audit, tune, verify
from calibrate.cli.audit_summary import paragraphs
from calibrate.project.corrections import corrections_path, read_corrections
from tests.support import toy_game
from tests.support.toy_project import ALONE


def ship(toy, levels):
    """A table whose levels the bot clears between 35% and 65% of the time."""
    toy.game(levels=levels, verbs=["hop", "dash", "roll"])
    rows = [
        {
            "level": level,
            "verb": toy_game.verb_of(toy.script, level),
            "intensity": round(math.exp((math.sin(7 * level) + 0.55 * math.sin(level)) / 5), 3),
            "salt": 0,
        }
        for level in range(1, levels + 1)
    ]
    toy.write_rows(*rows)


def play(toy, player_rate, extra=None):
    """Save a simulated drop of exactly the expected clears, in 300 attempts a level."""
    extra = extra or {}
    lines = [",".join(["level,intensity,salt,attempts,clears", *extra])]
    for level, row in toy.rows().items():
        cells = level, row["intensity"], row["salt"], 300, round(300 * player_rate(row))
        lines.append(",".join(map(str, (*cells, *extra.values()))))
    (toy.root / "telemetry").mkdir(exist_ok=True)
    (toy.root / "telemetry" / "simulated.csv").write_text("\n".join(lines))


def biased(toy):
    """Players find `hop` harder and `dash` easier than the bot does, and are blind to `odd`."""

    def rate(row):
        offset = {"hop": -0.6, "dash": 1.2, "roll": 0.4}[row["verb"]] - 0.8 * (row["level"] % 2)
        return expit(offset + 0.8 * logit(toy.true_rate(row)))

    return rate


def run(toy, **options):
    return audit(toy.project, workers=ALONE, **options)


def text_of(result):
    return " ".join(" ".join(paragraphs(result, in_full=False)).split())


def test_one_drop_and_one_tune_bring_players_into_band_and_a_second_audit_changes_nothing(toy):
    ship(toy, 18)
    players = biased(toy)
    play(toy, players)

    def in_band():
        return sum(0.35 <= players(row) <= 0.65 for row in toy.rows().values())

    assert in_band() <= 9
    first = run(toy, write=True)
    assert [tag.tag for tag in first.blind_spots] == ["odd"]
    assert text_of(first).startswith("On simulated players:")
    assert toy.project.saved_result("audit", Audit) == first
    written = corrections_path(toy.project).read_text()
    assert json.loads(written)["simulated"]

    toy.start_tuned()
    assert in_band() >= 17
    verified = verify(toy.project, workers=ALONE)
    assert [one.band for one in verified.levels] == [one.target for one in first.levels]
    again = run(toy, write=True)
    assert corrections_path(toy.project).read_text() == written
    assert again.verbs == first.verbs
    assert "that no longer ship" in text_of(again)


def test_a_drop_from_corrected_levels_alone_does_not_undo_the_corrections(toy):
    ship(toy, 24)

    def players(row):
        return expit(0.8 * logit(toy.true_rate(row)) + 1.2 * math.sin(row["level"] ** 2))

    gains = []
    for _ in range(2):
        play(toy, players)
        result = run(toy, write=True)
        gains.append(read_corrections(toy.project).gain)
        tune(toy.project, workers=ALONE)
        assert sum(0.35 <= players(row) <= 0.65 for row in toy.rows().values()) >= 22
    assert gains[0] == gains[1]
    assert result.prediction.gain_interval is None
    assert "keep the earlier telemetry" in text_of(result)
    written = corrections_path(toy.project).read_text()
    run(toy, write=True)
    assert corrections_path(toy.project).read_text() == written


def test_rows_that_name_no_deal_stay_joined_to_the_table_they_played(toy):
    ship(toy, 6)
    (toy.root / "telemetry").mkdir()
    totals = "".join(f"{level},100,{20 + level}\n" for level in range(1, 7))
    (toy.root / "telemetry" / "drop.csv").write_text(f"level,attempts,clears\n{totals}")
    first = run(toy)
    toy.write_rows(*({**row, "intensity": 0.5} for row in toy.rows().values()))
    assert run(toy).verbs == first.verbs


def test_a_walls_deal_is_never_shipped_again_even_once_its_drop_is_gone(toy):
    ship(toy, 12)
    play(toy, lambda row: 0.04 if row["level"] == 5 else toy.true_rate(row))
    assert [(wall.level, wall.salt) for wall in run(toy, write=True).walls] == [(5, 0)]
    play(toy, toy.true_rate)
    assert not run(toy, write=True).walls
    tune(toy.project, levels="5", workers=ALONE)
    assert toy.rows()[5]["salt"] != 0


def test_a_level_too_easy_for_the_bot_and_too_hard_for_players_is_not_made_harder(toy):
    toy.configure("[audit]\nverbs_only = true")
    ship(toy, 12)
    toy.write_rows(*({**r, "intensity": 0.8} if n == 4 else r for n, r in toy.rows().items()))
    before = toy.true_rate(toy.rows()[4])
    assert before > 0.75
    play(toy, lambda row: 0.29 if row["level"] == 4 else toy.true_rate(row))
    assert not run(toy, write=True).walls
    tune(toy.project, levels="4", workers=ALONE)
    assert toy.true_rate(toy.rows()[4]) >= before
    assert verify(toy.project, levels="4", workers=ALONE).passed


def test_verbs_only_writes_the_gated_offsets_and_nothing_else(toy):
    toy.configure('[audit]\nverbs_only = true\nexclude_verbs = ["roll"]\nexclude_levels = "1"')
    ship(toy, 18)
    play(toy, biased(toy))
    result = run(toy, write=True)
    written = read_corrections(toy.project)
    expected = {one.verb: one.correction for one in result.verbs if one.verb != "roll"}
    assert written.verbs == pytest.approx(expected, abs=1e-3)
    assert (written.gain, written.tags) == (1, {})
    assert not any(level.effect for level in written.levels.values())
    assert {request["level"] for request in toy.plays()}.isdisjoint({1, 3, 6})


def test_a_gain_near_zero_is_reported_and_not_divided_by(toy):
    ship(toy, 18)
    play(toy, lambda _: 0.5)
    result = run(toy, write=True)
    assert "does not predict players" in text_of(result)
    assert "not trust" in result.trust
    assert read_corrections(toy.project).gain == 1


def test_a_bot_that_runs_against_players_moves_no_target(toy):
    ship(toy, 18)
    play(toy, lambda row: expit(-1 - logit(toy.true_rate(row))))
    result = run(toy, write=True)
    assert all(verb.correction < -0.5 for verb in result.verbs)
    assert all(level.target == level.band for level in result.levels)
    assert "the wrong way" in text_of(result)
    assert "until it is corrected" not in result.trust


def test_the_bot_plays_the_width_and_lever_that_players_did(toy):
    ship(toy, 2)
    toy.game(levers=[1, 2])
    play(toy, toy.true_rate, {"width": 360, "moves": 28})
    result = run(toy, levels="2")
    played = {(r["level"], r["width"], r["knobs"]["moves"]) for r in toy.plays()}
    assert played == {(2, 360, 28)}
    assert "300 at 360" in text_of(result)
    toy.game(capabilities=[])
    assert "cannot build at another width" in text_of(run(toy))


def test_a_failing_game_writes_no_corrections(toy):
    ship(toy, 4)
    play(toy, biased(toy))
    toy.game(fault="refusal", faulty_levels=[2])
    done = toy.call("audit", "--write", "--jobs", 1)
    assert done.returncode == 3
    assert "Nothing was written" in done.stdout
    assert not corrections_path(toy.project).exists()


def test_bad_input_is_refused(toy):
    with pytest.raises(InputError, match="holds no telemetry"):
        run(toy)
    ship(toy, 3)
    play(toy, toy.true_rate)
    with toy.project.writing_tables(), pytest.raises(InputError, match="already writing"):
        run(toy, write=True)
    with pytest.raises(InputError, match="Did you mean `dash`"):
        run(toy, settings=toy.project.config.audit.excluding(None, ["dsh"]))
    with pytest.raises(InputError, match="Nothing was written"):
        run(toy, settings=toy.project.config.audit.excluding("1-3", []), write=True)


def test_corrections_from_a_bots_file_are_written_only_for_the_tables_verbs(toy):
    ship(toy, 3)
    verb, players, bot = toy.rows()[1]["verb"], toy.root / "players.csv", toy.root / "bot.csv"
    bot.write_text("level,attempts,clears\n1,400,200")

    def write_with(spelling):
        players.write_text(f"level,verb,attempts,clears\n1,{spelling},400,100")
        audit(toy.project, [players], bot=bot, write=True)

    with pytest.raises(InputError, match=f"Nothing was written.*Did you mean `{verb}`"):
        write_with(f"{verb}s")
    assert not corrections_path(toy.project).exists()
    write_with(verb.upper())
    assert read_corrections(toy.project).verbs[verb] < 0


def test_writing_from_verb_totals_does_not_say_that_no_level_moves(toy):
    ship(toy, 3)
    for name, clears in (("players.csv", 100), ("bot.csv", 200)):
        (toy.root / name).write_text(f"verb,attempts,clears\nhop,400,{clears}")
    result = audit(toy.project, [toy.root / "players.csv"], bot=toy.root / "bot.csv", write=True)
    assert "corrections.json. Run `calibrate tune`" in text_of(result)


def test_a_bots_file_is_matched_to_the_lever_in_the_table_with_or_without_write(toy):
    toy.write_rows({"level": 1, "intensity": 1, "salt": 0, "knobs": {"moves": 20}})
    players, bot = toy.root / "players.csv", toy.root / "bot.csv"
    players.write_text("level,attempts,clears\n1,40,10")
    bot.write_text("level,moves,attempts,clears\n1,20,100,30\n1,30,100,90")
    for write in (False, True):
        assert audit(toy.project, [players], bot=bot, write=write).levels[0].bot_rate == 0.3


def test_telemetry_that_has_lost_its_failures_gives_no_verdict_and_no_corrections(toy):
    ship(toy, 6)
    path = toy.root / "players.csv"
    path.write_text("level,event\n" + "".join(f"{n},level_complete\n" for n in range(1, 7)) * 6)
    assert run(toy, files=[path]).trust.startswith("Believe none of these figures yet: all 36")
    with pytest.raises(InputError, match="Nothing was written: all 36 attempts are clears"):
        run(toy, files=[path], write=True)
    assert not corrections_path(toy.project).exists()


def test_the_commands_pass_on_the_options_for_reading(toy):
    ship(toy, 2)
    (toy.root / "players.csv").write_text("map,won,date\n1,1,01/02/2025\n2,0,02/01/2025\n")
    options = "--column", "level=map", "--since", "2025-02-01", "--date-order", "day-first"
    done = toy.call("audit", "players.csv", "--players-only", "--json", *options)
    assert [one["level"] for one in json.loads(done.stdout)["levels"]] == [1]
