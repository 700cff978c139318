"""A project's kit game, loaded into this process so that its runs can be stepped and drawn."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from calibrate.errors import CalibrateError, GameError, InputError
from calibrate.fingerprints.modules import import_from, project_modules
from calibrate.games.kit import KitGame
from calibrate.games.python import load_as_written
from calibrate.kit.engine import Engine, rules_digest
from calibrate.kit.stage import Stage
from calibrate.kit.verb import AnyVerb, Setup
from calibrate.plan import ProjectPlan, resolve
from calibrate.project.folder import Project
from calibrate.replay.recording import Recording


@contextmanager
def isolating_game_code() -> Iterator[None]:
    """As when it runs in a process of its own, a game cannot spoil the output or crash the tool."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except CalibrateError:
        raise
    except Exception as error:
        raise GameError(traceback.format_exc(limit=-4).strip()) from error


def needs_kit(project: Project, purpose: str, advice: str) -> InputError:
    return InputError(
        f"{purpose} needs a game built with `calibrate.kit`, and the game named in "
        f"{project.config_path} is not. {advice}"
    )


def needs_rules_or_kit(project: Project, purpose: str) -> InputError:
    return InputError(
        f"{purpose} needs a game built with `calibrate.kit`, or one that gives its rules to the "
        f"built-in bot. The game named in {project.config_path} has a bot of its own. For any "
        "game, `calibrate replay LEVEL --seed N` prints how one trial ended."
    )


class LoadedGame:
    """`plan` is resolved only when asked for, since playing a recording does not need one."""

    def __init__(self, project: Project, game: KitGame) -> None:
        self._project, self.root, self.game = project, project.root, game
        self.rules = cache(rules_digest)
        self.engine: Callable[[AnyVerb], Engine] = cache(lambda verb: Engine(verb, project.root))

    @classmethod
    def find(cls, project: Project) -> Self | None:
        """None if the project's game is not made with the kit."""
        if not (target := project.config.game.python):
            return None
        # A notebook may have loaded another project, or this one before an edit.
        for module in project_modules():
            del sys.modules[module.__name__]
        import_from(project.root)
        game = load_as_written(target, project.root)
        return cls(project, game) if isinstance(game, KitGame) else None

    @classmethod
    def require(cls, project: Project, purpose: str, advice: str) -> Self:
        if loaded := cls.find(project):
            return loaded
        raise needs_kit(project, purpose, advice)

    @cached_property
    def plan(self) -> ProjectPlan:
        ships, builds = self._project.config.game.ship_width, self.game.design_width
        if ships not in (None, builds):
            raise InputError(
                f"{self._project.config_path}: game.ship_width: is {ships:g}, but the game builds "
                f"its levels at width {builds:g}. Make the two agree."
            )
        return resolve(self._project, self.game.describe())

    def rebuild_level(self, recording: Recording, path: Path, *, new_rules: bool = False) -> Stage:
        """The level as it was recorded, whatever the curve and the table say now."""
        verb = self.game.verbs.get(recording.verb)
        if verb is None:
            raise InputError(
                f"{path}: was recorded on the level type {recording.verb!r} of {recording.game!r}, "
                f"and this game has only {', '.join(self.game.verbs)}. Open it in the project "
                "that made it."
            )
        if recording.rules != self.rules(verb) and not new_rules:
            raise InputError(
                f"{path}: the rules of {verb.name} have changed since this was recorded (their "
                f"checksum was {recording.rules!r}, and is now {self.rules(verb)!r}). Go back to "
                "that code, or try it on today's with `calibrate replay FILE --new-rules`."
            )
        try:
            return Stage(self.engine(verb), Setup(**dict(recording.setup)), recording.limits)
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"{path}: setup: the recorded level cannot be built ({error!r}). If {verb.name} "
                "has gained a setting since, add a value for it under `setup.knobs` in this file."
            ) from error
