"""The search over several levers, or to several targets. It knows no game and no file."""

from calibrate.tune.joint.interface import Finding, JointSimulator, Problem
from calibrate.tune.joint.model import JointPrior, learn_jointly
from calibrate.tune.joint.readings import LevelReadings, Point
from calibrate.tune.joint.strategy import search_jointly

__all__ = [
    "Finding",
    "JointPrior",
    "JointSimulator",
    "LevelReadings",
    "Point",
    "Problem",
    "learn_jointly",
    "search_jointly",
]
