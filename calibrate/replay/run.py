"""`replay`: play one trial or one recording again, and keep it as a file or as pictures."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from calibrate.errors import GameError, InputError
from calibrate.games import Event, Play
from calibrate.games.interface import Number
from calibrate.games.launch import Launcher
from calibrate.kit.profiles import BOT, PARAMETERS, Profile, with_parameters
from calibrate.kit.stage import Frames, Stage
from calibrate.measure.supervisor import Supervisor
from calibrate.plan import ProjectPlan, resolve
from calibrate.project.folder import Project
from calibrate.replay.loaded_game import LoadedGame, isolating_game_code
from calibrate.replay.pictures import RunPictures
from calibrate.replay.playback import Divergence, ending_of, play_back
from calibrate.replay.recording import (
    Ending,
    Player,
    Recording,
    checksums,
    read_recording,
    write_recording,
)
from calibrate.replay.trial import Trial


@dataclass(frozen=True)
class Outputs:
    """The files to write. With `seen`, pictures show what the bot saw beside what was true."""

    recording: Path | None = None
    gif: Path | None = None
    sheet: Path | None = None
    seen: bool = False

    def __post_init__(self) -> None:
        if self.seen and not (self.gif or self.sheet):
            raise InputError(
                "--seen adds the bot's view to a picture. Add --gif FILE or --sheet FILE."
            )

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.recording, self.gif, self.sheet) if path]


class Replay(BaseModel):
    """`ticks` and `rules` are null unless the game is made with the kit.

    After a `divergence`, `ending` is null: playback stopped there.
    """

    level: int
    verb: str
    intensity: float
    salt: int
    knobs: dict[str, Number]
    width: Number | None
    player: Player
    ending: Ending | None
    events: list[Event] | None
    ticks: int | None = None
    rules: str | None = None
    recorded_rules: str | None = None
    divergence: Divergence | None = None
    files: list[Path] = []


def replay(project: Project, trial: Trial, outputs: Outputs | None = None) -> Replay:
    """Play one trial of a bot. Only a kit game can be recorded or drawn."""
    outputs = outputs or Outputs()
    with isolating_game_code():
        if outputs.paths:
            loaded: LoadedGame | None = LoadedGame.require(project, "Saving a recording or picture")
        else:
            loaded = LoadedGame.find(project)
        if loaded:
            return _play_and_save(loaded, *_record(loaded, trial.request(loaded.plan)), outputs)
    with closing(Supervisor(Launcher.of(project))) as game:
        return _replay_by_protocol(game, resolve(project, game.describe()), trial)


def replay_file(
    project: Project, path: Path, outputs: Outputs | None = None, *, new_rules: bool = False
) -> Replay:
    """Play a recording back. One from other rules is refused, unless `new_rules`."""
    recording = read_recording(path)
    with isolating_game_code():
        loaded = LoadedGame.require(project, "Playing a recording back")
        stage = loaded.rebuild_level(recording, path, new_rules=new_rules)
        return _play_and_save(loaded, stage, recording, outputs or Outputs())


def _record(loaded: LoadedGame, request: Play) -> tuple[Stage, Recording]:
    try:
        stage = loaded.game.stage(request)
    except GameError as error:
        # The kit has refused a number that the user typed.
        raise InputError(str(error)) from error
    profile = loaded.game.profile(request.profile)
    [run] = stage.record(profile, request.seeds)
    names = PARAMETERS if profile.source == BOT else ()
    parameters = {name: getattr(profile.human, name) for name in names}
    player = Player(kind="bot", name=request.profile, seed=request.seeds[0], parameters=parameters)
    frames = [checksums(bodies, stage.verb.kind_names) for bodies in run.frames]
    ending = ending_of(run.result)
    return stage, Recording.of(loaded.game, request, stage, player, run.inputs, frames, ending)


def _play_and_save(
    loaded: LoadedGame, stage: Stage, recording: Recording, outputs: Outputs
) -> Replay:
    playback = play_back(stage, recording)
    seen = _seen(stage, recording, playback.ticks) if outputs.seen else None
    if outputs.recording:
        # One that plays back exactly is as much a recording of today's rules.
        rules = recording.rules if playback.divergence else loaded.rules(stage.verb)
        write_recording(outputs.recording, recording.model_copy(update={"rules": rules}))
    pictures = RunPictures(stage, recording, playback, seen)
    if outputs.gif:
        pictures.save_gif(outputs.gif)
    if outputs.sheet:
        pictures.save_sheet(outputs.sheet)
    return Replay(
        level=recording.level,
        verb=recording.verb,
        intensity=recording.intensity,
        salt=recording.salt,
        knobs=recording.setup.knobs,
        width=recording.setup.width,
        player=recording.player,
        ending=playback.ending,
        events=playback.events,
        ticks=playback.ticks,
        rules=loaded.rules(stage.verb),
        recorded_rules=recording.rules,
        divergence=playback.divergence,
        files=outputs.paths,
    )


def _seen(stage: Stage, recording: Recording, ticks: int) -> Frames:
    """Percepts are not kept. The bot plays again, and must make the very same inputs."""
    player = recording.player
    if player.seed is None or player.parameters.keys() != PARAMETERS.keys():
        raise InputError(
            f"--seen: this run was played by {str(player)!r}, and only a bot with simulated "
            "eyesight (the human model) has a view to draw. Remove --seen."
        )
    [run] = stage.record(with_parameters(Profile(source=BOT), player.parameters), [player.seed])
    if run.inputs[:ticks] != recording.each_input()[:ticks]:
        raise InputError(
            "--seen: the bot no longer plays as it did in this recording, so what it saw then "
            "cannot be shown. Remove --seen."
        )
    return run.seen


def _replay_by_protocol(game: Supervisor, plan: ProjectPlan, trial: Trial) -> Replay:
    request, verb = trial.request(plan), plan.level(trial.level).verb
    if "prepare" in plan.game.capabilities:
        game.prepare(verb)
    reply = {name: column[0] for name, column in game.play(request).columns().items()}
    return Replay(
        level=request.level,
        verb=verb,
        intensity=request.intensity,
        salt=request.salt,
        knobs=request.knobs,
        width=request.width or plan.game.design_width,
        player=Player(kind="bot", name=request.profile, seed=trial.seed),
        ending=Ending(
            outcome=reply["outcomes"],
            seconds=reply.get("seconds"),
            progress=reply.get("progress"),
            cause=reply.get("causes"),
        ),
        events=reply.get("events"),
    )
