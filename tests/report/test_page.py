"""The page in a real browser."""

import json
import shlex
import sys

import pytest

from calibrate.api import report, survey
from calibrate.plan import resolve
from calibrate.tune.result import SearchTrace, SearchTraces
from calibrate.verify.endings import BINS, Cause
from tests.report.reading import LEVELS, MARKUP, MATHS, chosen, heading
from tests.support.toy_project import ALONE


def test_it_opens_on_the_worst_level_and_asks_for_nothing_else(page, written):
    assert page.texts(".alerts h3")[0] == "1 level too hard"
    assert (page.texts(LEVELS)[0], chosen(page)) == ("5", "Level 5")
    assert len(page.texts("figure")) == 5
    assert [url for url in page.requests() if ":/" in url] == [written.page.as_uri()]
    assert page.texts("#audit h2 .badge") == ["simulated players"]


def test_names_stay_text(page):
    assert page.run("[window.ran ?? 0, document.images.length, document.scripts.length]") == [
        0,
        0,
        2,
    ]
    assert page.texts("header b") == [MARKUP]
    assert page.texts("#verb option") == ["all", MARKUP, MATHS]
    assert MARKUP[:36] in page.texts("#endings text")
    assert {MATHS[:-1], f"{MARKUP[:27]}…"} <= set(page.texts("#verbs-figure text"))


def test_sorting(page):
    page.click(heading(page, "Level"))
    assert page.texts(LEVELS) == [str(level) for level in range(1, 13)]
    page.click(heading(page, "Clear rate"))
    page.press("Enter")
    rates = [int(rate[:-1]) for rate in page.texts("#level-table td:nth-child(4)")]
    assert rates == sorted(rates, reverse=True)
    assert page.texts("th[aria-sort=descending]") == ["Clear rate"]


def test_filtering(page):
    def select(menu, value):
        page.on(menu, f"it.value = '{value}'; it.dispatchEvent(new Event('input'))")

    page.click(heading(page, "Level"))
    page.type("#find", "1, 4-6")
    assert (page.texts(LEVELS), page.texts("#shown")) == (["1", "4", "5", "6"], ["4 of 12"])
    select("#verb", 1)
    assert page.texts(LEVELS) == ["4", "6"]
    page.type("#find", "ODD")
    assert page.texts(LEVELS) == []
    select("#verb", "")
    select("#status", "too_easy too_hard")
    assert page.texts(LEVELS) == ["5"]


def test_choosing_a_level_draws_its_scan_and_its_losses(page, project):
    page.click("tr[data-level='2'] td:nth-child(4)")
    assert chosen(page) == "Level 2"
    assert f"ships at {project.rows()[2]['intensity']:g}" in page.texts("#scan text")
    assert all(page.texts(marks) for marks in ("#scan .plateau", "#scan .own", "#endings .losses"))
    page.click("tr[data-level='3'] a")
    assert "moves" in page.texts("#scan text")
    assert not page.texts("#scan .plateau"), "a stepped lever needs none"


def test_the_printed_command_replays_a_loss_even_with_another_table(page, project, toy):
    page.click("tr[data-level='3'] a")
    [command] = page.texts("#endings code")
    toy.game(**project.script)
    assert "Outcome: died" in toy.call(*shlex.split(command)[1:]).stdout
    assert toy.plays()[0]["knobs"] == project.rows()[3]["knobs"]


@pytest.mark.parametrize(("clears", "trials"), [(802, 1500), (5, 40)])
def test_a_rate_is_written_the_same_everywhere(browser, toy, clears, trials):
    toy.game(levels=1)
    surveyed = survey(toy.project, workers=ALONE)
    one = surveyed.levels[1]
    one.verdict = one.verdict.model_copy(update={"rate": clears / trials, "trials": trials})
    browser.open(report(toy.project, surveyed).page.as_uri())
    row = dict(zip(*(browser.texts(f"#level-table {tag}") for tag in ("th", "td")), strict=True))
    assert row["Clear rate"] == row["Median"] == browser.texts("#skills b")[1]


