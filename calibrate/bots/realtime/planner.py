"""Keep the last plan, and try a few changes to it. The budget counts ticks, never time."""

from collections.abc import Callable, Sequence

from calibrate.bots.appeal import promise
from calibrate.bots.draws import Draws
from calibrate.bots.graph import Routine
from calibrate.bots.realtime.futures import Imagination
from calibrate.bots.realtime.hand import Hand, Plan, Press
from calibrate.bots.realtime.inputs import Controls
from calibrate.bots.realtime.judge import EFFORT, Forecast, Judge

# How many changes may fail in a row. A safe plan gets more while changes keep paying off.
LEAST_TRIES, CALM_TRIES, TROUBLED_TRIES = 1, 6, 30
# A plan that stands to lose this much gets all the tries.
GRAVE_LOSS = 0.4
# Further changes to a new plan that is promising but fatal, such as running at a pit.
REPAIRS = 4
# How long before trouble a change is made, and how long a press is held.
WARNING_SECONDS, HOLD_SECONDS = (0.06, 1.4), (0.08, 1.0)

Change = Callable[[Plan, int, Sequence[str]], Plan]


class Planner:
    def __init__(
        self, controls: Controls, imagination: Imagination, judge: Judge, hand: Hand, draws: Draws
    ) -> None:
        self._controls, self._imagination, self._judge = controls, imagination, judge
        self._hand, self._draws = hand, draws
        adding: list[Change] = [self._tap] * 2
        if not controls.taps:
            adding = [self._tap, self._hold_briefly, self._hold, self._hold_from_then_on]
        self._adding = adding
        self._editing: list[Change] = [self._move_one, self._move_the_rest, self._leave_out]
        self._now = self._first_tick = self._ticks = 0
        self._calm_tries = CALM_TRIES

    def improve(self, until: int, ticks: int) -> Routine[Forecast]:
        """The best plan for the next `ticks`, found before `until` ticks have been imagined."""
        judge, self._ticks = self._judge, ticks
        self._now = len(self._hand.moves)
        self._first_tick = self._now + self._hand.lead_ticks
        best = yield from judge.with_slips((yield from judge.exactly(self._hand.plan, ticks)))
        failures = 0
        while self._imagination.ticks_played < until and failures < self._tries(best):
            failures += 1
            draft = yield from self._changed(best)
            for _ in range(REPAIRS):
                if not draft.dies or draft.worth > best.worth or not self._is_ahead(draft, best):
                    break
                if self._imagination.ticks_played < until:
                    draft = max(draft, (yield from self._changed(draft)), key=lambda f: f.worth)
            if draft.worth > best.worth and draft.plan != best.plan:
                draft = yield from judge.with_slips(draft, to_beat=best.worth)
                if draft.worth > best.worth:
                    if draft.worth > best.worth + 10 * EFFORT:
                        failures = 0
                    if draft.gain > best.gain + 10 * EFFORT and not best.dies:
                        self._calm_tries = CALM_TRIES + 1
                    best = draft
        self._calm_tries = max(self._calm_tries - 1, LEAST_TRIES)
        return best

    def _tries(self, best: Forecast) -> float:
        calm = self._calm_tries if best.gain > 0 else CALM_TRIES
        return calm + TROUBLED_TRIES * (best.dies or min(best.risk / GRAVE_LOSS, 1))

    def is_in_danger(self) -> Routine[bool]:
        """Whether letting go of everything would soon lose the run."""
        letting_go = (Press(len(self._hand.moves), self._controls.no_input, False),)
        return (yield from self._judge.exactly(letting_go, self._judge.horizon_ticks)).dies

    def wander(self, best: Forecast) -> Routine[Forecast]:
        """Any other plan that is as safe, for a player who sees no way to gain."""
        draft = yield from self._changed(best, self._first_tick)
        if not draft.dies:
            draft = yield from self._judge.with_slips(draft)
        return draft if draft.worth > best.worth - 10 * EFFORT else best

    def _is_ahead(self, draft: Forecast, best: Forecast) -> bool:
        """Whether it does better than the best until just before it dies."""
        last = len(draft.legs) - 2
        if last < 0 or last >= len(best.legs):
            return last >= 0
        return best.trouble_tick is not None or (
            promise(draft.legs[last].end) > promise(best.legs[last].end)
        )

    def _changed(self, forecast: Forecast, tick: int | None = None) -> Routine[Forecast]:
        draws, first = self._draws, self._first_tick
        committed = tuple(press for press in forecast.plan if press.tick < first)
        plan = forecast.plan[len(committed) :]
        edits = tick is None and plan and draws.uniform() < 0.5
        tick = self._moment(forecast) if tick is None else tick
        legs = [self._imagination.present.leg, *forecast.legs]
        then = min((tick - self._now) // self._imagination.leg_ticks, len(legs) - 2)
        moves = legs[then + (draws.uniform() < 0.5)].moves or legs[then].moves
        change = draws.choice(self._editing if edits else self._adding)
        changed = sorted(
            (press._replace(tick=max(press.tick, first)) for press in change(plan, tick, moves)),
            key=lambda press: press.tick,
        )
        return (yield from self._judge.exactly(self._tidy((*committed, *changed)), self._ticks))

    def _moment(self, forecast: Forecast) -> int:
        """When to do something else: a little before trouble, or else at any time, mostly soon."""
        draws, first = self._draws, self._first_tick
        if forecast.trouble_tick is not None:
            warning = self._controls.ticks(draws.log_uniform(*WARNING_SECONDS))
            return max(forecast.trouble_tick - max(warning, 1), first)
        return first + int(draws.uniform() ** 2 * 0.8 * (self._now + self._ticks - first))

    def _tidy(self, plan: Plan) -> Plan:
        """Without the presses that change nothing."""
        held, kept = self._hand.held, []
        for press in plan:
            if press.move != held:
                kept.append(press)
                held = held if press.is_tap else press.move
        return tuple(kept)

    def _other_move(self, plan: Plan, tick: int, moves: Sequence[str]) -> tuple[str, str]:
        """What would be held at that tick, and something else."""
        earlier = [press for press in self._hand.plan if press.tick < self._first_tick]
        holds = [
            press.move for press in (*earlier, *plan) if press.tick <= tick and not press.is_tap
        ]
        held = holds[-1] if holds else self._hand.held
        return held, self._draws.choice([move for move in moves if move != held] or moves)

    def _tap(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        _, move = self._other_move(plan, tick, moves)
        last = (
            tick + self._hand.gap_ticks if self._draws.uniform() < 0.6 else self._now + self._ticks
        )
        return (*_outside(plan, tick, last), Press(tick, move, move != self._controls.no_input))

    def _hold_briefly(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        last = tick + max(self._controls.ticks(self._draws.log_uniform(*HOLD_SECONDS)), 1)
        (_, move), (after, _) = (self._other_move(plan, at, moves) for at in (tick, last))
        return (*_outside(plan, tick, last), Press(tick, move, False), Press(last, after, False))

    def _hold(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        return (*plan, Press(tick, self._other_move(plan, tick, moves)[1], False))

    def _hold_from_then_on(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        earlier = tuple(press for press in plan if press.tick < tick)
        return (*earlier, Press(tick, self._draws.choice(moves), False))

    def _move_one(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        index = _nearest(plan, tick)
        return (*plan[:index], *self._shifted(plan[index : index + 1]), *plan[index + 1 :])

    def _move_the_rest(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        index = _nearest(plan, tick)
        return (*plan[:index], *self._shifted(plan[index:]))

    def _leave_out(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        index = _nearest(plan, tick)
        return (*plan[:index], *(plan[index + 1 :] if self._draws.uniform() < 0.6 else ()))

    def _shifted(self, presses: Plan) -> Plan:
        ticks = max(self._controls.ticks(self._draws.log_uniform(0.02, 0.25)), 1)
        ticks *= self._draws.choice((-1, 1))
        return tuple(press._replace(tick=press.tick + ticks) for press in presses)


def _outside(plan: Plan, first: int, last: int) -> Plan:
    return tuple(press for press in plan if not first <= press.tick <= last)


def _nearest(plan: Plan, tick: int) -> int:
    return min(range(len(plan)), key=lambda index: abs(plan[index].tick - tick))
