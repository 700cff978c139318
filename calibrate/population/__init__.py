"""Players as a population: how they differ in skill, what a retry is worth, and who leaves.

It knows nothing of bots or games. `Histories.of(telemetry.attempts)` is the way in, and
`fit_skill` gives the clear rates of the whole cohort, where counting gives only the survivors'.
"""

from calibrate.population.histories import Histories
from calibrate.population.skill import MOST_VERSIONS, Cohort, SkillFit, fit_skill

__all__ = ["MOST_VERSIONS", "Cohort", "Histories", "SkillFit", "fit_skill"]