def test_a_level_is_chosen_from_the_curve_or_the_address(page, written):
    page.open(f"{written.page.as_uri()}#level-7")
    assert chosen(page) == "Level 7"
    page.click("#curve-figure use[style*='fill: #8e3b8e']")
    assert chosen(page) == "Level 5"


def test_the_keyboard_reaches_every_level(page):
    page.click(heading(page, "Level"))
    page.on(heading(page, "Layout seed"), "it.focus()")
    page.press("Tab", "ArrowDown", "ArrowDown", "ArrowUp")
    assert (chosen(page), page.texts("tr[aria-current] a:focus")) == ("Level 6", ["6"])
    page.press("Enter")
    assert page.run("[document.activeElement.id, location.hash]") == ["level", "#level-6"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_figures_follow_the_theme_and_a_phone_needs_no_sideways_scroll(page, written, scheme):
    page.open(written.page.as_uri(), width=360, scheme=scheme)
    paper = page.on("#curve", "return getComputedStyle(it).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")
    assert page.on("#curve-area path", "return getComputedStyle(it).fill") == paper
    ink = page.on("body", "return getComputedStyle(it).color")
    assert page.on("figure text", "return getComputedStyle(it).fill") == ink
    assert page.run("document.documentElement.scrollWidth") <= 360


def test_the_smallest_game_with_one_level(browser, toy):
    (toy.root / "least.py").write_text(
        "import json, sys\n"
        "for request in map(json.loads, sys.stdin):\n"
        "    outcomes = [['died', 'cleared'][seed % 2] for seed in request.get('seeds', ())]\n"
        "    reply = {'protocol': 1, 'levels': [{'level': 0}], 'outcomes': outcomes}\n"
        "    print(json.dumps(reply | {'id': request['id']}), flush=True)\n"
    )
    command = json.dumps([sys.executable, "least.py"])
    (toy.root / "calibrate.toml").write_text(f"[game]\ncommand = {command}\n")
    browser.open(report(toy.project, survey(toy.project, workers=ALONE)).page.as_uri())
    assert browser.complaints() == []
    assert (chosen(browser), browser.texts("#endings text")[0]) == ("Level 0", "died")
    assert not {"Seconds", "Expert", "Points off band"} & set(browser.texts("#level-table th"))
    assert "Not yet compared with real players." in browser.texts(".evidence li")
    assert "at least two of the profiles" in browser.texts("#skills .missing")[0]


def test_a_long_game_stays_small_and_is_listed_in_parts(browser, toy):
    """Each level carries a long scan and the most causes that are kept."""
    toy.game(levels=520)
    surveyed = survey(toy.project, levels="1", workers=ALONE)
    one = surveyed.levels[1]
    one.endings.causes = [Cause(name=f"cause {n}", losses=160, when=[10] * BINS) for n in range(7)]
    for level in surveyed.game.levels:
        own = {"level": level.level, "fingerprint": level.fingerprint}
        surveyed.levels[level.level] = one.model_copy(
            update={"verdict": one.verdict.model_copy(update=own)}
        )
    scan = [(1 + step / 100, 0, 100, 240) for step in range(60)]
    plans = resolve(toy.project, surveyed.game).levels
    scans = {one.number: SearchTrace(tuned_for=one.tuned_for, readings=scan) for one in plans}
    toy.project.save_result("scans", SearchTraces(levels=scans))
    page = report(toy.project, surveyed).page
    assert page.stat().st_size < 5_000_000
    browser.open(f"{page.as_uri()}#level-520")
    assert (len(browser.texts("#scan .own")), len(browser.texts(LEVELS))) == (60, 500)
    browser.click("#more")
    assert (len(browser.texts(LEVELS)), browser.complaints()) == (520, [])


def test_figures_from_a_few_levels_are_not_passed_off_as_the_whole_games(browser, toy):
    browser.open(report(toy.project, survey(toy.project, levels="1", workers=ALONE)).page.as_uri())
    assert browser.texts("#count")[0].endswith("of 6 levels known to be in band")
    assert browser.texts("#skills .tally span")[-1] == "on only 1 of 6 levels"
