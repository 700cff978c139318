"""The players that a forecast takes for granted where telemetry does not show them."""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from calibrate.population import Cohort
from calibrate.population.quitting import AFTER_A_CLEAR, Chances
from calibrate.population.skill import DRAWS, NORMAL, STEPS
from calibrate.project.files import Settings

# Each assumed figure is taken to be right to within about this factor, two times in three.
DOUBT = 1.5


class Assumptions(Settings):
    """Round numbers, measured on nobody. `skill_spread` is a standard deviation, in log-odds."""

    skill_spread: float = Field(default=0.8, ge=0, le=3)
    quit_after_failure: float = Field(default=0.01, ge=0, le=1)
    quit_after_clear: float = Field(default=0.002, ge=0, le=1)

    def cohorts(self) -> list[Cohort]:
        """The assumed cohort, and then one for each draw."""
        spreads = self.skill_spread * _factors(seed=2)
        return [Cohort(np.zeros(0), np.zeros(STEPS), min(one, 3), NORMAL) for one in spreads]

    def chances(self, levels: int) -> list[Chances]:
        leave = np.zeros((DRAWS + 1, levels, STEPS + 1))
        leave[..., :AFTER_A_CLEAR] = self.quit_after_failure * _factors(seed=3)[:, None, None]
        leave[..., AFTER_A_CLEAR] = self.quit_after_clear * _factors(seed=4)[:, None]
        return [Chances(np.minimum(one, 1), np.zeros(STEPS)) for one in leave]

    def in_words(self, *, of_skill: bool, of_quitting: bool) -> Iterator[str]:
        if of_skill:
            yield (
                f"Skill is normal, with a standard deviation of {self.skill_spread:g} in log-odds "
                "(--skill-spread), and a retry is no likelier to clear than a first attempt."
            )
        if of_quitting:
            yield (
                f"{100 * self.quit_after_failure:g}% of players quit after each failure "
                f"(--quit-after-failure), and {100 * self.quit_after_clear:g}% after each clear "
                "(--quit-after-clear)."
            )

    def unused(self, *, of_skill: bool, of_quitting: bool) -> Iterator[str]:
        """A note for each figure that the user gave, where telemetry takes its place."""
        for name in sorted(self.model_fields_set):
            if of_skill if name == "skill_spread" else of_quitting:
                yield f"--{name.replace('_', '-')} is not used, since the telemetry shows it."


def _factors(seed: int) -> np.ndarray:
    return np.append(1, DOUBT ** np.random.default_rng(seed).standard_normal(DRAWS))
