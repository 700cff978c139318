"""The search over several levers, or to several targets. It knows no game and no file."""

from calibrate.tune.joint.interface import JointResult, JointSimulator, SearchProblem
from calibrate.tune.joint.model import JointPrior, learn_jointly
from calibrate.tune.joint.readings import LevelSummaries, Point
from calibrate.tune.joint.strategy import search_jointly

__all__ = [
    "JointPrior",
    "JointResult",
    "JointSimulator",
    "LevelSummaries",
    "Point",
    "SearchProblem",
    "learn_jointly",
    "search_jointly",
]
