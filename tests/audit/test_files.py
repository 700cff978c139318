"""Audits that run no game: players and the bot both come from files."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.audit import held_out_errors, virtual_tools
from calibrate.api import Audit, InputError, audit
from calibrate.audit.slices import driving_levels
from calibrate.cli.audit_summary import paragraphs
from calibrate.telemetry import ReadOptions
from tests.support.command_line import call_calibrate

SIX_VERBS = {
    "ascent": (8, 6, 26),
    "orbit": (125, 34, 40),
    "corridor": (4, 3, 49),
    "lattice": (7, 4, 50),
    "lane": (8, 2, 46),
    "radial": (23, 7, 71),
}
TOTALS = "level,attempts,clears"
STUDY = Path(os.environ.get("CALIBRATE_REAL_DATA", "no data")) / "virtual_tools"


def write(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return path


def audit_of(folder, players, bot, header=TOTALS, bot_header=None):
    files = [write(folder / "players.csv", header, players)]
    return audit(None, files, bot=write(folder / "bot.csv", bot_header or header, bot))


def text_of(result):
    return " ".join("\n".join(paragraphs(result, in_full=True)).split())


@pytest.mark.parametrize("with_levels", [False, True])
def test_one_total_a_verb_is_gated_and_shrunk(tmp_path, with_levels):
    rows = [[(index,) * with_levels, verb] for index, verb in enumerate(SIX_VERBS)]
    players = [(*level, verb, *SIX_VERBS[verb][:2]) for level, verb in rows]
    bot = [(*level, verb, 10_000, 100 * SIX_VERBS[verb][2]) for level, verb in rows]
    result = audit_of(tmp_path, players, bot, "level," * with_levels + "verb,attempts,clears")
    expected = dict.fromkeys(SIX_VERBS, 0) | {"ascent": 1.33, "orbit": -0.39, "radial": -1.26}
    assert {one.verb: one.correction for one in result.verbs} == pytest.approx(expected, abs=0.05)
    assert result.prediction.gain is None
    assert not result.walls


@pytest.mark.skipif(not STUDY.exists(), reason="CALIBRATE_REAL_DATA names no folder of real data")
def test_on_real_people_the_model_beats_the_bot_and_the_offset():
    reading = ReadOptions.of(column=["level=Trial", "outcome=SuccessPlace", "player=ID"])
    result = audit(
        None, [STUDY / "FullGameSuccessData.csv"], bot=STUDY / "bot.csv", reading=reading
    )
    assert (result.rows.used, sum(one.clears for one in result.levels)) == (6547, 1270)
    assert (len(result.levels), result.correlation.clear_rate.levels) == (21, 20)
    assert result.correlation.clear_rate.r == pytest.approx(0.629, abs=0.001)
    error = result.prediction.held_out_mae
    assert (error.constant, error.bot) == pytest.approx((0.160, 0.146), abs=0.002)
    assert error.model < min(error.bot, error.verb_offset)


@pytest.mark.skipif(not STUDY.exists(), reason="CALIBRATE_REAL_DATA names no folder of real data")
def test_on_real_people_the_model_does_as_well_as_a_plain_fit_over_seven_bots():
    model, plain = np.mean([*map(held_out_errors, virtual_tools().values())], axis=0)
    assert model <= plain <= 0.121


def test_the_command_needs_no_project_and_prints_the_documented_json(tmp_path):
    write(tmp_path / "players.csv", TOTALS, [(n, 100, 8 * n) for n in range(1, 10)])
    write(tmp_path / "bot.csv", TOTALS, [(n, 400, 32 * n) for n in range(1, 9)])
    done = call_calibrate(tmp_path, "audit", "players.csv", "--bot", "bot.csv", "--json")
    found = json.loads(done.stdout, parse_constant=pytest.fail)
    assert (found["rows"]["read"], found["rows"]["used"], found["rows"]["skipped"]) == (9, 9, {})
    assert found["levels"][0].items() >= {"level": 1, "attempts": 100, "bot_rate": 0.08}.items()
    assert found["levels"][8]["bot_rate"] is None
    assert found["correlation"]["clear_rate"]["r"] == 1
    assert found["correlation"]["seconds"]["r"] is None
    assert found["verbs"][0]["correction"] == 0
    assert found["walls"] == found["blind_spots"] == []
    assert found["trust"].startswith("Trust the bot for which levels are harder")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bot.csv", "players.csv"]


def test_with_no_bot_the_players_are_summarised(tmp_path):
    result = audit(None, [write(tmp_path / "players.csv", TOTALS, [(1, 10, 4), (2, 20, 5)])])
    assert [(one.rate, one.bot_rate) for one in result.levels] == [(0.4, None), (0.25, None)]
    assert "says nothing about any bot" in text_of(result)


def test_a_level_that_the_bot_lacks_is_named_with_its_nearest_match(tmp_path):
    result = audit_of(
        tmp_path, [("cave", 9, 4), ("brige", 9, 4)], [("cave", 9, 4), ("bridge", 9, 4)]
    )
    assert "level brige. Did you mean `bridge`?" in result.warnings[0]


def test_a_bots_file_is_joined_on_the_deal_where_both_name_it(tmp_path):
    header = "level,salt,attempts,clears"
    result = audit_of(tmp_path, [(1, 7, 9, 4)], [(1, 0, 100, 90), (1, 7, 100, 30)], header)
    assert result.levels[0].bot_rate == 0.3


def test_levels_are_summed_to_meet_a_bot_that_has_only_verb_totals(tmp_path):
    players = [(1, "hop", 50, 10), (2, "hop", 50, 10)]
    header = "verb,attempts,clears"
    (verb,) = audit_of(tmp_path, players, [("hop", 900, 450)], f"level,{header}", header).verbs
    assert (verb.attempts, verb.bot_rate) == (100, 0.5)
    assert verb.correction < -1


def test_a_gap_that_comes_from_a_few_levels_names_them(tmp_path):
    players = [(n, 300 if n in (3, 11) else 40, 20) for n in range(1, 21)]
    result = audit_of(tmp_path, players, [(n, 400, 200) for n in range(1, 21)])
    assert result.slices[0].driven_by == [wall.level for wall in result.walls] == [3, 11]
    assert "the gap comes from levels 3,11" in text_of(result)
    everywhere = audit_of(
        tmp_path, [(n, 80, 20) for n in range(20)], [(n, 400, 200) for n in range(20)]
    )
    assert not any(one.driven_by for one in everywhere.slices)


def test_a_level_that_nobody_could_play_is_kept_out_of_every_fit(tmp_path):
    header = "level,outcome,progress"
    fine = [(n, *end) for n in range(1, 7) for end in [("cleared", 1)] * n + [("died", 0.5)] * 4]
    bot = [(n, 100, 10 * n) for n in range(1, 8)]
    without = audit_of(tmp_path, fine, bot, header, TOTALS)
    result = audit_of(tmp_path, [*fine, *[(7, "died", 0)] * 30], bot, header, TOTALS)
    assert [deal.level for deal in result.unplayable] == [7]
    for part in ("correlation", "verbs", "prediction", "walls", "slices"):
        assert getattr(result, part) == getattr(without, part)
    assert "likely a bug in the game" in text_of(result)


def test_the_order_of_the_rows_changes_nothing(tmp_path):
    players = [(level, 40, 3 * index) for index, level in enumerate([10, "boss", 2, 1, "attic"])]
    bot = [(level, 100, 20 + clears) for level, _, clears in players]
    result = audit_of(tmp_path, players, bot)
    assert [one.level for one in result.levels] == [1, 2, 10, "attic", "boss"]
    assert audit_of(tmp_path, players[::-1], bot[::-1]) == result


def test_names_reach_the_terminal_as_plain_text(tmp_path):
    rows = [("a\x1b[2Jb", "v\x1b[31m", 9, 4), ("c\x07", "v\x1b[31m", 9, 4)]
    text = text_of(audit_of(tmp_path, rows, rows[:1], "level,verb,attempts,clears"))
    assert text.isprintable()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"write": True}, "--write needs a project"),
        ({"levels": "7"}, "no attempt is left"),
        ({"levels": "x"}, "--levels"),
        ({"bot": "b.csv", "players_only": True}, "cannot go with"),
    ],
)
def test_bad_usage_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        audit(None, [write(tmp_path / "players.csv", TOTALS, [(1, 10, 4)])], **options)


counts = st.tuples(st.sampled_from([1, 2, 30, 10**6]), st.sampled_from([0, 0.03, 0.5, 1]))
rows = st.tuples(st.sampled_from([*range(6), "boss"]), st.sampled_from("ab"), counts)


@pytest.mark.filterwarnings("error")
@settings(max_examples=12)
@given(st.lists(st.tuples(rows, counts), min_size=1, max_size=12))
def test_any_drop_gives_finite_figures(tmp_path_factory, drop):
    players = [(level, verb, n, round(n * rate)) for (level, verb, (n, rate)), _ in drop]
    bot = [(level, verb, n, round(n * rate)) for (level, verb, _), (n, rate) in drop]
    folder, header = tmp_path_factory.mktemp("drop"), "level,verb,attempts,clears"
    result = audit_of(folder, players, bot, header)
    assert Audit.model_validate_json(result.model_dump_json()) == result
    assert all(abs(verb.correction) < 40 for verb in result.verbs)
    assert "nan" not in text_of(result).split()


@pytest.mark.parametrize(
    ("played", "listed"), [("cave", "CAVE"), ("World1:Level3", 3), ("w1:l3", "W1:L3")]
)
def test_players_names_are_matched_to_the_bots_as_to_a_games(tmp_path, played, listed):
    header = "level,verb,attempts,clears"
    result = audit_of(tmp_path, [(played, "Hop", 9, 4)], [(listed, "hop", 100, 30)], header)
    assert [(one.level, one.verb, one.bot_rate) for one in result.levels] == [(listed, "hop", 0.3)]


@pytest.mark.parametrize(
    ("players", "bot", "warning"),
    [
        ({"level": [1], "salt": [1]}, {"level": [1], "salt": [0]}, "On level 1, players played a"),
        ({"level": [1]}, {"level": [1, 1], "salt": [0, 1]}, "several versions of level 1"),
        ({"level": [1]}, {"level": [1, 1], "lever": [20, 30]}, "several versions of level 1"),
        ({"level": [1]}, {"level": [1, 1], "width": [360, 412]}, "several versions of level 1"),
        ({"level": [0]}, {"level": [1]}, "off by one"),
        ({"level": [1], "verb": ["hopp"]}, {"level": [1], "verb": ["hop"]}, "mean `hop`?"),
        ({"level": [1]}, {"verb": ["hop"]}, "name no level type"),
    ],
)
def test_a_mismatch_with_the_bots_file_is_explained(tmp_path, players, bot, warning):
    rows = [[(*row, 9, 4) for row in zip(*one.values(), strict=True)] for one in (players, bot)]
    headers = [",".join([*one, "attempts,clears"]) for one in (players, bot)]
    (only,) = audit_of(tmp_path, *rows, *headers).warnings
    assert warning in only


def test_a_file_of_unknown_words_is_refused_with_the_words_and_the_fix(tmp_path):
    path = write(tmp_path / "players.csv", "level,outcome", [(1, "victoire"), (1, "perdu")])
    with pytest.raises(InputError, match=r"--outcome 'perdu=MEANING'.*`victoire`"):
        audit(None, [path])


def test_more_telemetry_is_not_asked_for_when_the_noise_is_the_bots(tmp_path):
    def result(attempts, trials, step):
        players = [(n, attempts, attempts // 2 + n % 3) for n in range(12)]
        return audit_of(tmp_path, players, [(n, trials, trials // 2 + step * n) for n in range(12)])

    noisy_bot = result(20_000, 400, step=1)
    assert noisy_bot.correlation.clear_rate.more_attempts_to_settle is None
    assert "Give the bot more trials" in text_of(noisy_bot)
    assert result(6, 4000, step=150).correlation.clear_rate.more_attempts_to_settle > 0


def test_the_summary_claims_nothing_that_was_not_measured(tmp_path):
    bot = [(n, 400, 40 * n) for n in range(1, 9)]
    all_clears = text_of(audit_of(tmp_path, [(n, 5, 5) for n in range(1, 9)], bot))
    assert "assumed, not measured" in all_clears
    assert "no tags to check" in all_clears
    assert "assumed" not in text_of(audit_of(tmp_path, bot, bot))


@pytest.mark.parametrize(("players", "is_noted"), [(3, True), (10, False)])
def test_a_handful_of_players_is_pointed_out(tmp_path, players, is_noted):
    rows = [(f"p{player}", 1, 10, 4) for player in range(players)]
    write(tmp_path / "players.csv", f"player,{TOTALS}", rows)
    warnings = audit(None, [tmp_path / "players.csv"]).warnings
    assert any(f"Only {players} players" in one for one in warnings) == is_noted


def test_a_correction_that_rests_on_one_level_says_so(tmp_path):
    players, bot = [(1, 300, 30), (2, 300, 33)], [(1, 400, 200), (2, 400, 200)]
    assert "`main` rests on one level" in text_of(audit_of(tmp_path, players[:1], bot))
    assert "rests on one level" not in text_of(audit_of(tmp_path, players, bot))


@pytest.mark.parametrize("one_row_an_attempt", [False, True])
def test_a_bots_sweep_of_a_lever_is_matched_or_pointed_out(tmp_path, one_row_an_attempt):
    header, bot = "level,moves,attempts,clears", [(1, 20, 10, 3), (1, 30, 10, 9)]
    players = write(tmp_path / "players.csv", header, [(1, 20, 9, 4)])
    if one_row_an_attempt:
        header = "level,moves,won,cause"
        bot = [(1, m, n < won, "" if n < won else n % 2) for _, m, _, won in bot for n in range(10)]
    path = write(tmp_path / "bot.csv", header, bot)
    (warning,) = audit(None, [players], bot=path).warnings
    assert "differ in `moves`, and" in warning
    named = audit(None, [players], bot=path, reading=ReadOptions.of(column=["lever=moves"]))
    assert (named.levels[0].bot_rate, named.warnings) == (0.3, [])


def test_each_level_is_joined_on_the_parts_of_the_deal_that_both_files_give_it(tmp_path):
    bot = [(1, 0, 100, 90), (1, 7, 100, 30), (2, 5, 100, 60)]
    result = audit_of(tmp_path, [(1, 7, 9, 4), (2, "", 9, 4)], bot, "level,salt,attempts,clears")
    assert [one.bot_rate for one in result.levels] == [0.3, 0.6]


def test_a_bots_file_among_the_players_files_is_not_counted_as_theirs(tmp_path):
    write(tmp_path / "players.csv", TOTALS, [(1, 10, 9)])
    bot = write(tmp_path / "bot.csv", TOTALS, [(1, 400, 8)])
    assert audit(None, [tmp_path], bot=bot).levels[0].rate == 0.9
    assert "both the players' file and the bot's" in audit(None, [bot], bot=bot).warnings[0]


def test_verb_totals_with_no_bot_are_listed(tmp_path):
    path = write(tmp_path / "players.csv", "verb,attempts,clears", [("hop", 10, 4)])
    assert "hop 10 40%" in text_of(audit(None, [path]))


def test_a_gap_that_is_spread_evenly_is_seldom_blamed_on_a_few_levels():
    def share_blamed(rates):
        dice, blamed = np.random.default_rng(0), 0
        for _ in range(200):
            # Three players retry until they clear, on levels that the bot rates at 65%.
            attempts = dice.geometric(rates, (3, len(rates))).sum(axis=0).astype(float)
            surplus, variance = 3 - 0.65 * attempts, 0.65 * 0.35 * attempts
            blamed += bool(driving_levels(attempts, surplus, variance))
        return blamed / 200

    assert share_blamed([0.59] * 48) <= 0.05
    assert share_blamed([0.05] * 2 + [0.65] * 46) >= 0.9


@pytest.mark.parametrize("chosen", [{"levels": "1"}, {"reading": ReadOptions(level_names=("a*",))}])
def test_corrections_are_not_written_from_some_levels_alone(toy, chosen):
    with pytest.raises(InputError, match="cannot go with --levels"):
        audit(toy.project, write=True, **chosen)
