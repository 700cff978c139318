from calibrate.stats.band import Band
from calibrate.tune.search import LeverGrid, generic_prior, search

BAND = Band(0.40, 0.62)


class UnluckyExploration:
    """The search sees a level that is too hard, and fresh seeds do not."""

    def __init__(self, rate):
        self.rate = rate

    def explore(self, setting, trials):
        return round(trials * 0.2)

    def confirm(self, setting, trials):
        return round(trials * self.rate)

    def losses(self, setting):
        return None, None

    def rejection(self, setting):
        return None

    final_rejection = rejection


def test_a_level_is_never_called_out_of_reach_at_a_rate_inside_its_band():
    grid = LeverGrid.stepped(10, 40, 1, 25)
    for rate in (0.41, 0.5, 0.61):
        found = search(UnluckyExploration(rate), grid, BAND, [0], generic_prior(), None)
        assert found.status in ("in_band", "unconfirmed"), found.reason
