"""`replay`: play a trial, a solution or a recording, and keep it as a file or as pictures."""

import logging
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel

from calibrate.errors import GameError, InputError
from calibrate.games import Description, Event, Play, Trials
from calibrate.games.interface import PERFECT_PROFILE, RULES, Number
from calibrate.games.launch import Launcher
from calibrate.kit.profiles import BOT, PARAMETERS, Profile, with_parameters
from calibrate.kit.stage import Frames, Stage
from calibrate.measure.supervisor import Supervisor
from calibrate.phrases import count
from calibrate.plan import ProjectPlan, resolve
from calibrate.project.folder import Project
from calibrate.replay.loaded_game import (
    LoadedGame,
    isolating_game_code,
    needs_kit,
    needs_rules_or_kit,
)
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
from calibrate.replay.text import safe_name
from calibrate.replay.trial import Trial
from calibrate.replay.turn_pictures import TurnPictures
from calibrate.replay.turns import HOW_TO_SHOW, ShownTurn, Verdict, shown_turns

log = logging.getLogger(__name__)

NO_RECORDING_NEEDED = (
    "`calibrate replay LEVEL --seed N` plays the same trial every time, and --json prints it as "
    "data that you can keep."
)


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

    `turns`, `moves`, `score` and `move_limit` are null unless the game gives its rules.
    `ending` is null after a `divergence`, and where a `solution` has no winning line.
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
    turns: list[ShownTurn] | None = None
    moves: int | None = None
    score: float | None = None
    move_limit: int | None = None
    seconds_are_estimates: bool = False
    solution: Verdict | None = None
    files: list[Path] = []

    @property
    def title(self) -> str:
        # A kit game's knobs are its whole recipe. Any other game's are only those that were sent.
        sent = self.knobs if self.ticks is None else {}
        knobs = "".join(f", {name} {value:g}" for name, value in sent.items())
        player = "the solver" if self.solution else self.player
        return safe_name(
            f"Level {self.level} ({self.verb}), intensity {self.intensity:g}{knobs}, "
            f"layout seed {self.salt}, played by {player}"
        )

    @property
    def has_pictures(self) -> bool:
        return any(turn.picture for turn in self.turns or ())


def replay(project: Project, trial: Trial, outputs: Outputs | None = None) -> Replay:
    """Play one trial of a bot. It can be drawn if the game gives its rules or uses the kit."""
    outputs = outputs or Outputs()
    with isolating_game_code():
        if loaded := LoadedGame.find(project):
            return _play_and_save(loaded, *_record(loaded, trial.request(loaded.plan)), outputs)
    with closing(Supervisor(Launcher.of(project))) as game:
        plan = resolve(project, game.describe())
        _check_outputs(project, plan.game, outputs)
        request, result = _prepare(game, plan, trial)
        if RULES not in plan.game.capabilities:
            return _with_outcome(result, game.play(request))
        rules = game.rules(request)
        (played,) = rules.playthroughs(request)
        result.move_limit = rules.simulator(request).move_limit
    result.turns = shown_turns(played.line or ())
    result.moves, result.score = played.moves, played.score
    result.ending = Ending(
        outcome=played.outcome,
        seconds=round(played.seconds, 3),
        progress=played.progress,
        cause=played.cause,
    )
    return _draw_turns(result, outputs, result.ending.headline)


def replay_solution(project: Project, trial: Trial, outputs: Outputs | None = None) -> Replay:
    """Solve a level of a game that gives its rules. Only a winning line is drawn."""
    outputs = outputs or Outputs()
    if trial.profile:
        raise InputError("--solution shows the solver's line, not a bot's. Remove --profile.")
    with closing(Supervisor(Launcher.of(project))) as game:
        plan = resolve(project, game.describe())
        if RULES not in plan.game.capabilities:
            raise InputError(
                "--solution needs a game that gives its rules to the built-in bot, and the game "
                f"named in {project.config_path} has a bot of its own. Remove --solution."
            )
        _check_outputs(project, plan.game, outputs)
        request, result = _prepare(game, plan, replace(trial, profile=PERFECT_PROFILE))
        rules = game.rules(request)
        found, simulator = rules.solve(request, trial.seed), rules.simulator(request)
    result.move_limit = simulator.move_limit
    result.solution = Verdict(
        verdict=found.verdict,
        shortest=found.shortest,
        states=found.states,
        start_varies=found.start_varies,
        hidden_state=simulator.hides,
        real_time=bool(plan.game.tick_seconds),
    )
    if not found.line:
        if outputs.paths:
            log.warning("There is no solution to draw, so no picture is saved.")
        return result
    result.turns = shown_turns(found.line)
    last = result.turns[-1]
    result.moves, result.score = last.moves, last.score
    progress = None if last.progress is None else 1.0
    result.ending = Ending(outcome="cleared", seconds=last.seconds, progress=progress)
    unit = "tick" if plan.game.tick_seconds else "move"
    return _draw_turns(result, outputs, f"solved in {count(last.moves, unit)}")


def replay_file(
    project: Project, path: Path, outputs: Outputs | None = None, *, new_rules: bool = False
) -> Replay:
    """Play a recording back. One from other rules is refused, unless `new_rules`."""
    recording = read_recording(path)
    with isolating_game_code():
        loaded = LoadedGame.require(project, "Playing a recording back", NO_RECORDING_NEEDED)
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
    _save_pictures(RunPictures(stage, recording, playback, seen), outputs)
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


def _check_outputs(project: Project, game: Description, outputs: Outputs) -> None:
    """For a game that is not made with the kit."""
    if outputs.recording:
        raise needs_kit(project, "Saving a recording (--save)", NO_RECORDING_NEEDED)
    if outputs.seen:
        raise needs_kit(project, "Drawing what the bot saw (--seen)", "Remove --seen.")
    if outputs.paths and RULES not in game.capabilities:
        raise needs_rules_or_kit(project, "Saving a picture")


def _prepare(game: Supervisor, plan: ProjectPlan, trial: Trial) -> tuple[Play, Replay]:
    """The trial's request, and all that is known of it before it is played."""
    request, verb = trial.request(plan), plan.level(trial.level).verb
    if "prepare" in plan.game.capabilities:
        game.prepare(verb)
    return request, Replay(
        level=request.level,
        verb=verb,
        intensity=request.intensity,
        salt=request.salt,
        knobs=request.knobs,
        width=request.width or plan.game.design_width,
        player=Player(kind="bot", name=request.profile, seed=trial.seed),
        ending=None,
        events=None,
        seconds_are_estimates=plan.game.seconds_are_estimates,
    )


def _with_outcome(result: Replay, trials: Trials) -> Replay:
    reply = {name: column[0] for name, column in trials.columns().items()}
    ending = Ending(
        outcome=reply["outcomes"],
        seconds=reply.get("seconds"),
        progress=reply.get("progress"),
        cause=reply.get("causes"),
    )
    return result.model_copy(update={"ending": ending, "events": reply.get("events")})


def _draw_turns(result: Replay, outputs: Outputs, ending: str) -> Replay:
    if outputs.paths and not result.has_pictures:
        raise InputError(f"There is no board to draw. For --gif and --sheet, {HOW_TO_SHOW}")
    _save_pictures(TurnPictures(result.turns or (), result.title, ending), outputs)
    return result.model_copy(update={"files": outputs.paths})


def _save_pictures(pictures: RunPictures | TurnPictures, outputs: Outputs) -> None:
    if outputs.gif:
        pictures.save_gif(outputs.gif)
    if outputs.sheet:
        pictures.save_sheet(outputs.sheet)
