"""Stars in words: what a tune did to them, and how many clears `verify` saw earn each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from calibrate.cli.output import columns, printable
from calibrate.phrases import count
from calibrate.project.level_set import name_levels
from calibrate.project.table import Row
from calibrate.tune.result import Tuning
from calibrate.verify.result import LevelVerdict, StarsEarned

_BOUNDS = {"more": "at least", "less": "at most"}


def star_changes(result: Tuning) -> Iterator[str]:
    rows = {change.level: change.row for change in result.levels}
    stars = result.stars
    by_metric, by_reason = defaultdict[str, list[Row]](list), defaultdict[str, list[int]](list)
    for level in stars.changed:
        if record := rows[level].stars_for:
            by_metric[f"`{record.metric}` of {_BOUNDS[record.better]}"].append(rows[level])
    for bound, own in by_metric.items():
        first = own[0]
        needs = (f"{_exact(n)} for {star} stars" for star, n in enumerate(first.stars or (), 2))
        yield (
            f"{'Would set' if result.dry_run else 'Set'} stars and par for "
            f"{name_levels(row.level for row in own)}. A clear of level {first.level} needs "
            f"{bound} {', '.join(needs)}."
        )
    if stars.removed:
        done = "Would remove" if result.dry_run else "Removed"
        yield f"{done} the stars of {name_levels(stars.removed)}."
    for level, row in rows.items():
        if row.stars_for and row.stars_for.reason:
            few = "The bot clears too seldom to set stars by, so a clear earns one."
            by_reason[row.stars_for.reason if row.stars else few].append(level)
    for reason, levels in by_reason.items():
        yield f"Stars of {name_levels(levels)}: {reason}"
    if stars.pending:
        yield (
            f"The stars of {name_levels(stars.pending)} are missing or out of date. "
            "A tune that reaches those levels will set them."
        )


def stars_earned(levels: Sequence[LevelVerdict], every_level: bool) -> Iterator[str]:
    groups = defaultdict[tuple[object, ...], dict[int, StarsEarned]](dict)
    for level in levels:
        if one := level.stars:
            groups[one.metric, one.better, one.wanted, len(one.thresholds)][level.level] = one
    for group in groups.values():
        first = next(iter(group.values()))
        names = [f"{star} stars" for star in range(2, len(first.thresholds) + 2)]
        means = map(fmean, zip(*(one.shares for one in group.values()), strict=True))
        earned = ", ".join(f"{mean:.0%} earn {n}" for mean, n in zip(means, names, strict=True))
        text = (
            f"Of the clears of {count(len(group), 'level')}, on average {earned} by "
            f"`{printable(first.metric)}`. [stars] asks for {_percentages(first.wanted)}."
        )
        header = "level", *names, "par", "clears"
        rows = (_earned_row(level, one) for level, one in group.items())
        yield f"{text}\n{columns(header, rows)}" if every_level else text


def _earned_row(level: int, one: StarsEarned) -> tuple[object, ...]:
    marks = (*zip(one.thresholds, one.shares, strict=True), (one.par, one.par_share))
    cells = ("-" if mark is None else f"{_exact(mark)} ({share:.0%})" for mark, share in marks)
    return level, *cells, one.clears


def _percentages(shares: Iterable[float]) -> str:
    return ", ".join(f"{share:.0%}" for share in shares)


def _exact(number: float) -> str:
    return f"{number:,}"
