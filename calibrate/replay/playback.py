"""Play a recording's inputs again, and hold each tick against what was recorded."""

from dataclasses import dataclass

from pydantic import BaseModel

from calibrate.games import Event
from calibrate.kit.stage import Attempt, Result, Stage
from calibrate.replay.recording import Ended, Ending, Recording, checksums


class Divergence(BaseModel):
    """The first tick that is not as recorded. Tick 0 is the level as it was built."""

    tick: int
    seconds: float
    fields: list[str]


@dataclass(frozen=True)
class Playback:
    """After a divergence there is no `ending`, and `ticks` is where playback stopped."""

    ticks: int
    events: list[Event]
    ending: Ending | None
    divergence: Divergence | None


def play_back(stage: Stage, recording: Recording) -> Playback:
    events = []
    for tick, attempt in recording.steps(stage):
        run = attempt.run
        events += [
            Event(name=name, seconds=run.seconds)
            for place, name in enumerate(stage.verb.events)
            if run.events >> place & 1
        ]
        frame = checksums(attempt.bodies(), stage.verb.kind_names)
        fields = recording.trajectory.differences(tick, frame)
        if tick == recording.ticks:
            fields += _ending_differences(attempt, recording.ending)
        elif attempt.result:
            fields.append("outcome")
        if fields:
            divergence = Divergence(tick=tick, seconds=run.seconds, fields=fields)
            return Playback(tick, events, None, divergence)
    return Playback(recording.ticks, events, recording.ending, None)


def ending_of(result: Result) -> Ending:
    return Ending(
        outcome=result.outcome, seconds=result.seconds, progress=result.progress, cause=result.cause
    )


def ending_so_far(attempt: Attempt, otherwise: Ended = "abandoned") -> Ending:
    """How an attempt ended by the rules, or `otherwise` if they would let it go on."""
    if result := attempt.result:
        return ending_of(result)
    return Ending(outcome=otherwise, seconds=attempt.run.seconds, progress=attempt.run.progress)


def _ending_differences(attempt: Attempt, recorded: Ending) -> list[str]:
    # The kit, not the rules, gives a bot up as stuck.
    played = ending_so_far(attempt, "stuck" if recorded.outcome == "stuck" else "abandoned")
    return [name for name, value in played if value != getattr(recorded, name)]
