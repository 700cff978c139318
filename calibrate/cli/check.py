"""`calibrate check`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from calibrate.cli.options import Jobs, Json, Levels, Scheduler
from calibrate.cli.output import columns, printable, raise_failures, staleness
from calibrate.phrases import count
from calibrate.replay.command import command_for

if TYPE_CHECKING:
    from calibrate.check.result import Check, Conformance, Finding

MOST_FINDINGS_SHOWN = 10
MEANINGS = {
    "rules": "the rules keep their promises",
    "builds": "it can be played to an end",
    "reproduces": "a seed always plays the same",
    "depends_on_input": "the bot's input matters",
    "depends_on_seed": "seeds play differently",
    "observing": "recording changes nothing",
    "needs_input": "it does not clear itself",
    "clearable": "it can be won",
    "assertions": "your own assertions hold",
    "dealt": "every type and tag is used",
    "skill_order": "better players do better",
    "width": "it is built at the right width",
    "stuck": "no run gets stuck",
    "first_timer": "a newcomer scores soon",
    "caps": "a limit only ends runs",
}


def check(
    levels: Levels = None, jobs: Jobs = None, scheduler: Scheduler = None, json: Json = False
) -> None:
    """Look for faults in the game and its bots that would make clear rates wrong."""
    from calibrate.check.run import check
    from calibrate.measure.runner import Workers
    from calibrate.project.folder import Project

    workers = Workers(jobs, scheduler, show_progress=True)
    result = check(Project.find(), levels=levels, workers=workers)
    print(_document(result) if json else "\n\n".join(_paragraphs(result)))
    raise_failures(result.failures)
    raise typer.Exit(0 if result.passed else 1)


def _document(result: "Conformance") -> str:
    from pydantic_core import to_json

    document = result.model_dump(mode="json")
    for written, check in zip(document["checks"], result.checks, strict=True):
        for row, found in zip(written["findings"], check.findings, strict=True):
            row["replay"] = _replay(found)
    return to_json(document).decode()


def _replay(found: "Finding") -> str | None:
    if found.level is None or found.seed is None or found.profile is None:
        return None
    return command_for(
        found.level, found.seed, found.profile, found.intensity, found.salt, found.knobs
    )


def _paragraphs(result: "Conformance") -> Iterator[str]:
    if not result.levels:
        yield "Failed: nothing was checked, since the game lists no levels."
        return
    ran = [check for check in result.checks if not check.skipped]
    for figures in (figures for check in ran for figures in check.figures):
        yield f"{figures.title}:\n{columns(figures.header, figures.rows)}"
    rows = (
        [check.name, *(_cell(check, verb) for verb in result.levels), MEANINGS[check.name]]
        for check in ran
    )
    yield "Levels that pass, of those checked:\n" + columns(("check", *result.levels, ""), rows)
    remarks = [f"Skipped {one.name}: {one.skipped}." for one in result.checks if one.skipped]
    remarks += [f"Note on {one.name}: {one.note}." for one in ran if one.note]
    if remarks:
        yield "\n".join(remarks)
    if result.stale:
        yield "\n".join(
            (
                "The table that was checked is out of date. Run `calibrate tune`.",
                *staleness(result.stale),
            )
        )
    yield from (_findings(check) for check in ran if check.findings)
    findings = sum(len(check.findings) for check in ran)
    yield (
        f"{'Passed' if result.passed else 'Failed'}: {count(len(ran), 'check')} on "
        f"{count(sum(result.levels.values()), 'level')} of {printable(result.game)}, "
        f"{len(result.checks) - len(ran)} skipped, {count(findings, 'finding')}."
    )


def _cell(check: "Check", verb: str) -> str:
    return f"{check.passing(verb)}/{check.checked[verb]}" if verb in check.checked else "-"


def _findings(check: "Check") -> str:
    from calibrate.project.level_set import name_levels

    shown, rest = check.findings[:MOST_FINDINGS_SHOWN], check.findings[MOST_FINDINGS_SHOWN:]
    lines = [f"Failed {check.name}:"]
    lines += [line for found in shown for line in _finding(found)]
    if rest:
        levels = [found.level for found in rest if found.level is not None]
        lines.append(f"  And {len(rest)} more, on {name_levels(levels)}. --json has them all.")
    return "\n".join(map(printable, lines))


def _finding(found: "Finding") -> Iterator[str]:
    where = ""
    if found.level is not None:
        trial = f", {found.profile} bot, seed {found.seed}" if found.seed else ""
        what = f"Level {found.level} ({found.verb})"
        if found.of_whole_verb:
            what = f"All {found.verb} levels, such as level {found.level}"
        where = f"{what}, layout seed {found.salt}{trial}: "
    yield f"  {where}{found.problem}."
    yield f"    Likely cause: {found.likely_cause}" + "." * (not found.likely_cause.endswith("?"))
    if command := _replay(found):
        yield f"    Replay it: {command}"
