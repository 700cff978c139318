"""`calibrate playtest`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from calibrate.cli.options import Jobs, Json, Scheduler
from calibrate.cli.output import columns, prose, raise_failures
from calibrate.cli.telemetry_options import Files, ReadingFlags, Table, with_reading_options
from calibrate.phrases import count

if TYPE_CHECKING:
    from calibrate.audit.playtest.result import Playtest

MOST_ROWS = 10


@with_reading_options
def playtest(
    people: Annotated[int, typer.Option(metavar="N", help="How many testers you have.")],
    minutes: Annotated[float, typer.Option(metavar="M", help="How long each of them will play.")],
    files: Files = None,
    seconds: Annotated[
        float | None,
        typer.Option(
            metavar="S", help="How long an attempt takes. Default: players' time, or the bot's."
        ),
    ] = None,
    levels: Annotated[
        str | None, typer.Option(metavar="1-50,72", help="Testers can play only these levels.")
    ] = None,
    table: Table = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
    **reading: Unpack[ReadingFlags],
) -> None:
    """Choose the levels that people should play, so that their results help the table most."""
    from calibrate.audit.playtest.run import playtest
    from calibrate.measure.runner import Workers
    from calibrate.project.folder import Project
    from calibrate.telemetry import ReadOptions

    project = Project.find()
    result = playtest(
        project,
        files or (),
        people=people,
        minutes=minutes,
        seconds=seconds,
        levels=levels,
        table=table,
        reading=ReadOptions.of(project, **reading),
        workers=Workers(jobs, scheduler, show_progress=True),
    )
    print(result.model_dump_json() if json else "\n\n".join(paragraphs(result)))
    raise_failures(result.failures)


def paragraphs(plan: "Playtest") -> Iterator[str]:
    known = f"the {count(plan.attempts_known, 'attempt')} that you have"
    gain = f"about {plan.gain:.0f}" if plan.gain >= 1 else "less than one"
    yield prose(
        "On simulated players: "
        * plan.simulated
        + f"This playtest should bring {gain} more of your "
        f"{count(plan.tunable_levels, 'tunable level')} into band for players: "
        f"{plan.in_band_after / plan.tunable_levels:.0%} of them, up from "
        f"{plan.in_band_before / plan.tunable_levels:.0%}"
        + (
            f" with corrections from {known}. Both figures hold only if `calibrate audit` finds "
            "that players follow the bot well enough to correct it."
            if plan.attempts_known
            else ". With no telemetry yet, both figures are assumptions about how far a bot "
            "usually is from people. If yours is closer, there is less to gain."
        )
    )
    for number, group in enumerate(plan.groups, 1):
        who = f"Group {number}" if len(plan.groups) > 1 else "Everyone"
        people = "1 person" if group.people == 1 else f"{group.people:,} people"
        levels, spare = (", ".join(map(str, own)) for own in (group.levels, group.spare_levels))
        levels += f". If time is left: {spare}" * bool(spare)
        yield prose(f"{who} ({people}, about {group.minutes:.0f} minutes each): levels {levels}.")
    rows = [
        (one.level, one.verb, f"{one.people:,}", f"{one.minutes:.1f}", f"{one.gain:.2f}")
        for one in plan.levels[:MOST_ROWS]
    ]
    yield "The most useful levels. One level's result also corrects others like it:\n" + columns(
        ("level", "type", "people", "minutes each", "levels gained"), rows
    )
    yield from (prose(f"Note: {warning}") for warning in plan.warnings)
    yield prose(
        "Have people take their levels in order, each until they clear it or have tried "
        f"{plan.most_attempts} times, and stop when their time is up. Put "
        "the attempts in telemetry/, with the columns `player`, `level` and `outcome`. Then run "
        "`calibrate audit`."
    )
