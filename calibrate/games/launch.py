"""Start a project's game, and refuse one that is not the game that ships."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from calibrate.children import python_server
from calibrate.children.child import Child
from calibrate.errors import GameError, InputError
from calibrate.fingerprints import text_digest
from calibrate.games.build import built
from calibrate.games.interface import RULES, Description, Level, Play, with_fingerprints
from calibrate.games.process import Json, ProcessGame
from calibrate.games.python import serve_command
from calibrate.games.rules.game import bot_digest
from calibrate.games.sources import Sources
from calibrate.games.typed_request import read_request
from calibrate.project.config import GameSettings
from calibrate.project.files import validate
from calibrate.project.folder import SCRATCH_FOLDER, TABLES_FOLDER, Project
from calibrate.project.location import CONFIG_FILE
from calibrate.project.table import read_table

MOST_LEVELS = 50_000


class NoLevels(GameError):
    """The game answers, but has nothing to measure."""


@dataclass(frozen=True)
class Launcher:
    """All that a worker needs to start its own copy of the game."""

    # Not a Path, since one that is pickled on Windows cannot be loaded on Linux, nor the reverse.
    folder: str
    settings: GameSettings
    exports: tuple[str, ...]

    @classmethod
    def of(cls, project: Project) -> Self:
        exports = tuple(project.config.export.paths.values())
        return cls(str(project.root), project.config.game, exports)

    @property
    def root(self) -> Path:
        return Path(self.folder)

    def start(self) -> ProcessGame:
        settings = self.settings
        command = settings.command or serve_command(str(settings.python), self._generated())
        return ProcessGame(
            command,
            self.root,
            settings.timeout_seconds,
            settings.transport,
            runs_bot=not settings.command,
        )

    def describe(self, game: ProcessGame) -> Description:
        """The game's description, with the named sources hashed into every fingerprint."""
        sources = self.sources()
        with built(self.settings.build, self.root, sources.digest):
            description = game.describe()
        self._check_width(description)
        if not description.levels:
            raise NoLevels("The game's reply to `describe` lists no levels.")
        if len(description.levels) > MOST_LEVELS:
            raise InputError(
                f"The game lists {len(description.levels):,} levels, and the limit is "
                f"{MOST_LEVELS:,}. List fewer, or split them between projects."
            )
        if sources.editor_files:
            # A table that was tuned with these files counted stays current until a source changes.
            counting_all = _fingerprinted(description, sources.digest_with_editor_files)
            if self._is_in_table(counting_all):
                return counting_all
        return _fingerprinted(description, sources.digest)

    def sources(self) -> Sources:
        return Sources.named(self.settings.sources, self.root, self._generated())

    def _generated(self) -> list[Path]:
        """What the tool writes. Were it hashed, every tune would make itself stale."""
        names = (TABLES_FOLDER, SCRATCH_FOLDER, *self.exports)
        return [(self.root / name).resolve() for name in names]

    def _is_in_table(self, description: Description) -> bool:
        path = self.root / TABLES_FOLDER / "levels.json"
        rows = read_table(path).levels if path.exists() else []
        tuned_for = {row.tuned_for.fingerprint for row in rows if row.tuned_for}
        return any(level.fingerprint in tuned_for for level in description.levels)

    def _check_width(self, description: Description) -> None:
        ships, builds = self.settings.ship_width, description.design_width
        if ships is None or ships == builds:
            return
        key = f"{self.root / CONFIG_FILE}: game.ship_width: is {ships:g}"
        if builds is None:
            raise InputError(
                f"{key}, but the game does not say what width it builds at. "
                "Add `design_width` to its reply to `describe`, or remove `ship_width`."
            )
        raise InputError(
            f"{key}, but the game builds its levels at width {builds:g}, so the bots would "
            "measure a game that nobody plays. Make the two agree."
        )


@contextmanager
def head_start(project: Project, server: Child | None) -> Iterator[ProcessGame]:
    """A copy of the game that loads in a waiting `server`, while the caller does.

    One that has `sources` must not, since they are hashed and built first.
    """
    launcher = Launcher.of(project)
    with closing(launcher.start()) as game:
        if server and launcher.settings.python and not launcher.settings.sources:
            game.begin_in(server, game.command[len(python_server.COMMAND) :])
        yield game


def _fingerprinted(description: Description, sources_digest: str) -> Description:
    if sources_digest:
        description = with_fingerprints(description, partial(_combined, sources_digest))
    if RULES in description.capabilities:
        bot = bot_digest(description)
        return with_fingerprints(description, lambda one: one.fingerprint and _combined(bot, one))
    return description


def _combined(digest: str, level: Level) -> str:
    return text_digest(f"{digest}/{level.fingerprint}".encode())


def send(project: Project, *request: str) -> tuple[Json, str]:
    """A fresh process's reply to one request, and the end of its standard error."""
    message = read_request(request)
    message.pop("id", None)
    launcher = Launcher.of(project)
    build = launcher.settings.build
    digest = launcher.sources().digest if build else ""
    with built(build, project.root, digest), closing(launcher.start()) as game:
        if message["op"] != "describe":
            description = game.describe()
            if message["op"] == "play" and RULES in description.capabilities:
                trials = game.play(validate(message, Play, "The request"))
                return trials.model_dump(mode="json", exclude_none=True), game.log_tail
        return game.ask(message), game.log_tail
