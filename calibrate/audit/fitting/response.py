"""How each parameter moves the bot on each of a verb's deals. No player's result comes into it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibrate.audit.evidence import Evidence, Floats, Indices
from calibrate.audit.fitting import present
from calibrate.audit.fitting.bench import Bench, Setting, log_odds_of
from calibrate.audit.fitting.dials import Dial

MOST_PROBED_DEALS = 40
LEAST_ERRORS = 2


@dataclass(frozen=True)
class Response:
    """`slopes` has a row a deal and a column a dial, in log-odds a step.

    `probed` are the places in `evidence` that were played. The rest have the verb's mean slopes.
    """

    verb: str
    profile: str
    evidence: Evidence
    dials: Sequence[Dial]
    probed: Indices
    slopes: Floats


def probe(bench: Bench, verb: str, evidence: Evidence, trials: int) -> Response:
    """Play a step up and a step down of each parameter."""
    # The most tried deals would not do: where players retry, those are the unluckiest.
    probed = np.random.default_rng(0).permutation(len(evidence))[:MOST_PROBED_DEALS]
    rows = evidence.row[probed]
    profile = bench.series[int(rows[0])].profile
    dials = present.dials_of(bench, profile, rows, trials)
    settings = {
        (column, side): Setting(rows, {dial.knob.name: dial.at(side)})
        for column, dial in enumerate(dials)
        for side in (1, -1)
    }
    cleared = bench.play("Trying each parameter", settings, trials)
    # At the end of its range, a parameter steps one way only.
    steps = [max(1, sum(dial.at(side) != dial.present for side in (1, -1))) for dial in dials]

    def slopes_on(seeds: slice) -> Floats:
        change = [
            log_odds_of(cleared[column, 1][:, seeds]) - log_odds_of(cleared[column, -1][:, seeds])
            for column in range(len(dials))
        ]
        return np.divide(np.column_stack(change), steps, dtype=np.float64)

    # Common seeds cancel an unknown part of the noise, so it is measured between two halves.
    halves = slopes_on(slice(0, None, 2)) - slopes_on(slice(1, None, 2))
    measured, noise = slopes_on(slice(None)), np.sqrt(np.mean(halves**2, axis=0)) / 2
    mean = measured.mean(axis=0)
    moves = np.abs(mean) > LEAST_ERRORS * noise / np.sqrt(len(probed))
    slopes = np.tile(mean * moves, (len(evidence), 1))
    slopes[probed] += _patterns(measured - mean, noise)
    return Response(verb, profile, evidence, dials, probed, slopes)


def _patterns(departures: Floats, noise: Floats) -> Floats:
    """Keep the patterns over deals that are larger than noise makes (Gavish and Donoho).

    Noise left in would give parameters that act alike a signature each, and seem to part them.
    """
    scaled = departures / np.where(noise > 0, noise, np.inf)
    left, sizes, right = np.linalg.svd(scaled, full_matrices=False)
    root_deals, root_dials = np.sqrt(len(scaled)), np.sqrt(np.count_nonzero(noise))
    largest, smallest = (root_deals + root_dials) ** 2, (root_deals - root_dials) ** 2
    kept = np.sqrt(np.maximum(sizes**2 - largest, 0) * np.abs(sizes**2 - smallest))
    return np.asarray(left * (kept / np.maximum(sizes, 1)) @ right * noise)
