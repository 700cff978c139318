"""Name one trial: the shipped deal of a level, with whatever the user changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from calibrate.errors import InputError
from calibrate.games import Description, Play
from calibrate.games.interface import LARGEST_SEED, Knob, Number
from calibrate.plan import LevelPlan, ProjectPlan
from calibrate.project.files import suggest
from calibrate.project.table import LARGEST_SALT, check_intensity


@dataclass(frozen=True)
class Trial:
    """What is left as None is as the level ships, with the bot that it is tuned against."""

    level: int
    seed: int = 1
    profile: str | None = None
    intensity: float | None = None
    salt: int | None = None
    knobs: Mapping[str, float] = field(default_factory=dict)
    width: float | None = None

    def request(self, plan: ProjectPlan) -> Play:
        game, level = plan.game, plan.level(self.level)
        shipped, profile = level.deal, self.profile or level.profile
        plan.check_profile(profile, "--profile")
        check_range("--seed", self.seed, 1, LARGEST_SEED)
        salt = shipped.salt if self.salt is None else self.salt
        check_range("--salt", salt, 0, LARGEST_SALT)
        try:
            asked = shipped.intensity if self.intensity is None else self.intensity
            intensity = check_intensity(asked)
        except ValueError as error:
            raise InputError(f"--intensity: {error}.") from error
        return Play(
            level=self.level,
            intensity=intensity,
            salt=salt,
            knobs=shipped.knobs | self._knobs(game, level),
            width=self._width(game),
            profile=profile,
            seeds=(self.seed,),
            record="record" in game.capabilities,
        )

    def _knobs(self, game: Description, level: LevelPlan) -> dict[str, Number]:
        offered = game.knobs.get(level.verb, ()) if "knobs" in game.capabilities else ()
        known = {knob.name: knob for knob in (*offered, *level.spec.all_levers)}
        for name, value in self.knobs.items():
            if name not in known:
                raise InputError(
                    f"--knob {name}: level {level.number} ({level.verb}) has no such setting. "
                    + suggest(name, known)
                )
            # A row may ship a value that its lever has since lost, and that trial must replay.
            if value != level.deal.knobs.get(name):
                _check_knob(known[name], value)
        return {name: _plain(value) for name, value in self.knobs.items()}

    def _width(self, game: Description) -> Number | None:
        if self.width is None:
            return None
        if "width" not in game.capabilities:
            raise InputError(
                "--width: the game cannot build levels at another width (`width` is not among "
                "its `capabilities`). Remove --width."
            )
        check_range("--width", self.width, 1, LARGEST_SALT)
        return _plain(self.width)


def _check_knob(knob: Knob, value: float) -> None:
    check_range(f"--knob {knob.name}", value, knob.min, knob.max)
    if isinstance(knob.step, int) and isinstance(knob.min, int) and value != int(value):
        raise InputError(f"--knob {knob.name}: should be a whole number, not {value}.")


def check_range(option: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise InputError(f"{option}: should be from {least} to {most}, not {value}.")


def _plain(value: float) -> Number:
    """A move limit of 28 must not reach the game as 28.0."""
    return int(value) if value == int(value) else value
