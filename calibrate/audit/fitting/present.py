"""A profile's present values: as the game gives them, or else found by playing."""

import numpy as np

from calibrate.audit.evidence import Indices
from calibrate.audit.fitting.bench import Bench, Setting
from calibrate.audit.fitting.dials import Dial, allowed
from calibrate.games.interface import Knob, Number

MOST_DEALS = 8
ROUNDS = 5
POINTS = 5


def dials_of(bench: Bench, profile: str, rows: Indices, trials: int) -> list[Dial]:
    game = bench.runner.description
    given = game.profile_parameters.get(profile, {})
    unknown = [knob for knob in game.parameters if knob.name not in given]
    values = given | (_found(bench, unknown, rows[:MOST_DEALS], trials) if unknown else {})
    return [Dial(knob, values[knob.name], knob.name not in given) for knob in game.parameters]


def _found(bench: Bench, knobs: list[Knob], rows: Indices, trials: int) -> dict[str, Number]:
    """Close in on the value at which, seed for seed, the bot plays as it does with no override."""
    label = "Finding the present parameters"
    unchanged = bench.play(label, {(): Setting(rows, {})}, trials)[()]
    best = {knob.name: allowed(knob, (knob.min + knob.max) / 2) for knob in knobs}
    for round_ in range(ROUNDS):
        # The middle comes first, so that it wins a tie.
        shares = sorted(np.linspace(-0.5, 0.5, POINTS) / 2**round_, key=abs)
        settings = {
            (knob.name, value): Setting(rows, {knob.name: value})
            for knob in knobs
            for value in (
                allowed(knob, best[knob.name] + s * (knob.max - knob.min)) for s in shares
            )
        }
        least = dict.fromkeys(best, np.inf)
        for (name, value), cleared in bench.play(label, settings, trials).items():
            # The gap in clears still guides where any change sends a run down another path.
            gaps = cleared.sum(axis=1) - unchanged.sum(axis=1)
            if (distance := gaps @ gaps + np.sum(cleared != unchanged)) < least[name]:
                least[name], best[name] = distance, value
    return best
