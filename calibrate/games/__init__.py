"""The `Game` interface and its adapters."""

from calibrate.games.interface import (
    Deal,
    Description,
    Event,
    Game,
    Inspection,
    Knob,
    Level,
    Lever,
    Outcome,
    Play,
    Trials,
)

__all__ = [
    "Deal",
    "Description",
    "Event",
    "Game",
    "Inspection",
    "Knob",
    "Level",
    "Lever",
    "Outcome",
    "Play",
    "Trials",
]
