"""The first screen, the audit and a sweep, in a real browser."""

import random
import re

import pytest

from calibrate.api import audit, report, survey, sweep, tune, verify
from tests.report.reading import LEVELS, MARKUP, chosen
from tests.support.toy_project import ALONE, ToyProject


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (390, 664)])
def test_the_first_screen_has_the_verdict_its_reason_and_one_step(page, written, width, height):
    page.open(written.page.as_uri(), width=width, height=height)
    assert page.texts("h1, #reason") == ["Not safe to ship", "1 level too hard. Open 5"]
    assert page.texts("#first-step")[0].startswith("Do first: Tuning cannot fix level 5.")
    assert all(map(page.is_in_view, ("h1", "#reason", "#first-step", "#count")))


def test_cards_come_worst_first_and_give_a_rate_with_its_interval(page):
    severities = page.run("[...document.querySelectorAll('.alerts li')].map(one => one.className)")
    assert severities[0] == "blocker"
    assert set(severities[1:]) == {"advice"}
    assert re.search(r"\d% of \d+ trials \(95% interval \d–\d%\)", page.texts(".alerts li")[0])


def test_simulated_players_are_never_a_reason_to_write_corrections(page):
    assert any("The bot misjudges" in title for title in page.texts(".alerts h3"))
    assert "--write" not in page.texts("main")[0]


@pytest.fixture(scope="module")
def playtested(tmp_path_factory):
    """People played 24 of 26 levels. They take twice as long, and find the tag `odd` hard."""
    toy = ToyProject(tmp_path_factory.mktemp("playtested") / "toy")
    toy.game(levels=26, verbs=["hop", "dash", MARKUP])
    tune(toy.project, workers=ALONE)
    dice = random.Random(0)
    attempts = (
        f"{level},p{player},{dice.random() < (0.15 if level % 2 else 0.5)},{dice.gauss(24, 1):.1f}"
        for level in range(1, 25)
        for player in range(150)
    )
    drop = toy.root / "drop.csv"
    drop.write_text("\n".join(["level,player,cleared,seconds", *attempts]))
    audit(toy.project, [drop], workers=ALONE)
    verify(toy.project, levels="7,9", trials=20, workers=ALONE)
    sweep(toy.project, 3, points=3, trials=20, workers=ALONE)
    sweep(toy.project, 3, points=2, by="gap", by_points=2, trials=20, workers=ALONE)
    sweep(toy.project, 3, points=4, trials=30, workers=ALONE)
    return toy, report(toy.project, survey(toy.project, minutes=0, workers=ALONE)).page.as_uri()


@pytest.fixture
def audited(browser, playtested):
    browser.open(playtested[1], width=390, height=664)
    yield browser
    assert browser.complaints() == []


def test_undecided_levels_are_named_on_the_first_screen_and_found_by_that_word(audited):
    assert audited.texts("#attention .tally .chip") == ["7", "9"]
    assert audited.is_in_view("#attention .tally .chips")
    audited.type("#find", "undecided")
    assert sorted(audited.texts(LEVELS)) == ["7", "9"]


def test_an_undecided_levels_panel_says_how_to_settle_them_all(audited):
    audited.click("#attention .tally .chip")
    assert audited.texts("#settle code") == ["calibrate verify --levels 7,9 --trials 4000"]
    audited.click("tr[data-level='1'] a")
    assert audited.texts("#settle") == []


def test_on_a_phone_no_heading_takes_a_line_for_each_word(audited):
    heights = "[...document.querySelectorAll('section:not(#levels) th')].map(th => th.offsetHeight)"
    assert max(audited.run(heights)) < 80


def test_the_audit_says_which_levels_were_played(audited):
    assert audited.texts("#played") == ["Players tried 24 of 26 levels: 1-24. Nobody tried 25-26."]
    audited.click("#played a:last-child")
    assert sorted(audited.texts(LEVELS)) == ["25", "26"]


def test_a_blind_spot_links_to_its_levels(audited):
    table = "[aria-label='Mechanics that the bot misjudges']"
    audited.click(f"{table} a[data-find]")
    assert sorted(map(int, audited.texts(LEVELS))) == [*range(1, 25, 2)]
    audited.click(f"{table} a.chip")
    assert chosen(audited) == f"Level {audited.texts(f'{table} a.chip')[0]}"
    assert audited.is_in_view("#level .numbers dd")


def test_the_audit_compares_metrics_and_explains_its_words(audited):
    row = audited.texts("[aria-label^='Players'][aria-label*='medians'] tbody tr:first-child td")
    assert row[1] == "seconds in clears"
    assert float(row[6].removeprefix("×")) == pytest.approx(2, abs=0.05)
    [text] = audited.texts("#audit")
    assert not re.search(r"log-odds|\bz\b|standard errors", text, re.IGNORECASE)
    assert "is called the gain" in text
    assert "calibrate audit --write" in text


def test_the_latest_sweeps_are_in_their_levels_panel(audited):
    audited.click("tr[data-level='3'] a")
    titles = audited.texts("#level .sweep h4")
    assert titles == ["Your sweep of intensity", "Your sweep of intensity and gap"]
    assert any("30 trials per point" in text for text in audited.texts("#sweep-1 text"))
    assert "calibrate sweep" not in audited.texts("#level")[0]
    assert audited.run("!window.ran && document.documentElement.scrollWidth <= 390")
    audited.click("tr[data-level='4'] a")
    assert audited.texts("#level .sweep") == []
    assert "calibrate sweep 4" in audited.texts("#level code")
