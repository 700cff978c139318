"""Small changes to a plan, drawn at random."""

from collections.abc import Callable, Sequence

from calibrate.bots.draws import Draws
from calibrate.bots.realtime.hand import Hand, Plan, Press
from calibrate.bots.realtime.inputs import Controls

HOLD_SECONDS, SHIFT_SECONDS = (0.08, 1.0), (0.02, 0.25)
# How often a change leaves the later presses as they were.
KEEPS_THE_REST = 0.6

Change = Callable[[Plan, int, Sequence[str]], Plan]


class Changes:
    """Presses before `first_tick` are on their way, and cannot be changed."""

    def __init__(self, controls: Controls, hand: Hand, draws: Draws) -> None:
        self._controls, self._hand, self._draws = controls, hand, draws
        holds = [self._hold_briefly, self._hold, self._hold_from_then_on] * (not controls.taps)
        self._adding: list[Change] = [self._tap, *holds]
        self._editing: list[Change] = [self._move_one, self._move_the_rest, self._leave_out]

    @property
    def first_tick(self) -> int:
        return len(self._hand.moves) + self._hand.lead_ticks

    def near(self, plan: Plan, tick: int, moves: Sequence[str], editing: float) -> Plan:
        """Press one of `moves` at that tick, or with odds of `editing` alter the nearest press."""
        committed, rest = self._split(plan)
        edits = rest and self._draws.uniform() < editing
        change = self._draws.choice(self._editing if edits else self._adding)
        return self._joined(committed, change(rest, tick, moves))

    def later(self, plan: Plan, ticks: int) -> Plan:
        committed, rest = self._split(plan)
        return self._joined(committed, _later(rest, ticks))

    def only_holding(self, plan: Plan, move: str) -> Plan:
        return self._joined(self._split(plan)[0], (Press(self.first_tick, move, False),))

    def _split(self, plan: Plan) -> tuple[Plan, Plan]:
        first = self.first_tick
        count = sum(press.tick < first for press in plan)
        return plan[:count], plan[count:]

    def _joined(self, committed: Plan, rest: Plan) -> Plan:
        """In order, and without the presses that change nothing."""
        first, kept = self.first_tick, list(committed)
        held = _held_after(committed, self._hand.held)
        for press in sorted(rest):
            if press.move != held:
                kept.append(press if press.tick >= first else press._replace(tick=first))
                held = held if press.is_tap else press.move
        return tuple(kept)

    def _held_at(self, plan: Plan, tick: int) -> str:
        committed, _ = self._split(self._hand.plan)
        return _held_after((*committed, *_before(plan, tick + 1)), self._hand.held)

    def _other_move(self, plan: Plan, tick: int, moves: Sequence[str]) -> str:
        held = self._held_at(plan, tick)
        return self._draws.choice([move for move in moves if move != held] or moves)

    def _tap(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        move, gap = self._other_move(plan, tick, moves), self._hand.gap_ticks
        rest = _after(plan, tick + gap - 1) if self._draws.uniform() < KEEPS_THE_REST else ()
        return (*_before(plan, tick), Press(tick, move, move != self._controls.no_input), *rest)

    def _hold_briefly(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        last = tick + self._some_ticks(HOLD_SECONDS)
        down = Press(tick, self._other_move(plan, tick, moves), False)
        up = Press(last, self._held_at(plan, last), False)
        return (*_before(plan, tick), down, up, *_after(plan, last))

    def _hold(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        return (*plan, Press(tick, self._other_move(plan, tick, moves), False))

    def _hold_from_then_on(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        return (*_before(plan, tick), Press(tick, self._draws.choice(moves), False))

    def _move_one(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        index = _nearest(plan, tick)
        return (*plan[:index], *self._shifted(plan[index : index + 1]), *plan[index + 1 :])

    def _move_the_rest(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        index = _nearest(plan, tick)
        return (*plan[:index], *self._shifted(plan[index:]))

    def _leave_out(self, plan: Plan, tick: int, moves: Sequence[str]) -> Plan:
        index, keeps_the_rest = _nearest(plan, tick), self._draws.uniform() < KEEPS_THE_REST
        return plan[:index] + plan[index + 1 :] * keeps_the_rest

    def _shifted(self, presses: Plan) -> Plan:
        return _later(presses, self._some_ticks(SHIFT_SECONDS) * self._draws.choice((-1, 1)))

    def _some_ticks(self, seconds: tuple[float, float]) -> int:
        return max(self._controls.ticks(self._draws.log_uniform(*seconds)), 1)


def _later(plan: Plan, ticks: int) -> Plan:
    return tuple([Press(tick + ticks, move, is_tap) for tick, move, is_tap in plan])


def _before(plan: Plan, tick: int) -> Plan:
    return tuple([press for press in plan if press.tick < tick])


def _after(plan: Plan, tick: int) -> Plan:
    return tuple([press for press in plan if press.tick > tick])


def _held_after(plan: Plan, held: str) -> str:
    return next((press.move for press in reversed(plan) if not press.is_tap), held)


def _nearest(plan: Plan, tick: int) -> int:
    return min(range(len(plan)), key=lambda index: abs(plan[index].tick - tick))
