"""Levels are built at the width that they are asked for, and what a wrong one would cost."""

import math
from collections.abc import Sequence
from functools import partial

from calibrate.check.rates import rate_row, rate_table
from calibrate.check.result import Finding
from calibrate.check.subject import Examined, Skipped, Subject, finding, play
from calibrate.measure.catalogue import Listing
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import first_difference

TRIALS_PER_VERB = 600
RECORDED_TRIALS = 2
_IGNORED = "its builder has a width of its own, and ignores the one that it is given"


def width(subject: Subject) -> Examined:
    if not subject.can("inspect"):
        subject.needs(capability="width")
    design = subject.runner.description.design_width
    if design is None:
        raise Skipped("the game gives no `design_width`")
    widths = sorted({design, *subject.settings.widths}) if subject.can("width") else []
    probe = partial(
        _probe,
        design=design,
        widths=widths,
        inspect=subject.can("inspect"),
        record=subject.can("record"),
    )
    probed = subject.each("Building at other widths", probe)
    findings = [found for found in probed.values() if found]
    if not widths:
        return Examined(probed, findings, note="without `width`, only the design width is tried")
    rows = []
    for verb, listings in subject.by_verb(probed).items():
        count = math.ceil(TRIALS_PER_VERB / len(listings))
        work = partial(_clears_by_width, widths=widths, count=count)
        results = subject.each(f"Playing {verb} at other widths", work, listings).values()
        if not (trials := count * len(results)):
            continue
        totals = map(sum, zip(*(clears for clears, _ in results), strict=True))
        rows.append(rate_row(verb, (total / trials for total in totals), trials))
        # With no trajectories to compare, it takes a whole verb to be sure.
        if not subject.can("record") and len(widths) > 1 and all(alike for _, alike in results):
            problem = "it plays the same at every width"
            findings.append(finding(listings[0], problem, _IGNORED, trial=0, of_whole_verb=True))
    names = (f"{one:g}{' (design)' * (one == design)}" for one in widths)
    table = rate_table("Clear rate by width", names, rows)
    return Examined(probed, findings, figures=[table])


def _probe(
    listing: Listing,
    sampler: Sampler,
    design: float,
    widths: Sequence[float],
    inspect: bool,
    record: bool,
) -> Finding | None:
    for asked in (None, *widths) if inspect else ():
        built = sampler.game.inspect(listing.deal.model_copy(update={"width": asked})).width
        if built not in (None, asked or design):
            request = f"width {asked:g}" if asked else f"the design width, {design:g},"
            return finding(listing, f"asked for {request} it builds at {built:g}", _IGNORED)
    if record and len(widths) > 1:
        narrow, wide = (
            play(listing, sampler, RECORDED_TRIALS, width=asked, record=True)
            for asked in (widths[0], widths[-1])
        )
        if first_difference(narrow, wide) is None:
            problem = f"its trajectory is the same at widths {widths[0]:g} and {widths[-1]:g}"
            return finding(listing, problem, _IGNORED, trial=0)
    return None


def _clears_by_width(
    listing: Listing, sampler: Sampler, widths: Sequence[float], count: int
) -> tuple[list[int], bool]:
    """The clears at each width, and whether all widths played alike."""
    played = [play(listing, sampler, count, width=asked) for asked in widths]
    alike = all(first_difference(played[0], other) is None for other in played[1:])
    return [trials.clears for trials in played], alike
