"""Which of two points a designer would rather ship, if both met every target."""

import numpy as np

from calibrate.tune.joint.interface import SearchProblem
from calibrate.tune.joint.model import JointPrior
from calibrate.tune.search.grid import Floats

# Costs are in trials: the most that it is worth playing to avoid a move. Moving a lever by a share
# of its range costs that share and its square, each times these.
BY_DISTANCE, BY_SQUARE = 500.0, 3200.0
# The designer's first lever is this cheap to move, and the rest cost from the second to the third.
FIRST_LEVER, SECOND_LEVER, LAST_LEVER = 0.15, 1.0, 1.5
# The pull of the defaults, of the curve that the neighbours draw, and of the row that ships.
DEFAULTS, NEIGHBOURS, INCUMBENT = 0.05, 1.0, 5.0
# By the trials spent, a factor on moves of any lever but the first. The smoothest values get the
# first batches whatever the model thinks of them, and are given up if they keep disappointing.
INSISTENCE = (0, 200, 700, 1600), (6.0, 1.1, 0.75, 0.25)
# For leaving the first salt. Players know the layout of a level that ships.
REDEAL, INCUMBENT_REDEAL = 30, 4000
# Where no point meets everything, each range that is missed costs about this much.
SHORTFALL_TRIALS = 40000
# A move limit rarely changes a layout, so it counts this little towards a distance between two.
CAPPED_SHARE = 0.05


class DesignerPreferences:
    """Costs for rows that have a value for each lever, and then a salt."""

    def __init__(self, problem: SearchProblem, prior: JointPrior) -> None:
        self._positions = prior.positions
        later = np.linspace(SECOND_LEVER, LAST_LEVER, len(problem.levers) - 1)
        self._reluctance = np.array([FIRST_LEVER, *later])
        self._shapes_layout = np.array([CAPPED_SHARE if one.caps else 1 for one in problem.levers])
        anchors = [[lever.default for lever in problem.levers], problem.expected]
        # Held to a distant level's values, this one would pick a freak layout for others to copy.
        self._pulls = [DEFAULTS, NEIGHBOURS / problem.gap**0.5]
        if problem.incumbent:
            anchors.append(problem.incumbent.values)
            self._pulls.append(INCUMBENT)
        lows, highs = np.array([(axis.low, axis.high) for axis in prior.axes]).T
        self._anchors = prior.positions(np.array(anchors, float).clip(lows, highs))
        self._first_salt = problem.salts[0]
        self._redeal = INCUMBENT_REDEAL if problem.incumbent else REDEAL

    def cost(self, rows: Floats, trials: int) -> Floats:
        """Once the level has had this many trials."""
        insistence = np.interp(trials, *INSISTENCE)
        reluctance = np.append(self._reluctance[0], insistence * self._reluctance[1:])
        distances = np.abs(self._positions(rows[:, :-1])[:, None] - self._anchors)
        moves = (distances * (BY_DISTANCE + BY_SQUARE * distances)) @ reluctance
        cost: Floats = moves @ self._pulls + self._redeal * (rows[:, -1] != self._first_salt)
        return cost

    def layout_distances(self, rows: Floats, others: Floats) -> Floats:
        """How unlike each row's layout is to each other's, on the same salt."""
        offsets = self._positions(rows[:, :-1])[:, None] - self._positions(others[:, :-1])
        distances: Floats = np.abs(offsets) @ self._shapes_layout
        return distances
