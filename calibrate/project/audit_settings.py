"""[audit] in calibrate.toml."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, StrictInt, model_validator

from calibrate.project.bands import Rate
from calibrate.project.files import Settings, validate
from calibrate.project.level_set import Levels, LevelSet

# Between `audit.floor` and `audit.ceiling`.
LEAST_ROOM = 0.2


class AuditSettings(Settings):
    """Past `floor` and `ceiling` the bot's log-odds are too noisy to steer by.

    `bands_for` says whose clear rate a band is: everyone's who began, or theirs who get so far.
    """

    floor: Rate = 0.12
    ceiling: Rate = 0.98
    bands_for: Literal["cohort", "survivors"] = "cohort"
    verbs_only: bool = False
    exclude_levels: Levels = LevelSet()
    exclude_verbs: tuple[str, ...] = ()
    trials: StrictInt = Field(default=400, ge=20, le=100_000)

    @model_validator(mode="after")
    def _leaves_room_for_a_band(self) -> Self:
        if round(self.ceiling - self.floor, 9) < LEAST_ROOM:
            raise ValueError(
                f"`ceiling` ({self.ceiling}) should be at least {LEAST_ROOM} above `floor` "
                f"({self.floor}), to leave room for a band"
            )
        return self

    def excluding(self, levels: str | None, verbs: Sequence[str]) -> Self:
        """These settings, with a command's exclusions added to their own."""
        more = {
            "exclude_levels": f"{self.exclude_levels},{levels or ''}",
            "exclude_verbs": (*self.exclude_verbs, *verbs),
        }
        return self.with_options(**more)

    def with_options(self, **options: object) -> Self:
        """These settings, with those of a command's options that were given."""
        given = {name: value for name, value in options.items() if value is not None}
        return validate(self.model_dump() | given, type(self), "The command's options")
