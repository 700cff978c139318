import pytest

from calibrate.api import tune
from tests.engines.runtimes import require
from tests.report.browser import Browser
from tests.support.toy_project import ALONE


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    require("chromium")
    browser = Browser(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


@pytest.fixture
def tuned(toy):
    tune(toy.project, workers=ALONE)
    return toy
