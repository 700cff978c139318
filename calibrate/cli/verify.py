"""`calibrate verify`."""

from collections.abc import Iterator
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from calibrate.cli.options import Jobs, Json, Levels, Scheduler
from calibrate.cli.output import columns, out_of_date, printable, raise_failures
from calibrate.cli.start import project_and_workers
from calibrate.phrases import RUNS, count, figure, span
from calibrate.replay.command import command_for

if TYPE_CHECKING:
    from calibrate.verify.result import LevelVerdict, Verification

# For this few levels, the verdict of each is more use than a summary.
MOST_LEVELS_LISTED = 20


def verify(
    context: typer.Context,
    levels: Levels = None,
    trials: Annotated[
        int | None, typer.Option(metavar="N", help="Play exactly this many trials a level.")
    ] = None,
    every_level: Annotated[
        bool, typer.Option("--all", help="List every level, not only those that need attention.")
    ] = False,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Play every trial again, and reuse no stored one.")
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Play the levels as they ship, on new seeds, and say which are in their band."""
    project, workers = project_and_workers(context, jobs, scheduler)

    from calibrate.verify.run import verify

    result = verify(project, levels=levels, trials=trials, fresh=fresh, workers=workers)
    print(_document(result) if json else "\n\n".join(_paragraphs(result, every_level)))
    raise_failures(result.failures)
    raise typer.Exit(0 if result.passed else 1)


def _document(result: "Verification") -> str:
    from pydantic_core import to_json

    document = result.model_dump(mode="json")
    for row, one in zip(document["levels"], result.levels, strict=True):
        row["replay"] = _replay(one)
    return to_json(document).decode()


def _replay(one: "LevelVerdict") -> str | None:
    if one.lost_seed is None:
        return None
    return command_for(one.level, one.lost_seed, one.profile, one.intensity, one.salt, one.knobs)


def _paragraphs(result: "Verification", every_level: bool) -> Iterator[str]:
    from calibrate.cli.star_summary import stars_earned
    from calibrate.project.level_set import name_levels

    if result.refused:
        problems = ((one.level, "; ".join(one.problems)) for one in result.levels if one.problems)
        yield (
            f"Failed: {name_levels(result.refused)} must not ship, whatever the clear rate.\n"
            f"{columns(('level', 'problem'), problems)}\n"
            "`calibrate tune` looks for another layout. If it finds none, mend the level generator."
        )
    counts, total = result.counts, len(result.levels) + len(result.failures)
    failed = f", {len(result.failures)} on which the game failed" if result.failures else ""
    if "off_target" in counts:
        failed = f", {counts['off_target']} off another target{failed}"
    if result.refused:
        failed += f". Of all these, {len(result.refused)} must not ship"
    width = "" if result.width is None else f", at screen width {result.width:g}"
    yield (
        f"{counts['in_band']} of {count(total, 'level')} in band: {counts['too_easy']} above "
        f"(too easy), {counts['too_hard']} below (too hard), {counts['undecided']} undecided"
        f"{failed}.\n"
        f"Measured on {count(sum(one.trials for one in result.levels), 'trial')} "
        f"of {printable(result.game)}{width}. {_played(result)}"
    )
    yield from result.warnings
    if not result.has_table:
        yield "There is no table yet, so these are the untuned levels."
    every_level |= total <= MOST_LEVELS_LISTED
    if listed := [one for one in result.levels if every_level or one.verdict != "in_band"]:
        header: tuple[str, ...] = (
            "level",
            "type",
            "verdict",
            "rate",
            "95% interval",
            "band",
            "trials",
            "",
        )
        yield columns(header, map(_row, listed))
    if rows := [row for one in listed for row in _target_rows(one, result, every_level)]:
        header = "level", "median of", "verdict", "median", "95% interval", "should be", "runs"
        yield f"Targets:\n{columns(header, rows)}"
    yield from _extra_allowances(result.levels, every_level)
    yield from stars_earned(result.levels, every_level)
    if any(one.medians.keys() - {"progress"} for one in listed):
        yield _medians(listed, estimated=result.seconds_are_estimates)
    doubtful = (one for one in listed if one.verdict != "in_band")
    if commands := [f"  {printable(command)}" for one in doubtful if (command := _replay(one))]:
        yield "\n".join(("To see a trial that the bot lost:", *commands))
    if result.far_out:
        yield f"Over ten points outside the band: {name_levels(result.far_out, most_spans=total)}."
    if mistimed := [one for one in result.levels if one.duration]:
        median = "estimated median" if result.seconds_are_estimates else "median"
        yield "A clear takes too long, or too little:\n" + columns(
            ("level", "type", median, "should be"), map(_duration_row, mistimed)
        )
    yield from out_of_date(result.stale, {*result.locked})
    if result.unexcused:
        yield f"Failed: out of band: {name_levels(result.unexcused)}.\n{' '.join(_cures(result))}"
    if result.needlessly_excused:
        yield (
            f"Failed: in band, yet allowed to miss: {name_levels(result.needlessly_excused)}.\n"
            "Remove each from `may_miss_band` under [ledger] in calibrate.toml."
        )


def _cures(result: "Verification") -> Iterator[str]:
    from calibrate.project.level_set import name_levels

    out = {*result.unexcused}
    locked = out & {*result.locked}
    missed = out & {*result.missed_by_tune} - locked
    if out - locked - missed:
        yield "Run `calibrate tune`."
    if locked:
        yield f"Locked, so `tune` will not help: {name_levels(locked)}."
    if missed:
        yield (
            f"The last `tune` could not bring {name_levels(missed)} into band, so change the game, "
            "the band or the range of the settings before the next."
        )
    yield (
        "To accept a level as it is, list it with a reason in `may_miss_band` under [ledger] in "
        "calibrate.toml."
    )


def _played(result: "Verification") -> str:
    played = f"Played {result.trials_played:,} now, and reused {result.trials_reused:,}"
    return played + (
        " from earlier runs (--fresh plays them all)." if result.trials_reused else "."
    )


def _row(one: "LevelVerdict") -> tuple[object, ...]:
    note = f"allowed to miss: {one.excuse}" if one.excuse else ""
    rate = f"{one.rate:.0%}"
    return (
        one.level,
        one.verb,
        one.verdict.replace("_", " "),
        rate,
        span(one.interval),
        one.band,
        one.trials,
        note,
    )


def _target_rows(
    level: "LevelVerdict", result: "Verification", every_target: bool
) -> Iterator[tuple[object, ...]]:
    for one in level.targets:
        estimated = " (estimated)" * (one.metric == "seconds" and result.seconds_are_estimates)
        if every_target or one.verdict != "in_range":
            yield (
                level.level,
                f"{one.metric}{estimated} in {RUNS[one.of]}",
                one.verdict.replace("_", " "),
                "-" if one.median is None else figure(one.median),
                "–".join(map(figure, one.interval or ())) or "too few runs",
                "–".join(map(figure, one.range)),
                one.runs,
            )


def _extra_allowances(levels: list["LevelVerdict"], every_level: bool) -> Iterator[str]:
    pairs = [(level, extra) for level in levels for extra in level.extra]
    for lever in dict.fromkeys(extra.lever for _, extra in pairs):
        own = [(level, extra) for level, extra in pairs if extra.lever == lever]
        rescued = [extra.rescued for _, extra in own if extra.rescued is not None]
        most = max(extra.extra for _, extra in own)
        text = (
            f"With {most:g} more `{printable(lever)}`, the mean clear rate goes from "
            f"{fmean(level.rate for level, _ in own):.0%} to {fmean(e.rate for _, e in own):.0%}"
            + (f": that wins {fmean(rescued):.0%} of the runs that are lost." if rescued else ".")
        )
        rows = (
            (
                level.level,
                f"+{e.extra:g}",
                f"{e.rate:.0%}",
                "-" if e.rescued is None else f"{e.rescued:.0%}",
            )
            for level, e in own
        )
        table = columns(("level", lever, "rate", "losses won"), rows)
        yield f"{text}\n{table}" if every_level else text


def _medians(levels: list["LevelVerdict"], *, estimated: bool) -> str:
    metrics = list(dict.fromkeys(name for one in levels for name in one.medians))
    names = ("progress when lost" if name == "progress" else name for name in metrics)
    figures = ((one.level, *map(one.medians.get, metrics), one.seconds) for one in levels)
    rows = (["-" if value is None else figure(value) for value in row] for row in figures)
    header = "level", *names, "seconds (an estimate)" if estimated else "seconds"
    return f"A typical clear (medians):\n{columns(header, rows)}"


def _duration_row(one: "LevelVerdict") -> tuple[object, ...]:
    band = "–".join(f"{edge:.1f}" for edge in one.seconds_band or ())
    return one.level, one.verb, f"{one.seconds:.1f} s", f"{band} s"
