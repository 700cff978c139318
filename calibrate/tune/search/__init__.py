"""The search that tunes one level. It is pure numerics, and knows no game and no file."""

from calibrate.tune.search.axis import NUDGES, Axis
from calibrate.tune.search.model import Prior
from calibrate.tune.search.pricing import can_confirm
from calibrate.tune.search.prior import PILOT_LEVELS, generic_prior, learn
from calibrate.tune.search.strategy import search
from calibrate.tune.search.subject import Finding, Reading, Setting, Subject

__all__ = [
    "NUDGES",
    "PILOT_LEVELS",
    "Axis",
    "Finding",
    "Prior",
    "Reading",
    "Setting",
    "Subject",
    "can_confirm",
    "generic_prior",
    "learn",
    "search",
]
