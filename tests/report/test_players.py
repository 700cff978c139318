"""The funnel and the forecast, in a real browser. The players are made up here."""

import math
import random

import pytest

from calibrate.api import report, tune
from calibrate.forecast.run import forecast
from calibrate.players.run import players
from calibrate.report.data import gather
from calibrate.verify.survey import saved_survey
from tests.report.reading import MARKUP, chosen
from tests.support.toy_project import ALONE, ToyProject

LEVELS, LEAK = 12, 7
LEAK_ROW = f"#players tr:has(a[href='#level-{LEAK}'])"


def attempts_of(player, dice):
    """One failure in ten makes a player quit. So do 6% of clears, and 25% of the leak's."""
    skill, level = dice.gauss(0, 1), 1
    while level <= LEVELS:
        cleared = dice.random() < 1 / (1 + math.exp(-skill))
        yield f"{level},p{player},{cleared},true"
        if dice.random() < ((0.25 if level == LEAK else 0.06) if cleared else 0.1):
            return
        level += cleared


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The levels are made harder after these players had them."""
    toy = ToyProject(tmp_path_factory.mktemp("players") / "toy")
    toy.game(levels=LEVELS)
    tune(toy.project, workers=ALONE)
    dice, drop = random.Random(0), toy.root / "drop.csv"
    rows = (row for player in range(1000) for row in attempts_of(player, dice))
    drop.write_text("\n".join(["level,player,cleared,simulated", *rows]))
    had = toy.root / "had.json"
    had.write_text(toy.table_path.read_text())
    found = players(toy.project, [drop])
    toy.bands("[[band]]\nlevel = 1\nlow = 0.1\nhigh = 0.3\n")
    tune(toy.project, workers=ALONE)
    predicted = forecast(toy.project, [drop], table=had, workers=ALONE)
    return report(toy.project).page.as_uri(), found, predicted


@pytest.fixture
def page(browser, written):
    browser.open(written[0], width=390, height=664)
    yield browser
    assert browser.complaints() == []


def test_the_funnel_marks_the_leak_and_links_to_it(page, written):
    last = written[1].levels[-1]
    assert page.texts("#players .lead")[0].startswith(f"{last.reach:.0%} of those who begin reach")
    assert {"a leak", "loses the most players"} <= set(page.texts("#funnel-figure text"))
    assert page.texts(f"{LEAK_ROW} td")[1].startswith("a leak")
    page.click(f"{LEAK_ROW} a")
    assert chosen(page) == f"Level {LEAK}"
    assert page.texts("#level-population dd")[1] == f"{written[1].levels[LEAK - 1].lost:.0%}"


def test_a_card_says_when_it_is_about_an_older_table(page):
    cards = "".join(page.texts(".alerts li:has(a[href='#players'])"))
    assert "The tuned levels have changed since." in cards
    assert "changed since" not in page.texts(".alerts li:has(a[href='#forecast'])")[0]


def test_raw_and_cohort_rates_are_set_side_by_side_and_fit_a_phone(page):
    assert {"as counted", "for everyone who began"} <= set(page.texts("#cohort-figure text"))
    assert page.on("#cohort-figure", "return it.scrollWidth - it.clientWidth") == 0
    assert page.run("document.documentElement.scrollWidth") <= 390


def test_the_forecast_is_against_the_table_that_players_had_with_its_caveat(page, written):
    change = written[2].change.finish.value
    assert page.texts("#forecast tbody td")[3].startswith(f"−{-100 * change:.1f} points")
    now, before = written[2].totals.finish.value, written[2].before.finish.value
    assert page.texts("#forecast .lead b") == [f"{now:.0%}", f"{before:.0%}"]
    assert "the table they had" in page.texts("#forecast-figure text")
    assert "not an experiment" in page.texts("#caveat")[0]
    assert any("quit sooner" in title for title in page.texts(".alerts h3"))
    assert page.texts("#players h2 .badge, #forecast h2 .badge") == ["simulated players"] * 2


def test_a_forecast_on_assumptions_says_so_and_goes_when_the_game_changes(browser, tuned):
    predicted = forecast(tuned.project, workers=ALONE)
    drop = tuned.root / "named.csv"
    names = MARKUP.replace('"', "'"), "$\\nope{$"
    rows = (f"{name},p{n},{n % 3 > 0}" for n in range(30) for name in names)
    drop.write_text("\n".join(["level,player,cleared", *rows]))
    players(tuned.project, [drop])
    browser.open(report(tuned.project).page.as_uri())
    assert browser.texts("#forecast .badge") == ["assumed players"]
    assumed = [text for text in browser.texts("#forecast p") if text.startswith("Assumed")]
    assert len(assumed) == len(predicted.assumptions) > 0
    assert (browser.run("document.images.length"), browser.complaints()) == (0, [])
    tuned.bands("[[band]]\nlevel = 1\nlow = 0.1\nhigh = 0.3\n")
    assert gather(tuned.project, saved_survey(tuned.project)).forecast is None
