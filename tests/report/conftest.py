import pytest

from calibrate.api import audit, report, survey, tune
from tests.engines.runtimes import require
from tests.report.browser import Browser
from tests.report.reading import MARKUP, MATHS
from tests.support.toy_project import ALONE, ToyProject


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    require("chromium")
    browser = Browser(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


@pytest.fixture
def tuned(toy):
    toy.start_tuned()
    return toy


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """Twelve levels with hostile names, tuned twice and audited. Level 5 is hopeless."""
    toy = ToyProject(tmp_path_factory.mktemp("page") / "toy")
    toy.game(levels=12, verbs=[MARKUP, MATHS], hopeless=[5], levers=[3], describe={"name": MARKUP})
    toy.configure("[tune]\nmax_salts = 1")
    tune(toy.project, workers=ALONE)
    toy.game(shift={MATHS: 1.8})
    tune(toy.project, workers=ALONE)
    drop = toy.root / "<b>.csv"
    totals = (f"{level},100,{15 + level},true" for level in range(1, 13))
    drop.write_text("\n".join(["level,attempts,clears,simulated", *totals]))
    audit(toy.project, [drop], workers=ALONE)
    return toy


@pytest.fixture(scope="session")
def written(project):
    surveyed = survey(project.project, workers=ALONE)
    surveyed.levels[5].endings.causes[0].name = MARKUP
    return report(project.project, surveyed)


@pytest.fixture
def page(browser, written):
    browser.open(written.page.as_uri())
    yield browser
    assert browser.complaints() == []
