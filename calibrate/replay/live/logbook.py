"""Keep each attempt twice: as a row of telemetry for `audit`, and as a recording."""

import csv
import io
import secrets
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from calibrate.games.interface import Number
from calibrate.project.files import write_atomically
from calibrate.replay.recording import REPLAYS_FOLDER, Ended, Recording, write_recording
from calibrate.telemetry.folder import TELEMETRY_FOLDER


class Entry(BaseModel):
    """One row. `dropped_seconds` is time for which the game fell behind, and so ran slow."""

    time: datetime
    player: str
    level: int
    verb: str
    outcome: Ended
    seconds: float
    progress: float
    cause: str | None
    intensity: float
    salt: int
    width: Number
    dropped_seconds: float
    simulated: bool
    recording: str


class Logbook:
    """Each sitting has a file of its own, so two never collide, on one disk or in a merge."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._name = f"{datetime.now().astimezone():%Y-%m-%d-%H%M}-{secrets.token_hex(2)}"
        self.path = root / TELEMETRY_FOLDER / f"play-{self._name}.csv"
        self.entries: list[Entry] = []

    def add(self, recording: Recording, dropped_seconds: float) -> None:
        ending, number = recording.ending, len(self.entries) + 1
        kept = f"{REPLAYS_FOLDER}/{self._name}/{number:03}-level-{recording.level}.json"
        entry = Entry(
            time=datetime.now(UTC),
            player=recording.player.name,
            level=recording.level,
            verb=recording.verb,
            outcome=ending.outcome,
            seconds=round(ending.seconds or 0, 3),
            progress=round(ending.progress or 0, 3),
            cause=ending.cause,
            intensity=recording.intensity,
            salt=recording.salt,
            width=recording.setup.width,
            dropped_seconds=round(dropped_seconds, 3),
            simulated=recording.player.kind != "person",
            recording=kept,
        )
        self.entries.append(entry)
        text = io.StringIO()
        writer = csv.DictWriter(text, Entry.model_fields, lineterminator="\n")
        writer.writeheader()
        writer.writerows(one.model_dump(mode="json") for one in self.entries)
        write_atomically(self.path, text.getvalue())
        write_recording(self._root / kept, recording)
