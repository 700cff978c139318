"""The report of a project with several levers, targets and stars."""

import shlex

import pytest

from calibrate.api import report, survey
from calibrate.plan import resolve
from calibrate.project.table import Row
from calibrate.tune.result import SearchTrace, SearchTraces
from tests.support import board_game
from tests.support.board_game import LEVERS, target
from tests.support.toy_project import ALONE, BANDS, ToyProject

MARKUP = "</script><img src=x> $\\a{$"
LENGTH = target("seconds", "clears", 26, 34)
STARS = {"metric": "score", "better": "more", "shares": [0.6, 0.25], "par": 0.5}
TOO_LONG = "1 level off target: seconds (estimated) in clears too high"


def ship(toy, **facts):
    """Both levels clear half the time. A clear takes 30 seconds on the first, 48 on the second."""
    names = [lever["name"] for lever in toy.script["board_levers"]]
    toy.write_rows(
        *(
            {
                "level": level,
                "intensity": 1,
                "salt": 0,
                "knobs": dict(zip(names, values, strict=True)),
            }
            | facts
            for level, values in ((1, (20, 10)), (2, (32, 16)))
        )
    )


def new_board(root, levers=LEVERS):
    toy = ToyProject(root)
    board_game.install(toy, levers, levels=2, describe={"seconds_are_estimates": True})
    toy.bands(BANDS + LENGTH)
    ship(toy)
    return toy


def write_report(toy, **options):
    return report(toy.project, survey(toy.project, workers=ALONE), **options)


def row_of(page, level):
    cells = page.texts(f"tr[data-level='{level}'] td")
    return dict(zip(page.texts("#level-table th"), cells, strict=True))


def percentages(texts):
    return [int(text.removesuffix("%")) for text in texts]


@pytest.fixture
def board(tmp_path):
    return new_board(tmp_path / "board")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    levers = [LEVERS[0], LEVERS[1] | {"name": MARKUP}]
    toy = new_board(tmp_path_factory.mktemp("targets") / "board", levers)
    ship(toy, stars=[7000, 8000], stars_for=STARS)
    scan = SearchTrace(
        tuned_for=resolve(toy.project, survey(toy.project, minutes=0).game).level(2).tuned_for,
        readings=[(32, 0, 50, 100)],
    )
    toy.project.save_result("scans", SearchTraces(levels={2: scan}))
    return write_report(toy)


@pytest.fixture
def page(browser, written):
    browser.open(written.page.as_uri())
    yield browser
    assert browser.complaints() == []


def test_a_level_that_misses_a_target_is_counted_marked_and_named(page, written):
    assert TOO_LONG in written.attention
    assert page.texts("#attention .status") == ["1 off another target"]
    assert row_of(page, 2)["Verdict"] == page.texts("#level .status")[0] == "off another target"
    assert float(*page.texts("#level-table .too_high")) == pytest.approx(48, abs=3)
    assert "too high" in page.texts("#targets-figure text")


def test_every_lever_is_shown_by_name_and_no_scan_of_one(page, written):
    assert (row_of(page, 2)["moves"], row_of(page, 2)[MARKUP]) == ("32", "16")
    assert page.texts("#level-settings dt") == ["moves", MARKUP, "layout seed"]
    assert {"moves", MARKUP} <= set(page.texts("#settings-figure text"))
    assert shlex.split(page.texts("#level > .quiet code")[0])[-1] == MARKUP
    assert (page.run("document.images.length"), page.texts("#scan")) == (0, [])
    assert '"scan":' not in written.page.read_text()


def test_near_losses_and_five_more_moves_follow_the_truth(page):
    # Half the losses need under 1.25 times the limit. Five more moves win 50% and 31% of them.
    assert percentages(page.texts("#losses b")) == pytest.approx([50, 50, 70, 41], abs=8)
    assert page.texts("#progress .losses")


def test_stars_are_shown_with_the_share_of_clears_that_earn_them(page):
    page.click("tr[data-level='1'] a")
    assert row_of(page, 1)["Stars"] == "7000 / 8000"
    shares = [text.split()[0] for text in page.texts("#level-stars small")]
    assert percentages(shares) == pytest.approx([43, 25], abs=10)
    assert page.texts("#stars .tally span")[0].endswith("2 stars or more (you asked for 60%)")
    assert "score for each star" in page.texts("#stars-figure text")


def test_estimated_seconds_are_labelled_everywhere(page):
    found = page.texts("th, dt, figure text, .chart text")
    timed = [text for text in found if "second" in text.lower() or "time " in text.lower()]
    assert len(timed) >= 6
    assert [text for text in timed if "(estimated)" not in text] == []


def test_a_project_with_no_band_draws_none(browser, board):
    board.bands(LENGTH)
    written = write_report(board, figures=board.root / "figures", levels="1")
    browser.open(written.page.as_uri())
    assert browser.texts("#count") == ["1 of 2 levels on target"]
    shown = browser.texts("th, dt, option, figure text")
    assert [text for text in shown if "band" in text.lower()] == []
    assert "band" not in (board.root / "figures" / "level-1.svg").read_text()
    assert browser.complaints() == []


def test_with_no_game_the_tuners_medians_stand_in_and_estimates_stay_labelled(board):
    plan = resolve(board.project, survey(board.project, minutes=0).game)
    missed = {"status": "out_of_reach", "reason": "too long", "medians": {"seconds of clears": 48}}
    board.write_rows(
        *(
            Row(**dict(one.row) | {"rate": 0.5, "tuned_for": one.tuned_for} | facts).model_dump()
            for one, facts in zip(plan.levels, ({"status": "in_band"}, missed), strict=True)
        )
    )
    (board.root / "toy.json").unlink()
    assert write_report(board).attention == ["The game could not be started", TOO_LONG]
    board.project.scratch("results/survey.json").unlink()
    assert "seconds (may be estimated)" in write_report(board).attention[1]


def test_new_stars_on_a_level_that_was_measured_get_their_shares(board):
    assert survey(board.project, workers=ALONE).levels[1].verdict.stars is None
    ship(board, stars=[7000, 8000], stars_for=STARS)
    assert survey(board.project, workers=ALONE).levels[1].verdict.stars.thresholds == (7000, 8000)
    assert not survey(board.project, workers=ALONE).measured
