"""[check] in calibrate.toml."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from calibrate.project.files import Settings
from calibrate.project.level_set import Levels


class FirstTimerGate(Settings):
    """On these levels, `share` of first-timers must see `event` soon, and then keep seeing it."""

    levels: Levels
    event: str
    within_seconds: float = Field(gt=0, le=600)
    every_seconds: Annotated[float, Field(gt=0, le=600)] | None = None
    share: float = Field(default=0.9, gt=0, le=1)


class MustLose(Settings):
    """`profile` may clear `at_most` this share of trials, on these levels if they have `tag`."""

    profile: str
    levels: Levels | None = None
    tag: str | None = None
    at_most: float = Field(default=0.1, ge=0, lt=1)

    def covers(self, level: int, tags: Sequence[str]) -> bool:
        return (self.levels is None or level in self.levels) and self.tag in (None, *tags)


class AllowedWarning(Settings):
    """The designer means what `check` would warn of, on these levels or on all."""

    check: str
    levels: Levels | None = None
    reason: str = Field(min_length=1)


class CheckSettings(Settings):
    """`widths` are the wrong widths to try, beside the game's own."""

    widths: tuple[Annotated[int, Field(gt=0)], ...] = (360, 720)
    first_timer: tuple[FirstTimerGate, ...] = ()
    must_lose: tuple[MustLose, ...] = ()
    allow: tuple[AllowedWarning, ...] = ()

    def allows(self, check: str, level: int | None) -> bool:
        return any(
            one.check == check
            and (one.levels is None or (level is not None and level in one.levels))
            for one in self.allow
        )
