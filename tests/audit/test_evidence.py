"""What an audit may conclude from thin, extreme or ambiguous data, and when it writes nothing."""

import math

import numpy as np
import pytest
from scipy.special import expit, logit

from calibrate.api import InputError, ReadOptions, audit
from calibrate.audit.history import HISTORY_FILE
from calibrate.project.corrections import corrections_path, read_corrections
from tests.audit.test_files import TOTALS, audit_of, text_of, write
from tests.audit.test_loop import play, run, ship

WITH_VERB = "level,verb,attempts,clears"


@pytest.mark.parametrize(
    ("attempts", "trials", "rate"), [(400, 400, 1), (100_000, 40, 0), (5, 2000, 1)]
)
def test_a_verb_at_the_same_extreme_on_both_sides_changes_nothing(tmp_path, attempts, trials, rate):
    rest = [(n, "match", 400, 12 * n - 900) for n in range(80, 105, 2)]
    players, bot = ([(n, "intro", k, k * rate) for n in range(25)] for k in (attempts, trials))
    result = audit_of(tmp_path, players + rest, bot + rest, WITH_VERB)
    assert [one.correction for one in result.verbs] == [0, 0]
    assert result.prediction.gain == 1
    assert result.trust.endswith("players' average clear rate.")
    assert result.withheld is None


def test_a_bot_that_is_too_fast_is_trusted_only_for_the_order(tmp_path):
    players, bot = ([(n, 400, 30 * n, pace * n) for n in range(1, 11)] for pace in (60, 2))
    result = audit_of(tmp_path, players, bot, f"{TOTALS},seconds")
    trusted, distrusted = result.trust.split(";")
    assert "which levels take longer" in trusted
    assert "how long a level takes (players take 30 times as long)" in distrusted
    assert result.correlation.seconds.ratio == 30


def test_one_lost_attempt_is_too_little_evidence(tmp_path):
    result = audit_of(tmp_path, [(1, 1, 0)], [(1, 400, 400)])
    assert result.trust.startswith("There is too little evidence")
    assert result.verbs[0].correction == 0
    assert "too few attempts" in text_of(result)


def test_a_gain_that_is_mostly_its_prior_says_so(tmp_path):
    players = [(n, 300, round(150 + 100 * math.sin(n**2))) for n in range(8)]
    result = audit_of(tmp_path, players, [(n, 400, 150 + 15 * n) for n in range(8)])
    assert result.prediction.gain_prior_share > 0.5
    assert any("mostly assumed" in one for one in result.warnings)


def test_ten_levels_on_a_line_far_from_the_bots_are_predicted(tmp_path):
    bot = np.linspace(-2.5, 2.5, 10)
    rates = expit(-0.6 + 0.3 * bot + 0.2 * np.sin(np.arange(10) ** 2))
    rows = ([(n, 400, round(400 * p)) for n, p in enumerate(one)] for one in (rates, expit(bot)))
    prediction = audit_of(tmp_path, *rows).prediction
    assert prediction.gain == pytest.approx(0.3, abs=0.05)
    assert prediction.held_out_mae.model < 0.04


def test_every_note_is_in_the_warnings_and_is_printed_once(tmp_path):
    rows = [("p", 1, "won"), ("p", 1, "lost"), ("p", 1, "zonk")]
    files = (
        write(tmp_path / "a.csv", "player,level,outcome", rows),
        write(tmp_path / "b.csv", TOTALS, []),
    )
    result = audit(None, files)
    assert len(result.warnings) == 3
    assert [text_of(result).count(one) for one in result.warnings] == [1, 1, 1]


def test_too_little_evidence_leaves_the_corrections_as_they_were(toy):
    ship(toy, 6)
    path = write(toy.root / "few.csv", TOTALS, [(n, 3, n % 3) for n in range(1, 7)])
    result = run(toy, files=[path], write=True)
    assert (result.written, corrections_path(toy.project).exists()) == (None, False)
    assert "Nothing was written. There is too little evidence" in text_of(result)
    play(toy, lambda row: toy.true_rate(row) / 3)
    run(toy, write=True)
    written = corrections_path(toy.project).read_text()
    run(toy, files=[path], write=True)
    assert corrections_path(toy.project).read_text() == written


def test_simulated_players_are_not_recommended_for_corrections(toy):
    ship(toy, 6)
    play(toy, lambda row: toy.true_rate(row) / 3)
    text = text_of(run(toy))
    assert "--write" not in text
    assert "Audit real players" in text


@pytest.mark.parametrize(("quits", "matters"), [(30, True), (2, False)])
def test_nothing_is_written_while_the_verdict_turns_on_abandoned_attempts(toy, quits, matters):
    ship(toy, 6)
    outcomes = ["cleared"] * 45 + ["died"] * (55 - quits) + ["abandoned"] * quits
    rows = [(n, one) for n in range(1, 7) for one in outcomes * 3]
    players = write(toy.root / "players.csv", "level,outcome", rows)
    bot = write(toy.root / "bot.csv", TOTALS, [(n, 4000, 1800) for n in range(1, 7)])

    def written(**choice):
        reading = ReadOptions.of(toy.project, **choice)
        return audit(toy.project, [players], bot=bot, reading=reading, write=True)

    assert ("turns on" in audit(toy.project, [players], bot=bot).trust) == matters
    if matters:
        with pytest.raises(InputError, match=r"Nothing was written.*64%.*45%.*--abandoned fail"):
            written()
        assert not corrections_path(toy.project).exists()
    assert not any(one.correction for one in written(abandoned="fail").verbs)
    toy.configure('[telemetry]\nabandoned = "skip"')
    assert all(one.correction for one in written().verbs) == matters


def test_an_export_that_replaces_the_last_adds_to_it_until_the_game_changes(toy):
    ship(toy, 12)

    def offset_after_a_drop(offset, **options):
        play(toy, lambda row: expit(offset + logit(toy.true_rate(row))))
        result = run(toy, write=True, **options)
        recalls = any("earlier telemetry" in one for one in result.warnings if "totals" in one)
        return np.mean([*read_corrections(toy.project).verbs.values()]), recalls

    assert offset_after_a_drop(-1) == (pytest.approx(-1, abs=0.15), False)
    toy.start_tuned()
    both = offset_after_a_drop(-0.4)
    assert both == (pytest.approx(-0.65, abs=0.15), True)
    assert offset_after_a_drop(-0.4) == both
    saved = {
        one: one.read_text() for one in (corrections_path(toy.project), toy.root / HISTORY_FILE)
    }
    alone = pytest.approx(-0.35, abs=0.12), False
    assert offset_after_a_drop(-0.4, files=[toy.root / "telemetry"]) == alone
    for path, text in saved.items():
        path.write_text(text)
    toy.game(shift=dict.fromkeys(["hop", "dash", "roll"], 0.01))
    assert offset_after_a_drop(-0.4) == alone
