"""The search that tunes one level. It is pure numerics, and knows no game and no file."""

from calibrate.tune.search.axis import Axis
from calibrate.tune.search.model import Prior
from calibrate.tune.search.prior import PILOT_LEVELS, generic_prior, learn
from calibrate.tune.search.strategy import DEFAULT_SALTS, search
from calibrate.tune.search.subject import Finding, Reading, Setting, Subject

__all__ = [
    "DEFAULT_SALTS",
    "PILOT_LEVELS",
    "Axis",
    "Finding",
    "Prior",
    "Reading",
    "Setting",
    "Subject",
    "generic_prior",
    "learn",
    "search",
]
