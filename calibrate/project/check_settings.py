"""[check] in calibrate.toml."""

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


class CheckSettings(Settings):
    """`widths` are the wrong widths to try, beside the game's own."""

    widths: tuple[Annotated[int, Field(gt=0)], ...] = (360, 720)
    first_timer: tuple[FirstTimerGate, ...] = ()
