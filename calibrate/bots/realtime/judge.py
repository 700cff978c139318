"""What a plan is worth to a player who knows that its presses will not be exact."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

from calibrate.bots.appeal import promise
from calibrate.bots.graph import Routine
from calibrate.bots.realtime.futures import Belief, Imagination
from calibrate.bots.realtime.hand import Hand, Plan
from calibrate.bots.realtime.inputs import Controls
from calibrate.bots.simulator import Leg

# A plan is followed this far, and its mistimed versions less far: later slips can be made up for.
HORIZON_SECONDS, SLIP_HORIZON_SECONDS = 1.8, 1.0
# Worth is in units of a whole level's progress. What is farther off counts for less, by a factor
# of e in so many seconds.
DEATH, DEATH_FADES_SECONDS = 4.0, 0.7
CLEAR, GAIN_FADES_SECONDS = 0.3, 2.0
# For a game with no `progress`. A score has no scale, so this is the worth of a factor of e.
SCORE = 0.03
# Only enough to make the simpler of two equal plans the better.
EFFORT = 1e-5
# Mistimed versions are off by this many standard deviations, or late by one or two dropped presses.
SLIP_SPREADS, LEAST_ODDS = (0.9, 1.8, 2.7), 0.004
SECOND_GUESS_ODDS = 0.5
# A slip that loses no more than this share of the gain is harmless.
HARMLESS_SHARE = 0.25


class Prospect(NamedTuple):
    """How a plan fares. `trouble_tick` is when it, or else its costliest slip, loses the run.

    `risk` is what slips are feared to cost, and `lateness` how late the costliest one is.
    """

    plan: Plan
    legs: Sequence[Leg]
    worth: float
    gain: float
    trouble_tick: int | None
    risk: float = 0.0
    lateness: int = 0

    @property
    def dies(self) -> bool:
        return is_lost(self.legs[-1])


class Slip(NamedTuple):
    late_ticks: int
    odds: float


def is_lost(leg: Leg) -> bool:
    return not leg.moves and leg.end.outcome != "cleared"


def likely_slips(hand: Hand, drop_rate: float) -> list[list[Slip]]:
    """The late ones and the early ones, each from the largest down."""
    spread, repeat = max(hand.spread_ticks, 1e-6), hand.repeat_ticks
    early = [spreads * spread for spreads in SLIP_SPREADS]
    late = [*early[:-1], repeat + spread, 2 * repeat + spread] if drop_rate else early
    shares = 1 - drop_rate, drop_rate * (1 - drop_rate), drop_rate**2

    def beyond(side: int, ticks: float) -> float:
        errors = (NormalDist(side * drops * repeat, spread) for drops in range(len(shares)))
        return sum(share * (1 - one.cdf(ticks)) for share, one in zip(shares, errors, strict=True))

    def slips(side: int, sizes: Sequence[float]) -> list[Slip]:
        """Each stands for all the errors that are nearer to it than to another."""
        ticks = sorted({max(round(size), 1) for size in sizes}, reverse=True)
        tails = [0.0, *(beyond(side, (a + b) / 2) for a, b in pairwise([*ticks, 0]))]
        odds = (more - less for less, more in pairwise(tails))
        return [Slip(side * a, b) for a, b in zip(ticks, odds, strict=True) if b > LEAST_ODDS]

    return [slips(1, late), slips(-1, early)]


class Judge:
    """Judges from `belief`, and from `other` too if there is one. `caution` scales every risk."""

    belief: Belief
    other: Belief | None = None
    caution = 1.0
    # A restless player would rather keep going than let go.
    is_restless = False

    def __init__(self, mind: Imagination, hand: Hand, controls: Controls, drop_rate: float) -> None:
        self._mind, self._hand, self._controls = mind, hand, controls
        self._slips = likely_slips(hand, drop_rate)
        self._leg_seconds = mind.leg_ticks * controls.tick_seconds
        self._fade = math.exp(-self._leg_seconds / GAIN_FADES_SECONDS)
        self.horizon_ticks = self.whole_legs(HORIZON_SECONDS)
        self._slip_ticks = self.whole_legs(SLIP_HORIZON_SECONDS)

    def whole_legs(self, seconds: float) -> int:
        """In ticks."""
        return max(round(seconds / self._leg_seconds), 2) * self._mind.leg_ticks

    def exactly(self, plan: Plan, ticks: int) -> Routine[Prospect]:
        """If every press is on time."""
        moves = self._hand.intended(plan, ticks)
        legs = yield from self._mind.follow(self.belief, moves)
        gain, loss = self.gain_and_loss(legs)
        held_share = 0 if self.is_restless else 1 - moves.count(self._controls.no_input) / ticks
        effort = EFFORT * (len(plan) + 2 * held_share)
        return Prospect(plan, legs, gain - loss - effort, gain, self._death_tick(legs))

    def with_slips(self, exact: Prospect, to_beat: float = -math.inf) -> Routine[Prospect]:
        """Less what may go wrong. It stops as soon as it is worth no more than `to_beat`."""
        gain, loss = self.gain_and_loss(self._soon(exact))
        sides = [(self.belief, slips) for slips in self._slips]
        sides += [(self.other, [Slip(0, SECOND_GUESS_ODDS)])] if self.other else []
        risk, worst, trouble_tick, lateness = 0.0, 0.0, None, 0
        for belief, slips in sides:
            for late_ticks, odds in slips:
                if exact.worth - risk <= to_beat:
                    break
                moves = self._hand.intended(exact.plan, self._slip_ticks, late_ticks)
                legs = yield from self._mind.follow(belief, moves)
                slipped_gain, slipped_loss = self.gain_and_loss(legs)
                # A smaller slip is taken to be as harmless as this one.
                if not slipped_loss and slipped_gain >= gain - HARMLESS_SHARE * abs(gain):
                    break
                cost = odds * max(gain - loss - slipped_gain + slipped_loss, 0)
                risk += self.caution * cost
                if cost > worst:
                    worst, trouble_tick, lateness = cost, self._death_tick(legs), late_ticks
        if exact.dies and exact.gain - exact.worth > worst:
            trouble_tick = exact.trouble_tick
        return Prospect(*exact[:2], exact.worth - risk, exact.gain, trouble_tick, risk, lateness)

    def differs(self, prospect: Prospect, other: Belief) -> Routine[bool]:
        """Whether the plan soon fares otherwise from another guess at the present."""
        moves = self._hand.intended(prospect.plan, self._slip_ticks)
        legs = yield from self._mind.follow(other, moves)
        return self.gain_and_loss(legs) != self.gain_and_loss(self._soon(prospect))

    def gain_and_loss(self, legs: Sequence[Leg]) -> tuple[float, float]:
        start = self.belief.present.leg.end
        if not legs:
            return 0.0, 0.0
        gain, weight, before, last = 0.0, 1.0, promise(start), legs[-1]
        for leg in legs if last.moves else legs[:-1]:
            looks = promise(leg.end)
            gain, weight, before = gain + weight * (looks - before), weight * self._fade, looks
        if start.progress is None:
            gain, before = SCORE * math.asinh(gain), 1.0
        if last.end.outcome == "cleared":
            return gain + weight * (CLEAR + 1 - before), 0.0
        if last.moves:
            return gain, 0.0
        seconds = (len(legs) - 1) * self._leg_seconds + last.ticks * self._controls.tick_seconds
        return gain, DEATH * math.exp(-min(seconds, 2 * HORIZON_SECONDS) / DEATH_FADES_SECONDS)

    def _soon(self, prospect: Prospect) -> Sequence[Leg]:
        return prospect.legs[: self._slip_ticks // self._mind.leg_ticks]

    def _death_tick(self, legs: Sequence[Leg]) -> int | None:
        if not (legs and is_lost(legs[-1])):
            return None
        return len(self._hand.moves) + sum(leg.ticks for leg in legs)
