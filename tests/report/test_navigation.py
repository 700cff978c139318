"""Finding a level by typing, keys, touch and the browser's history."""

import pytest

from tests.report.reading import LEVELS, chosen, heading

PHONE = {"width": 390, "height": 664}
TOO_HARD = "#curve-figure svg:last-child use[style*='fill: #8e3b8e']"


def address(page):
    return page.run("location.hash")


def test_find_takes_levels_as_people_type_them(page):
    page.click(heading(page, "Level"))
    for query, levels in {
        "level 7": [7],
        "#7": [7],
        " Level #07 ": [7],
        "\N{FULLWIDTH DIGIT SEVEN}": [7],
        "levels 9 to 11": [9, 10, 11],
        "4–2": [2, 3, 4],
        "#3 #8; 12": [3, 8, 12],
        "too hard": [5],
        "hard": [5],
        "Out of band, 1": [1, 5],
        "in band": [*range(1, 5), *range(6, 13)],
    }.items():
        page.type("#find", query)
        assert page.texts(LEVELS) == [*map(str, levels)], query


def test_enter_opens_the_level_that_was_typed_even_if_a_menu_hides_it(page):
    page.on("#status", "it.value = 'too_hard'; it.dispatchEvent(new Event('input'))")
    page.type("#find", "7")
    page.press("Enter")
    assert (chosen(page), page.texts(LEVELS), address(page)) == ("Level 7", ["7"], "#level-7")
    assert page.is_in_view("#level h3")


def test_no_other_levels_panel_is_left_under_the_rows(page):
    page.type("#find", "8")
    assert chosen(page) == "Level 8"
    page.type("#find", "<b>99")
    page.press("Enter")
    assert page.on("#level", "return it.checkVisibility()") is False
    assert page.texts("#hint span")[0].startswith(
        "No level matches “<b>99”. Try a level from 1 to 12"
    )
    page.click("#hint button")
    assert len(page.texts(LEVELS)) == 12


def test_a_verdict_that_no_level_has_is_not_taken_for_a_slip(page):
    page.type("#find", "easy")
    assert page.texts("#hint span") == ["No level is too easy."]


def test_arrow_keys_update_the_address_and_are_one_step_back(page):
    page.click("tr[data-level='5'] a")
    page.on("tr[aria-current] a", "it.focus()")
    page.press("ArrowDown", "ArrowDown")
    assert (chosen(page), address(page)) == ("Level 2", "#level-2")
    page.go(-1)
    assert (chosen(page), address(page)) == ("Level 5", "#level-5")


def test_back_and_forward_restore_the_filters_with_their_rows(page):
    def seen():
        return page.on("#find", "return it.value"), page.texts(LEVELS), chosen(page)

    views = [seen()]
    for act in (
        lambda: page.type("#find", "2-4"),
        lambda: page.click("tr[data-level='4'] a"),
        lambda: page.click("nav a[href='#audit']"),
        lambda: page.click(".alerts a[href='#level-5']"),
    ):
        act()
        views.append(seen())
    assert views[2:] == [("2-4", ["2", "3", "4"], "Level 4")] * 2 + [views[0]]
    for view in reversed(views[:-1]):
        page.go(-1)
        assert seen() == view
    page.go(2)
    assert seen() == views[2]


def test_filters_and_rows_agree_when_the_page_is_loaded_again(page):
    page.type("#find", "2-4")
    page.load("Page.reload")
    assert (page.on("#find", "return it.value"), page.texts(LEVELS)) == ("2-4", ["2", "3", "4"])


def test_the_curve_works_by_keyboard(page):
    page.on("#curve-control", "it.focus()")
    page.press("End", "ArrowRight", "ArrowLeft", "ArrowLeft")
    assert page.on("#curve-control", "return it.ariaValueText").startswith("Level 10, ")
    assert (address(page), page.is_in_view("#curve-reading")) == ("#level-10", True)
    page.press("Enter")
    assert (chosen(page), page.is_in_view("#level h3")) == ("Level 10", True)


def test_the_curve_fits_a_phone_and_works_by_touch(page, written):
    page.open(written.page.as_uri(), **PHONE)
    assert page.on("#curve-figure", "return it.scrollWidth - it.clientWidth") == 0
    page.tap("#next")
    page.tap(TOO_HARD)
    assert page.middle_of("#curve-cursor")["x"] == pytest.approx(
        page.middle_of(TOO_HARD)["x"], abs=1
    )
    page.tap("#previous")
    assert page.texts("#curve-reading a") == ["Open level 4"]
    page.tap("#curve-reading a")
    assert (chosen(page), page.is_in_view("#level h3")) == ("Level 4", True)


def test_the_legend_opens_nothing(page):
    page.click("#curve-figure [id^=legend] text")
    assert (chosen(page), address(page)) == ("Level 5", "")


def test_on_a_phone_the_levels_number_stays_in_view(page, written):
    page.open(f"{written.page.as_uri()}#level-2", **PHONE)
    page.on("#level > :last-child", "it.scrollIntoView({block: 'end'})")
    assert page.on("#level", "return it.getBoundingClientRect().top") < 0
    assert page.is_in_view("#level h3")
    page.on("#level-frame", "it.scrollIntoView(); it.scrollLeft = 1000")
    assert page.on("#level-frame", "return it.scrollLeft") > 100
    assert page.is_in_view("tr[aria-current] a")
