"""One problem, how much it matters, and what to do about it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from enum import IntEnum

from calibrate.telemetry import LevelName


class Severity(IntEnum):
    """A blocker makes the table unsafe to ship, and a doubt keeps it from being called safe."""

    BLOCKER = 0
    DOUBT = 1
    ADVICE = 2


@dataclass(frozen=True)
class NextStep:
    """What to do next: in words, and then the command, if there is one."""

    words: str
    command: str | None = None


@dataclass(frozen=True)
class Alert:
    """`output` is what the game or the tool said. `section` is the part of the page with more."""

    severity: Severity
    title: str
    detail: str
    step: NextStep
    levels: Sequence[LevelName] = ()
    _: KW_ONLY
    section: str | None = None
    output: str | None = None
    simulated: bool = False
