"""Players as a population: how they differ in skill, what a retry is worth, and who leaves.

It knows nothing of bots or games. `Population.of(telemetry.attempts)` is the way in. For clear
rates alone, `fit_skill` needs only `Histories`.
"""

from calibrate.population.histories import Histories
from calibrate.population.model import Population
from calibrate.population.skill import MOST_VERSIONS, Cohort, SkillFit, fit_skill

__all__ = ["MOST_VERSIONS", "Cohort", "Histories", "Population", "SkillFit", "fit_skill"]
