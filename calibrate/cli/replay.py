"""`calibrate replay`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibrate.cli.options import Json
from calibrate.cli.output import printable, prose
from calibrate.errors import InputError
from calibrate.phrases import count

if TYPE_CHECKING:
    from calibrate.replay.run import Replay

MOST_SHOWN = 12


def replay(
    what: Annotated[
        str, typer.Argument(metavar="LEVEL|FILE", help="A level's number, or a recording.")
    ],
    solution: Annotated[
        bool,
        typer.Option("--solution", help="Show the solver's winning line, or why it has none."),
    ] = False,
    seed: Annotated[int | None, typer.Option(help="Which of the bot's trials; 1 if unset.")] = None,
    profile: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The bot that plays; if unset, the one used for tuning."),
    ] = None,
    intensity: Annotated[
        float | None, typer.Option(help="The difficulty multiplier; the level's own if unset.")
    ] = None,
    salt: Annotated[
        int | None, typer.Option(help="The layout seed; the level's own if unset.")
    ] = None,
    knob: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE", help="Change one of the level's settings. May be repeated."
        ),
    ] = None,
    width: Annotated[
        float | None, typer.Option(help="The screen width; the design width if unset.")
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the recording (calibrate.kit games only)."),
    ] = None,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Save a GIF.")] = None,
    sheet: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Save up to twelve frames as one image, such as run.png."
        ),
    ] = None,
    seen: Annotated[
        bool,
        typer.Option(
            "--seen", help="Draw what the bot saw beside what was true (calibrate.kit games only)."
        ),
    ] = False,
    new_rules: Annotated[
        bool,
        typer.Option("--new-rules", help="Play a recording even if the game's rules have changed."),
    ] = False,
    json: Json = False,
) -> None:
    """Show a bot's trial, a level's solution or a recording, as text, a GIF or an image.

    A game that gives its rules is shown move by move, through its `show`. A game built with
    calibrate.kit can be drawn and recorded. For any other game, this prints how the trial ended.
    """
    from calibrate.project.folder import Project
    from calibrate.replay.run import Outputs, replay, replay_file, replay_solution
    from calibrate.replay.trial import Trial

    outputs = Outputs(save, gif, sheet, seen)
    if what.isdecimal():
        if new_rules:
            raise InputError("--new-rules goes with a recording, not with a level. Remove it.")
        knobs = dict(map(_knob, knob or ()))
        trial = Trial(
            int(what), 1 if seed is None else seed, profile, intensity, salt, knobs, width
        )
        result = (replay_solution if solution else replay)(Project.find(), trial, outputs)
    elif solution:
        raise InputError(f"--solution needs a level's number, and `{what}` is not one.")
    elif any(option is not None for option in (seed, profile, intensity, salt, knob, width)):
        raise InputError(
            f"{what}: is not a level's number, and a recording has its own settings. Give a "
            "number, or remove --seed, --profile, --intensity, --salt, --knob and --width."
        )
    else:
        result = replay_file(Project.find(), Path(what), outputs, new_rules=new_rules)
    if json:
        print(result.model_dump_json())
    else:
        has_rules = result.turns or result.solution
        lines = _turn_lines(result) if has_rules else map(printable, _outcome_lines(result))
        saved = (printable(f"Saved {path}") for path in result.files)
        print(f"{result.title}.", *lines, *saved, sep="\n")
    raise typer.Exit(1 if result.divergence else 0)


def _knob(written: str) -> tuple[str, float]:
    name, _, value = written.rpartition("=")
    try:
        return name.strip(), float(value)
    except ValueError as error:
        raise InputError(f"--knob {written}: should be NAME=VALUE, such as gap=120.") from error


def _turn_lines(result: "Replay") -> Iterator[str]:
    from calibrate.replay.text import for_terminal
    from calibrate.replay.turns import HOW_TO_SHOW, standing, worth_listing

    has_pictures = result.has_pictures
    for turn in worth_listing(result.turns or ()):
        status = ", ".join(standing(turn.progress, turn.score))
        headline = f"{turn.headline}  ({status})" if status else turn.headline
        if has_pictures:
            yield from ("", headline, for_terminal(turn.picture or ""))
        else:
            yield f"  {headline}"
    yield ""
    yield from map(prose, _ending_lines(result))
    if result.turns and not has_pictures:
        yield prose(f"To see the board after each move, {HOW_TO_SHOW}")


def _ending_lines(result: "Replay") -> Iterator[str]:
    from calibrate.replay.turns import standing

    if solution := result.solution:
        yield solution.in_words(result.moves, result.move_limit)
        if solution.start_varies and solution.verdict != "uncertain":
            yield (
                "The level starts differently in each attempt, so this holds only for seed "
                f"{result.player.seed}. Try another with --seed N."
            )
    elif ending := result.ending:
        is_real_time = any(turn.events is not None for turn in result.turns or ())
        moves = count(result.moves or 0, "tick" if is_real_time else "move")
        moves += "" if result.move_limit is None else f" of the {result.move_limit:,} allowed"
        details = ", ".join((moves, *standing(ending.progress, result.score)))
        yield f"Outcome: {ending.headline} after {details}."
        label = "Estimated time for a person" if result.seconds_are_estimates else "Time"
        yield f"{label}: {ending.seconds:,.0f} s."


def _outcome_lines(result: "Replay") -> Iterator[str]:
    if result.recorded_rules != result.rules:
        yield (
            f"The rules have changed since this was recorded (checksum {result.recorded_rules}, "
            f"now {result.rules})."
        )
    if divergence := result.divergence:
        fields = _first_few(divergence.fields)
        yield (
            f"Differs from the recording at tick {divergence.tick} "
            f"({divergence.seconds:.2f} s), in {fields}."
        )
    else:
        yield f"Outcome: {result.ending}."
    moments = defaultdict(list)
    for event in result.events or ():
        moments[event.name].append(f"{event.seconds:.2f} s")
    yield from (f"  {name} at {_first_few(times)}" for name, times in moments.items())
    if result.ticks is None:
        yield "Pictures need a game built with `calibrate.kit`, or one that gives its rules."
    elif not divergence:
        yield f"All {result.ticks:,} ticks played back exactly."
        if not result.files:
            yield "To see it, add --gif FILE or --sheet FILE."


def _first_few(names: list[str]) -> str:
    rest = len(names) - MOST_SHOWN
    return ", ".join(names[:MOST_SHOWN]) + (f" and {rest} more" if rest > 0 else "")
