import pytest

from calibrate.api import tune
from tests.support.toy_project import ALONE


@pytest.fixture
def tuned(toy):
    tune(toy.project, workers=ALONE)
    return toy
