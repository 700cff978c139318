"""The command that replays a trial, as `check`, `verify` and the report print it."""

from collections.abc import Mapping

from calibrate.shell import command_line


def command_for(
    level: int, seed: int, profile: str, intensity: float, salt: int, knobs: Mapping[str, float]
) -> str:
    """It names the whole deal, so it outlives a change of table."""
    words = ["calibrate", "replay", level, "--seed", seed, "--profile", profile]
    words += ["--intensity", intensity, "--salt", salt]
    words += [word for name, value in knobs.items() for word in ("--knob", f"{name}={value}")]
    return command_line(*words)
