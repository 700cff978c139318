"""Keep the last plan, and try a few changes to it. The budget counts effort, never time."""

import math

from calibrate.bots.appeal import TOLERANCE, promise, trend
from calibrate.bots.draws import Draws
from calibrate.bots.graph import Routine
from calibrate.bots.realtime.changes import Changes
from calibrate.bots.realtime.futures import Imagination
from calibrate.bots.realtime.hand import Hand, Plan, Press
from calibrate.bots.realtime.inputs import Controls
from calibrate.bots.realtime.judge import EFFORT, Judge, Prospect

# How many changes may fail in a row. A safe plan gets more while changes keep paying off.
LEAST_TRIES, CALM_TRIES, TROUBLED_TRIES = 1, 16, 20
# A plan that stands to lose this much gets all the tries.
GRAVE_LOSS = 0.6
# Further changes to a new plan that is promising but fatal, such as running at a pit.
REPAIRS = 3
MOST_ESCAPES = 5
# How long before trouble a change is made.
WARNING_SECONDS = (0.08, 1.4)
# This share of the changes that look for a gain are dropped unless they show one this soon.
GLANCE_SHARE, GLANCE_SECONDS = 0.7, 0.4
WANDERING_RISK = 0.003


class PressPlanner:
    def __init__(
        self, controls: Controls, mind: Imagination, judge: Judge, hand: Hand, draws: Draws
    ) -> None:
        self._controls, self._mind, self._judge = controls, mind, judge
        self._hand, self._draws, self._changes = hand, draws, Changes(controls, hand, draws)
        self._ticks, self._calm_tries = 0, CALM_TRIES

    def improve(self, plan: Plan, ticks: int, most_effort: int) -> Routine[Prospect]:
        """The best plan for the next `ticks` that is found before the effort is spent."""
        judge, self._ticks, failures = self._judge, ticks, 0
        best = yield from judge.with_slips((yield from judge.exactly(plan, ticks)))
        self._calm_tries = max(self._calm_tries * 2 // 3, LEAST_TRIES)
        escapes = self._escapes(best)
        while self._mind.effort < most_effort and failures < self._tries(best):
            if best.dies and escapes:
                draft = yield from judge.exactly(escapes.pop(), ticks)
            elif not failures and best.lateness and not best.dies:
                size = math.ceil(abs(best.lateness) * self._draws.uniform())
                away = self._changes.later(best.plan, -trend(best.lateness) * size)
                draft = yield from judge.exactly(away, ticks)
            else:
                draft = yield from self._draft(best, most_effort)
            failures += 1
            if draft.worth > best.worth and draft.plan != best.plan:
                draft = yield from judge.with_slips(draft, to_beat=best.worth)
                if draft.worth > best.worth + 10 * EFFORT:
                    failures = 0
                    if draft.gain > best.gain + 10 * EFFORT and not best.dies:
                        self._calm_tries = CALM_TRIES
                best = draft if draft.worth > best.worth else best
        return best

    def is_in_danger(self) -> Routine[bool]:
        """Whether letting go of everything would soon lose the run."""
        letting_go = (Press(len(self._hand.moves), self._controls.no_input, False),)
        return (yield from self._judge.exactly(letting_go, self._judge.horizon_ticks)).dies

    def wander(self, best: Prospect) -> Routine[Prospect]:
        """Any other plan that is about as safe, for a player who sees no way to gain."""
        plan = self._changed(best, self._changes.first_tick, editing=0)
        draft = yield from self._judge.exactly(plan, self._ticks)
        if not draft.dies:
            draft = yield from self._judge.with_slips(draft)
        return draft if draft.worth > best.worth - WANDERING_RISK else best

    def _escapes(self, best: Prospect) -> list[Plan]:
        """Hold one move from now on. Small changes would put off braking until it is too late."""
        if self._controls.taps or not best.dies:
            return []
        moves = self._judge.belief.present.leg.moves
        chosen = self._draws.sample(len(moves), MOST_ESCAPES)
        return [self._changes.only_holding(best.plan, moves[index]) for index in chosen]

    def _tries(self, best: Prospect) -> float:
        start = self._judge.belief.present.leg.end
        has_aim = start.progress is not None or start.score is not None
        calm = CALM_TRIES if has_aim and best.gain <= TOLERANCE else self._calm_tries
        return calm + TROUBLED_TRIES * (best.dies or min(best.risk / GRAVE_LOSS, 1))

    def _draft(self, best: Prospect, most_effort: int) -> Routine[Prospect]:
        """A change to the best plan, or else that plan itself."""
        judge, draws, first = self._judge, self._draws, self._changes.first_tick
        now, leg_ticks = len(self._hand.moves), self._mind.leg_ticks
        # Slight trouble must not take all its attention.
        if best.trouble_tick and draws.uniform() < (best.dies or best.risk / (best.risk + 0.05)):
            plan = self._changed(best, self._before_trouble(best.trouble_tick), editing=0.5)
        else:
            tick = first + int(0.8 * draws.uniform() ** 1.5 * max(now + self._ticks - first, 0))
            plan = self._changed(best, tick, editing=0.25)
            legs = (tick - now + self._controls.ticks(GLANCE_SECONDS)) // leg_ticks + 1
            if legs < len(best.legs) and draws.uniform() < GLANCE_SHARE:
                glance = yield from judge.exactly(plan, legs * leg_ticks)
                if glance.gain <= judge.gain_and_loss(best.legs[:legs])[0] + TOLERANCE:
                    return best
        draft = yield from judge.exactly(plan, self._ticks)
        for _ in range(REPAIRS):
            is_settled = draft.worth > best.worth or self._mind.effort >= most_effort
            if is_settled or not draft.trouble_tick or not _is_ahead(draft, best):
                break
            plan = self._changed(draft, self._before_trouble(draft.trouble_tick), editing=0.3)
            repaired = yield from judge.exactly(plan, self._ticks)
            draft = repaired if repaired.worth > draft.worth else draft
        return draft

    def _before_trouble(self, tick: int) -> int:
        """The warning is no longer than the time that is left, or most would be cut short alike."""
        first, (shortest, longest) = self._changes.first_tick, WARNING_SECONDS
        left = 1.3 * (tick - first) * self._controls.tick_seconds
        warning = self._draws.log_uniform(shortest, min(max(left, shortest), longest))
        return max(tick - max(self._controls.ticks(warning), 1), first)

    def _changed(self, prospect: Prospect, tick: int, editing: float) -> Plan:
        legs = [self._judge.belief.present.leg, *prospect.legs]
        then = min((tick - len(self._hand.moves)) // self._mind.leg_ticks, len(legs) - 2)
        # The moves that are legal at the tick are known only at the ends of its leg.
        moves = legs[then + (self._draws.uniform() < 0.5)].moves or legs[then].moves
        return self._changes.near(prospect.plan, tick, moves, editing)


def _is_ahead(draft: Prospect, best: Prospect) -> bool:
    """Whether it lasts a while where the best is in trouble, or gets farther before it dies."""
    last = len(draft.legs) - 2
    if last < 0 or last >= len(best.legs) or best.trouble_tick:
        return last >= 0
    return promise(draft.legs[last].end) > promise(best.legs[last].end)
