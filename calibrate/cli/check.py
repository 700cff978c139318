"""`calibrate check`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from calibrate.cli.options import Jobs, Json, Levels, Scheduler
from calibrate.cli.output import columns, out_of_date, printable, raise_failures
from calibrate.cli.start import project_and_workers
from calibrate.phrases import count
from calibrate.replay.command import command_for

if TYPE_CHECKING:
    from calibrate.check.result import Check, Conformance, Finding

MOST_FINDINGS_SHOWN = 10
Strict = Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")]


def check(
    context: typer.Context,
    levels: Levels = None,
    strict: Strict = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Look for faults in the game and its bots that would make clear rates wrong."""
    project, workers = project_and_workers(context, jobs, scheduler)

    from calibrate.check.run import check

    result = check(project, levels=levels, strict=strict, workers=workers)
    print(_document(result) if json else "\n\n".join(_paragraphs(result)))
    raise_failures(result.failures)
    raise typer.Exit(0 if result.passed else 1)


def _document(result: "Conformance") -> str:
    from pydantic_core import to_json

    document = result.model_dump(mode="json")
    for written, check in zip(document["checks"], result.checks, strict=True):
        rows = (*written["findings"], *written["warnings"])
        for row, found in zip(rows, (*check.findings, *check.warnings), strict=True):
            row["replay"] = _replay(found)
    return to_json(document).decode()


def _replay(found: "Finding") -> str | None:
    if found.level is None or found.seed is None or found.profile is None:
        return None
    return command_for(
        found.level, found.seed, found.profile, found.intensity, found.salt, found.knobs
    )


def _paragraphs(result: "Conformance") -> Iterator[str]:
    from calibrate.check.run import CHECKS

    if not result.levels:
        yield "Failed: nothing was checked, since the game lists no levels."
        return
    ran = [check for check in result.checks if not check.skipped]
    for figures in (figures for check in ran for figures in check.figures):
        yield f"{figures.title}:\n{columns(figures.header, figures.rows)}"
    rows = (
        [check.name, *(_cell(check, verb) for verb in result.levels), CHECKS[check.name].meaning]
        for check in ran
    )
    yield "Levels that pass, of those checked:\n" + columns(("check", *result.levels, ""), rows)
    remarks = [f"Skipped {one.name}: {one.skipped}." for one in result.checks if one.skipped]
    remarks += [f"Note on {one.name}: {one.note}." for one in ran if one.note]
    if remarks:
        yield "\n".join(remarks)
    yield from out_of_date(result.stale, {*result.locked})
    yield from (_listed(f"Warning from {one.name}:", one.warnings) for one in ran if one.warnings)
    yield from (_listed(f"Failed {one.name}:", one.findings) for one in ran if one.findings)
    tally = count(sum(len(check.findings) for check in ran), "finding")
    if warnings := sum(len(check.warnings) for check in ran):
        tally += f", {count(warnings, 'warning')}"
        tally += ". With --strict, a warning fails too" * (not result.strict)
    yield (
        f"{'Passed' if result.passed else 'Failed'}: {count(len(ran), 'check')} on "
        f"{count(sum(result.levels.values()), 'level')} of {printable(result.game)}, "
        f"{len(result.checks) - len(ran)} skipped, {tally}."
    )


def _cell(check: "Check", verb: str) -> str:
    return f"{check.passing(verb)}/{check.checked[verb]}" if verb in check.checked else "-"


def _listed(heading: str, findings: Sequence["Finding"]) -> str:
    from calibrate.project.level_set import name_levels

    groups: dict[tuple[object, ...], list[Finding]] = {}
    for index, found in enumerate(findings):
        # What several levels have word for word is said once, unless each has a trial to replay.
        key = (
            (found.verb, found.problem.partition(":")[0])
            if found.of_whole_verb
            else (found.problem, found.likely_cause, found.seed and index + 1)
        )
        groups.setdefault(key, []).append(found)
    shown, hidden = (
        [*groups.values()][:MOST_FINDINGS_SHOWN],
        [*groups.values()][MOST_FINDINGS_SHOWN:],
    )
    lines = [heading, *(line for group in shown for line in _finding(*group))]
    if rest := [found for group in hidden for found in group]:
        levels = [found.level for found in rest if found.level is not None]
        lines.append(f"  And {len(rest)} more, on {name_levels(levels)}. --json has them all.")
    return "\n".join(map(printable, lines))


def _finding(found: "Finding", *alike: "Finding") -> Iterator[str]:
    from calibrate.project.level_set import name_levels

    where = ""
    if alike and not found.of_whole_verb:
        levels = name_levels(one.level for one in (found, *alike) if one.level is not None)
        where = "" if found.problem.startswith(levels) else f"{levels}: "
    elif found.level is not None:
        trial = f", {found.profile} bot, seed {found.seed}" if found.seed else ""
        what = f"Level {found.level} ({found.verb})"
        if found.of_whole_verb:
            what = f"All {found.verb} levels, such as level {found.level}"
        where = f"{what}, layout seed {found.salt}{trial}: "
    sentence = f"{where}{found.problem}."
    yield f"  {sentence[0].upper()}{sentence[1:]}" if where or alike else f"  {sentence}"
    yield f"    Likely cause: {found.likely_cause}" + "." * (not found.likely_cause.endswith("?"))
    if command := _replay(found):
        yield f"    Replay it: {command}"
