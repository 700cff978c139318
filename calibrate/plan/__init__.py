"""A project's files and its game's description, resolved once into what every job needs."""

from calibrate.plan.level import LevelPlan, Staleness, by_verb, select, stale_levels
from calibrate.plan.lever import LeverPlan
from calibrate.plan.project import ProjectPlan, resolve, resolve_without_game
from calibrate.plan.targets import Target

__all__ = [
    "LevelPlan",
    "LeverPlan",
    "ProjectPlan",
    "Staleness",
    "Target",
    "by_verb",
    "resolve",
    "resolve_without_game",
    "select",
    "stale_levels",
]
