"""A sweep in the terminal: a table for one setting, and a map for two."""

from collections.abc import Iterator
from itertools import groupby

from calibrate.cli.output import columns, printable, prose
from calibrate.phrases import figure, span
from calibrate.report.words import figures, settings, target_name
from calibrate.stats.band import ANY_RATE
from calibrate.tune.sweep import Sweep
from calibrate.tune.sweep_points import SweepMedian, SweepPoint

BAR_WIDTH = 25
MOST_POINTS_LISTED = 30


def summary(result: Sweep) -> str:
    body = _table(result) if result.by is None else _map(result, result.by)
    return "\n".join((*map(printable, _heading(result)), *(body if result.points else ())))


def _heading(result: Sweep) -> Iterator[str]:
    band = "no band" if result.band == ANY_RATE else f"band {result.band}"
    across, shipped = result.knob, "" if result.shipped is None else f"{result.shipped:.12g}"
    if result.by is not None:
        both = {result.knob: result.shipped, result.by: result.by_shipped}
        across = " and ".join(both)
        shipped = settings((name, value) for name, value in both.items() if value is not None)
    yield (
        f"Level {result.level} ({result.verb}), layout seed {result.salt}, {result.profile} bot, "
        f"{band}, across {across}.{f' It ships at {shipped}.' if shipped else ''}"
    )
    if result.held:
        yield f"Left as it ships: {settings(result.held.items())}."
    if result.targets:
        ranges = zip(_names(result), result.targets, strict=True)
        yield f"Medians to meet: {'; '.join(f'{n} {figures(one.range)}' for n, one in ranges)}."
    if limit := result.read_from_one_batch:
        yield f"Every value of {limit} is read from the same runs, played at the highest."


def _names(result: Sweep) -> list[str]:
    return [target_name(one.metric, one.of, result.seconds_are_estimates) for one in result.targets]


def _table(result: Sweep) -> Iterator[str]:
    def row(point: SweepPoint) -> tuple[object, ...]:
        bar = "#" * round(point.rate * BAR_WIDTH)
        last = _medians(point) if result.targets else [bar]
        return f"{point.value:.12g}", *_rate(point), *last, _note(result, point)

    header = result.knob, "rate", "95% interval", *(_names(result) or [""]), ""
    yield columns(header, map(row, result.points))
    plateaus = (
        f"{low:.12g} to {high:.12g}" if low < high else f"{low:.12g}"
        for low, high in result.plateaus
    )
    stays = "on target" if result.targets else "in band"
    yield f"Stays {stays} if the value moves by 2%: {', '.join(plateaus) or 'nowhere'}."


def _map(result: Sweep, by: str) -> Iterator[str]:
    has_band = result.band != ANY_RATE or not result.targets

    def cell(point: SweepPoint) -> str:
        shown = f"{point.rate:.0%}" if has_band else _median(point.medians[0])
        mark = "*" if point.on_target else "~" * (has_band and point.in_band)
        return f"[{shown}{mark}]" if result.ships_at(point) else f" {shown}{mark}"

    across = sorted({point.by_value or 0 for point in result.points})
    rows = []
    for value, points in groupby(result.points, lambda point: point.value):
        cells = {point.by_value: cell(point) for point in points}
        rows.append((f"{value:.12g}", *(cells.get(one, "") for one in across)))
    yield f"\n{'The clear rate' if has_band else printable(f'Median {_names(result)[0]}')}:"
    yield columns((f"{result.knob} \\ {by}", *(f" {one:.12g}" for one in across)), rows)
    marks = {
        "* on target" if result.targets else "* in band": True,
        "~ in band, but off another target": has_band and bool(result.targets),
        "[ ] ships": any(map(result.ships_at, result.points)),
    }
    yield "  " + "    ".join(mark for mark, is_used in marks.items() if is_used)
    yield from _points_that_fit(result, by)


def _points_that_fit(result: Sweep, by: str) -> Iterator[str]:
    fitting = [point for point in result.points if point.on_target]
    verdict = "on target" if result.targets else "in band"
    advice = "" if fitting else " To look between them, narrow --from and --to, or raise --points."
    yield "\n" + prose(f"{len(fitting)} of {len(result.points)} points read {verdict}.{advice}")
    few = len(fitting) <= MOST_POINTS_LISTED and bool(result.targets)
    rows = [
        (
            f"{one.value:.12g}",
            f"{one.by_value:.12g}",
            *_rate(one),
            *_medians(one),
            _note(result, one),
        )
        for one in result.points
        if result.ships_at(one) or (few and one.on_target)
    ]
    if rows:
        yield columns((result.knob, by, "rate", "95% interval", *_names(result), ""), rows)


def _rate(point: SweepPoint) -> tuple[str, str]:
    return f"{point.rate:.0%}", span(point.interval)


def _median(one: SweepMedian) -> str:
    return "-" if one.median is None else figure(one.median)


def _medians(point: SweepPoint) -> list[str]:
    return [_median(one) + " (met)" * one.in_range for one in point.medians]


def _note(result: Sweep, point: SweepPoint) -> str:
    on_target = bool(result.targets) and point.on_target
    notes = {
        "in band": point.in_band and result.band != ANY_RATE and not on_target,
        "on target": on_target,
        "stable": point.on_plateau,
        "ships": result.ships_at(point),
    }
    return ", ".join(note for note, applies in notes.items() if applies)
