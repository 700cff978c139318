"""A project's kit game, loaded into this process so that its runs can be stepped and drawn."""

import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from calibrate.errors import CalibrateError, GameError, InputError
from calibrate.games import Deal, Description
from calibrate.games.kit import KitGame
from calibrate.games.python import load_game
from calibrate.kit.engine import Engine, rules_digest
from calibrate.kit.stage import Input, Stage
from calibrate.kit.verb import AnyVerb
from calibrate.plan import ProjectPlan, resolve
from calibrate.project.folder import Project
from calibrate.replay.recording import Built, Ending, Player, Recording, changes_in
from calibrate.replay.trajectory import Checksums, Trajectory
from calibrate.sources.modules import import_from, project_modules


@contextmanager
def running_the_game() -> Iterator[None]:
    """As when it runs in a process of its own, a game cannot spoil the output or crash the tool."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except CalibrateError:
        raise
    except Exception as error:
        raise GameError(traceback.format_exc(limit=-4).strip()) from error


@dataclass
class Workshop:
    project: Project
    game: KitGame
    _engines: dict[AnyVerb, Engine] = field(default_factory=dict)
    _rules: dict[AnyVerb, str] = field(default_factory=dict)

    @classmethod
    def find(cls, project: Project) -> Self | None:
        """None if the project's game is not made with the kit."""
        if not (target := project.config.game.python):
            return None
        # A notebook may have loaded another project, or this one before an edit.
        for module in project_modules():
            del sys.modules[module.__name__]
        import_from(project.root)
        game = load_game(target, project.root)
        return cls(project, game) if isinstance(game, KitGame) else None

    @classmethod
    def open(cls, project: Project, purpose: str) -> Self:
        if workshop := cls.find(project):
            return workshop
        raise InputError(
            f"{purpose} needs a game made with the kit, and the game of {project.config_path} is "
            "not one. `calibrate replay LEVEL --seed N` prints one trial of any game."
        )

    @cached_property
    def description(self) -> Description:
        ships, builds = self.project.config.game.ship_width, self.game.design_width
        if ships not in (None, builds):
            raise InputError(
                f"{self.project.config_path}: game.ship_width: is {ships:g}, but the game builds "
                f"its levels at width {builds:g}. Make the two agree."
            )
        return self.game.describe()

    @cached_property
    def plan(self) -> ProjectPlan:
        return resolve(self.project, self.description)

    def rules(self, verb: AnyVerb) -> str:
        if verb not in self._rules:
            self._rules[verb] = rules_digest(verb)
        return self._rules[verb]

    def engine(self, verb: AnyVerb) -> Engine:
        if verb not in self._engines:
            self._engines[verb] = Engine(verb, self.project.root)
        return self._engines[verb]

    def restage(self, recording: Recording, path: Path, *, new_rules: bool = False) -> Stage:
        """The level as it was recorded, whatever the curve and the table say now."""
        verb = self.game.verbs.get(recording.verb)
        if verb is None:
            raise InputError(
                f"{path}: is a run of the verb {recording.verb!r} of {recording.game!r}, and this "
                f"game has only {', '.join(self.game.verbs)}. Open it in the project that made it."
            )
        if recording.rules != self.rules(verb) and not new_rules:
            raise InputError(
                f"{path}: was recorded under rules {recording.rules!r}, and the rules of "
                f"{verb.name} are now {self.rules(verb)!r}. Go back to the code that made it, or "
                "see where it now goes differently with `calibrate replay FILE --new-rules`."
            )
        try:
            return Stage(self.engine(verb), recording.setup.as_setup, recording.limits)
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"{path}: setup: {verb.name} cannot be built from it ({error!r}). If the recipe "
                "has gained a knob, add it to `setup.knobs`."
            ) from error

    def record(
        self,
        deal: Deal,
        stage: Stage,
        player: Player,
        inputs: Sequence[Input],
        frames: Sequence[Checksums],
        ending: Ending,
    ) -> Recording:
        return Recording(
            format=1,
            game=self.game.name,
            verb=stage.verb.name,
            rules=self.rules(stage.verb),
            level=deal.level,
            intensity=deal.intensity,
            salt=deal.salt,
            player=player,
            setup=Built(**asdict(stage.setup)),
            limits=self.game.progression.limits,
            ending=ending,
            inputs=changes_in(inputs),
            trajectory=Trajectory.of(frames),
        )
