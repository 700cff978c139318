"""A kit game's play session: get ready, play, save the attempt, go again. It knows no window."""

import inspect
from collections.abc import Sequence
from enum import Enum, auto

from calibrate.games import Deal
from calibrate.games.kit import KitGame
from calibrate.kit.realtime import Stepper
from calibrate.kit.stage import Attempt
from calibrate.replay.drawing import Moment
from calibrate.replay.live.controls import LiveInput
from calibrate.replay.live.log import AttemptLog
from calibrate.replay.playback import ending_so_far
from calibrate.replay.recording import Checksums, Player, Recording, checksums

# The taps that were meant for the run must not dismiss its ending.
IGNORE_PRESS_SECONDS = 0.6


class Phase(Enum):
    READY = auto()
    PLAYING = auto()
    OVER = auto()


class PlaySession:
    """`deals` are the levels on offer, in order."""

    def __init__(
        self, game: KitGame, deals: Sequence[Deal], player: Player, log: AttemptLog
    ) -> None:
        self._game, self._deals, self._player, self._log = game, deals, player, log
        self._load_level(0)

    def _load_level(self, index: int) -> None:
        self._index, self.phase = index, Phase.READY
        self.stage = self._game.stage(self._deals[index])
        self.attempt, self.controls = Attempt(self.stage), LiveInput(self.stage)
        self._stepper, self._hint = Stepper(), self.controls.hint()
        self._frames: list[Checksums] = []
        self._over_seconds = 0.0
        self._is_confirming = False
        self._observe()

    def press(self) -> None:
        """A click, a touch or Space, outside a run."""
        self._is_confirming = self.phase == Phase.READY or self._over_seconds > IGNORE_PRESS_SECONDS

    def release(self) -> None:
        """A run starts as the finger lifts, so that the press which starts it is no input."""
        if not self._is_confirming:
            return
        self._is_confirming = False
        if self.phase == Phase.READY:
            self.phase = Phase.PLAYING
        else:
            self.restart(1 if self._ending.outcome == "cleared" else 0)

    def restart(self, levels_on: int) -> None:
        """Get ready for this level again, or for one that many on."""
        self.finish()
        self._load_level(min(self._index + levels_on, len(self._deals) - 1))

    def advance(self, elapsed_seconds: float) -> None:
        if self.phase == Phase.OVER:
            self._over_seconds += elapsed_seconds
        if self.phase != Phase.PLAYING:
            return
        for _ in range(self._stepper.ticks_due(elapsed_seconds)):
            self.attempt.step(self.controls.next_input(self._place))
            self._observe()
            if self.attempt.result:
                self.finish()
                break

    def finish(self) -> None:
        """Keep the attempt, if one is under way. Unless the rules ended it, it was abandoned."""
        was_playing, self.phase = self.phase == Phase.PLAYING, Phase.OVER
        # An interruption may have cut a tick short, so only those that were observed are kept.
        inputs = self.attempt.inputs[: len(self._frames) - 1]
        if was_playing and inputs:
            deal = self._deals[self._index]
            recording = Recording.of(
                self._game, deal, self.stage, self._player, inputs, self._frames, self._ending
            )
            self._log.add(
                deal,
                recording.verb,
                self._player,
                self._ending,
                recording=recording,
                dropped_seconds=self._stepper.dropped_seconds,
            )

    def view(self) -> tuple[Moment, str, list[str]]:
        """What to draw: the moment, its caption and a notice."""
        caption = f"{self._deals[self._index].level}  {self.stage.verb.name}"
        return Moment.of(self.attempt), caption, self._notice()

    def _notice(self) -> list[str]:
        # A bot has studied the whole of the opening frame, so a person must be able to.
        if self.phase == Phase.PLAYING or self._is_confirming:
            return []
        if self.phase == Phase.READY:
            about = inspect.getdoc(inspect.getmodule(self.stage.verb.build)) or ""
            return [
                "Click or Space to start",
                about.partition("\n\n")[0],
                self._hint,
                "You are white. Avoid orange, and go for blue.",
                "The level starts when you let go, so hold to look first.",
            ]
        ending = self._ending
        has_next = ending.outcome == "cleared" and self._index + 1 < len(self._deals)
        dropped_seconds = self._stepper.dropped_seconds
        return [
            ending.headline.capitalize(),
            f"Click or Space {'for the next level' if has_next else 'to try again'}.",
            "R: retry.  N: next level.  Esc: quit.",
            *([f"The game lagged by {dropped_seconds:.2f} s."] if dropped_seconds else []),
        ]

    def _observe(self) -> None:
        bodies = self.attempt.bodies()
        self._place = bodies[0].x, bodies[0].y
        frame = checksums(bodies, self.stage.verb.kind_names)
        self._ending = ending_so_far(self.attempt)
        self._frames.append(frame)
