"""Turn the uneven time between drawn frames into whole ticks."""

from dataclasses import dataclass

from calibrate.kit.run import TICK_SECONDS


@dataclass
class Stepper:
    """Catch-up is capped, so that after a pause the game slows down rather than leaps ahead."""

    most_ticks_a_frame: int = 5
    dropped_seconds: float = 0.0
    _owed_ticks: float = 0.0

    def ticks_due(self, elapsed_seconds: float) -> int:
        whole, self._owed_ticks = divmod(self._owed_ticks + elapsed_seconds / TICK_SECONDS, 1)
        ticks = min(int(whole), self.most_ticks_a_frame)
        self.dropped_seconds += (whole - ticks) * TICK_SECONDS
        return ticks
