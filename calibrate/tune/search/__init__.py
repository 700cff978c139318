"""The search that tunes one level. It is pure numerics, and knows no game and no file."""

from calibrate.tune.search.confirmation import can_confirm
from calibrate.tune.search.grid import NUDGES, LeverGrid
from calibrate.tune.search.interface import LevelSimulator, Reading, SearchResult, Setting
from calibrate.tune.search.model import Prior
from calibrate.tune.search.prior import (
    LevelTraits,
    PilotSearch,
    VerbModel,
    generic_prior,
    learn,
    stages,
)
from calibrate.tune.search.strategy import search

__all__ = [
    "NUDGES",
    "LevelSimulator",
    "LevelTraits",
    "LeverGrid",
    "PilotSearch",
    "Prior",
    "Reading",
    "SearchResult",
    "Setting",
    "VerbModel",
    "can_confirm",
    "generic_prior",
    "learn",
    "search",
    "stages",
]
