"""The telemetry that `play` writes, whatever the kind of game."""

import csv
import io
import secrets
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from calibrate.games import Deal
from calibrate.games.interface import Number
from calibrate.project.files import write_atomically
from calibrate.replay.recording import (
    REPLAYS_FOLDER,
    Ended,
    Ending,
    Player,
    Recording,
    write_recording,
)
from calibrate.telemetry.folder import TELEMETRY_FOLDER
from calibrate.telemetry.game_columns import KNOBS, METRICS

METRIC_FIELDS = ("moves", "score")


class PlayedAttempt(BaseModel):
    """One row. `dropped_seconds` is time for which the game fell behind, and so ran slow."""

    time: datetime
    player: str
    level: int
    verb: str
    outcome: Ended
    seconds: float
    progress: float | None
    cause: str | None
    intensity: float
    salt: int
    width: Number | None
    dropped_seconds: float
    simulated: bool
    recording: str | None
    moves: int | None = None
    score: float | None = None
    knobs: dict[str, Number] = {}


class AttemptLog:
    """Saves each attempt as it ends: a row of telemetry for `audit`, and any recording.

    Each session has a file of its own, so two never collide, on one disk or in a merge.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._name = f"{datetime.now().astimezone():%Y-%m-%d-%H%M}-{secrets.token_hex(2)}"
        self.path = root / TELEMETRY_FOLDER / f"play-{self._name}.csv"
        self.attempts: list[PlayedAttempt] = []

    def add(
        self,
        deal: Deal,
        verb: str,
        player: Player,
        ending: Ending,
        *,
        moves: int | None = None,
        score: float | None = None,
        recording: Recording | None = None,
        dropped_seconds: float = 0,
    ) -> None:
        kept = f"{REPLAYS_FOLDER}/{self._name}/{len(self.attempts) + 1:03}-level-{deal.level}.json"
        attempt = PlayedAttempt(
            time=datetime.now(UTC),
            player=player.name,
            level=deal.level,
            verb=verb,
            outcome=ending.outcome,
            seconds=round(ending.seconds or 0, 3),
            progress=ending.progress and round(ending.progress, 3),
            cause=ending.cause,
            intensity=deal.intensity,
            salt=deal.salt,
            width=recording.setup.width if recording else None,
            dropped_seconds=round(dropped_seconds, 3),
            simulated=player.kind != "person",
            recording=kept if recording else None,
            moves=moves,
            score=score,
            knobs=deal.knobs,
        )
        self.attempts.append(attempt)
        self.save()
        if recording:
            write_recording(self._root / kept, recording)

    def save(self) -> None:
        if not (rows := [_row(attempt) for attempt in self.attempts]):
            return
        text = io.StringIO()
        columns = dict.fromkeys(name for row in rows for name in row)
        writer = csv.DictWriter(text, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        write_atomically(self.path, text.getvalue())


def _row(attempt: PlayedAttempt) -> dict[str, object]:
    fields = attempt.model_dump(mode="json", exclude={"knobs"})
    row = {METRICS * (name in METRIC_FIELDS) + name: value for name, value in fields.items()}
    return row | {KNOBS + name: value for name, value in attempt.knobs.items()}
