"""`calibrate replay`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibrate.cli.options import Json
from calibrate.cli.output import printable
from calibrate.errors import InputError

if TYPE_CHECKING:
    from calibrate.replay.run import Replay

MOST_SHOWN = 12


def replay(
    what: Annotated[
        str, typer.Argument(metavar="LEVEL|FILE", help="A level's number, or a recording.")
    ],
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
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the recording.")] = None,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Save a GIF.")] = None,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save twelve frames as one image, such as run.png."),
    ] = None,
    seen: Annotated[
        bool, typer.Option("--seen", help="Draw what the bot saw beside what was true.")
    ] = False,
    new_rules: Annotated[
        bool,
        typer.Option("--new-rules", help="Play a recording even if the game's rules have changed."),
    ] = False,
    json: Json = False,
) -> None:
    """Replay a bot's trial or a recording, and save it as a GIF or an image."""
    from calibrate.project.folder import Project
    from calibrate.replay.run import Outputs, replay, replay_file
    from calibrate.replay.trial import Trial

    outputs = Outputs(save, gif, sheet, seen)
    if what.isdecimal():
        if new_rules:
            raise InputError("--new-rules goes with a recording, not with a level. Remove it.")
        knobs = dict(map(_knob, knob or ()))
        trial = Trial(
            int(what), 1 if seed is None else seed, profile, intensity, salt, knobs, width
        )
        result = replay(Project.find(), trial, outputs)
    elif any(option is not None for option in (seed, profile, intensity, salt, knob, width)):
        raise InputError(
            f"{what}: is not a level's number, and a recording has its own settings. Give a "
            "number, or remove --seed, --profile, --intensity, --salt, --knob and --width."
        )
    else:
        result = replay_file(Project.find(), Path(what), outputs, new_rules=new_rules)
    print(result.model_dump_json() if json else "\n".join(map(printable, _lines(result))))
    raise typer.Exit(1 if result.divergence else 0)


def _knob(written: str) -> tuple[str, float]:
    name, _, value = written.rpartition("=")
    try:
        return name.strip(), float(value)
    except ValueError as error:
        raise InputError(f"--knob {written}: should be NAME=VALUE, such as gap=120.") from error


def _lines(result: "Replay") -> Iterator[str]:
    # A kit game's knobs are its whole recipe. Any other game's are only those that were sent.
    sent = result.knobs if result.ticks is None else {}
    knobs = "".join(f", {name} {value:g}" for name, value in sent.items())
    yield (
        f"Level {result.level} ({result.verb}), intensity {result.intensity:g}{knobs}, "
        f"layout seed {result.salt}, played by {result.player}."
    )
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
        yield "Recordings and pictures need a game built with `calibrate.kit`."
    elif not divergence:
        yield f"All {result.ticks:,} ticks played back exactly."
        if not result.files:
            yield "To see it, add --gif FILE or --sheet FILE."
    yield from (f"Saved {path}" for path in result.files)


def _first_few(names: list[str]) -> str:
    rest = len(names) - MOST_SHOWN
    return ", ".join(names[:MOST_SHOWN]) + (f" and {rest} more" if rest > 0 else "")
