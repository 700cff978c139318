"""One player's attempt at a deal, in real time."""

import math

from calibrate.bots import results
from calibrate.bots.appeal import TOLERANCE, promise
from calibrate.bots.draws import Draws
from calibrate.bots.graph import Routine
from calibrate.bots.player import Ending
from calibrate.bots.realtime.eye import Eye, first_seed
from calibrate.bots.realtime.futures import GameCalls, Imagination
from calibrate.bots.realtime.hand import Hand, Press
from calibrate.bots.realtime.inputs import Controls
from calibrate.bots.realtime.judge import Judge, Prospect
from calibrate.bots.realtime.planner import PressPlanner
from calibrate.bots.results import Playthrough
from calibrate.bots.simulator import Leg
from calibrate.human import Reflexes

# A run has stalled after the first of these, or the second without danger or any gain in progress.
MOST_SECONDS, MOST_QUIET_SECONDS = 300, 30
# Plans are judged once for each decision, but no more often than the first of these, nor less
# often than the second.
SHORTEST_LEG_SECONDS, LONGEST_LEG_SECONDS = 0.1, 0.4
# The ticks that may be imagined for each one that is played, and how long they can be saved up.
THINKING, SAVED_SECONDS = 85, 2.0
LEAST_THINKING = 0.4
# To think of a plan at all takes as much effort as to imagine this long.
PLAN_SECONDS = 0.1
# After imagining this many ticks, the player lets the game drop its states.
LEAST_TICKS_REMEMBERED = 10_000
# Once it has waited in safety for longer than a pause, its fear of a slip fades by e in this time.
PAUSE_SECONDS, CAUTION_FADES_SECONDS, LEAST_CAUTION = 0.5, 1.0, 0.02
# With nothing gained for this long it looks farther ahead, up to a limit, and tries things out.
RESTLESS_SECONDS, FARTHEST_SECONDS, WHIM_SECONDS = 2.0, 5.0, 0.8
# How often a player who is getting nowhere asks whether it is stuck, and how far it then looks.
STUCK_SECONDS, LAST_LOOK_SECONDS = 10.0, 20.0
MOST_MOVES_TRIED = 16
CLUMSY_PAUSE_SECONDS = (1.5, 2.5)


class RealTimePlayer:
    """The game's dice and the player's own are separate streams, so neither foretells the other."""

    def __init__(
        self, game: GameCalls, controls: Controls, reflexes: Reflexes, seed: int, limit: int | None
    ) -> None:
        self._game, self._controls, self._limit = game, controls, limit
        self._last_tick = controls.ticks(MOST_SECONDS) if limit is None else limit
        self.dice_seed = first_seed(Draws(3 * seed + 1))
        self._draws = draws = Draws(3 * seed + 2)
        # Players differ in pace, so that no level happens to suit the rhythm of all of them.
        pace = reflexes.decision_seconds * (0.75 + 0.5 * draws.uniform())
        legs = math.ceil(pace / LONGEST_LEG_SECONDS)
        leg_ticks = max(controls.ticks(max(pace / legs, SHORTEST_LEG_SECONDS)), 1)
        self._decision_ticks = legs * leg_ticks
        self._hand = hand = Hand(controls, reflexes, Draws(draws.seed()))
        plan_ticks = max(controls.ticks(PLAN_SECONDS), 1)
        self._mind = mind = Imagination(game, controls.no_input, leg_ticks, plan_ticks)
        self._eye = Eye(game, mind, hand, controls, reflexes, draws)
        self._judge = Judge(mind, hand, controls, reflexes.drop_rate)
        self._planner = PressPlanner(controls, mind, self._judge, hand, draws)
        self._tick = self._gained_tick = self._busy_tick = self._asked_tick = self._allowance = 0
        self._record, self._luck_matters = -math.inf, False
        self._verdict: tuple[Ending, str] | None = None

    @property
    def moves(self) -> list[str]:
        return self._hand.moves[: self._tick]

    @property
    def _quiet_seconds(self) -> float:
        return self._seconds(self._tick - max(self._gained_tick, self._busy_tick))

    def play(self, start: Leg, profile: str) -> Routine[Playthrough | None]:
        """None is a pause, after which the game may forget its states. Call it again to go on."""
        eye, hand = self._eye, self._hand
        pause_at = self._mind.effort + max(LEAST_TICKS_REMEMBERED, 30 * self._tick)
        eye.open(start, self.dice_seed)
        self._here = yield from eye.carry(start, 0, self._tick, self.dice_seed)
        while not (ending := self._ending()):
            if self._mind.effort > pause_at:
                return None
            if profile == "idle":
                ticks = self._last_tick
            elif profile == "clumsy":
                ticks = self._fumble()
            else:
                ticks = self._decision_ticks
                yield from self._decide()
            hand.play(min(ticks, self._last_tick - self._tick))
            self._here = yield from eye.carry(
                self._here, self._tick, len(hand.moves), self.dice_seed
            )
            self._tick += self._here.ticks
            if (looks := promise(self._here.end)) > self._record + TOLERANCE:
                self._record, self._gained_tick = looks, self._tick
        return ending

    def _decide(self) -> Routine[None]:
        judge, planner, now = self._judge, self._planner, self._tick
        # The longer that thinking has led nowhere, the less of it there is.
        thinking = THINKING * max(
            1 / max(self._quiet_seconds / RESTLESS_SECONDS, 1), LEAST_THINKING
        )
        most_saved = self._mind.effort + THINKING * self._controls.ticks(SAVED_SECONDS)
        self._allowance = min(self._allowance, most_saved) + round(thinking * self._decision_ticks)
        if self._mind.effort > self._allowance:
            return
        judge.belief = yield from self._eye.look()
        if not judge.belief.present.leg.moves:
            return
        if self._quiet_seconds > PAUSE_SECONDS and (yield from planner.is_in_danger()):
            self._busy_tick = now
        quiet_seconds, has_progress = self._quiet_seconds, self._here.end.progress is not None
        if min(quiet_seconds, self._seconds(now - self._asked_tick)) > STUCK_SECONDS:
            self._asked_tick = now
            if has_progress and (yield from self._sees_no_way_on()):
                self._verdict = "stuck", results.NO_WAY_ON
            elif has_progress and quiet_seconds > MOST_QUIET_SECONDS and self._limit is None:
                self._verdict = "stalled", results.GAVE_UP
        waited = max(quiet_seconds - PAUSE_SECONDS, 0)
        judge.caution = max(math.exp(-waited / CAUTION_FADES_SECONDS), LEAST_CAUTION)
        judge.is_restless, horizon = quiet_seconds > RESTLESS_SECONDS, judge.horizon_ticks
        if judge.is_restless:
            horizon = judge.whole_legs(min(quiet_seconds, FARTHEST_SECONDS))
        best = yield from self._best_plan(horizon)
        is_aimless = judge.is_restless and best.gain <= TOLERANCE and not best.plan
        if is_aimless and self._draws.uniform() * WHIM_SECONDS < self._seconds(
            self._decision_ticks
        ):
            best = yield from planner.wander(best)
        self._hand.plan = best.plan

    def _best_plan(self, ticks: int) -> Routine[Prospect]:
        """It weighs two guesses once it has seen that a press could rest on a lucky one."""
        judge, hand, most_effort = self._judge, self._hand, self._allowance - ticks
        judge.other = (yield from self._eye.second_guess()) if self._luck_matters else None
        best = yield from self._planner.improve(hand.plan, ticks, most_effort)
        settled = self._tick + hand.lead_ticks
        commits = any(0 <= press.tick - settled < self._decision_ticks for press in best.plan)
        if commits and not judge.other and (self._game.hides or self._mind.met_chance):
            other = yield from self._eye.second_guess()
            if (yield from judge.differs(best, other)):
                judge.other, self._luck_matters = other, True
                return (yield from self._planner.improve(hand.plan, ticks, most_effort))
        return best

    def _sees_no_way_on(self) -> Routine[bool]:
        """Whether no input, however long it is held, gains anything or ends the run.

        That is so of a search for something far off as well. But there the inputs move the player
        and leave `progress` alone, while at a wall they can only lose some, or do nothing at all.
        """
        belief, ticks = self._judge.belief, self._judge.whole_legs(LAST_LOOK_SECONDS)
        ends, can_retreat = [], False
        for move in belief.present.leg.moves[:MOST_MOVES_TRIED]:
            legs = yield from self._mind.follow(belief, [move] * ticks)
            gains = [promise(leg.end) - self._record for leg in legs]
            if legs[-1].end.outcome or max(gains) > TOLERANCE:
                return False
            ends.append(legs[-1].end.state)
            can_retreat |= min(gains) < -TOLERANCE
        return can_retreat or len(set((yield self._game.keys, ends))) == 1

    def _fumble(self) -> int:
        """Someone who has not understood the game presses something now and then."""
        least, most = CLUMSY_PAUSE_SECONDS
        draws, hand, rest = self._draws, self._hand, self._controls.no_input
        if hand.held != rest:
            hand.plan = (Press(self._tick, rest, False),)
        elif self._tick:
            move = draws.choice([move for move in self._here.moves if move != rest] or [rest])
            hand.plan = (Press(self._tick, move, self._controls.taps or draws.uniform() < 0.5),)
        return max(self._controls.ticks(least + (most - least) * draws.uniform()), 1)

    def _ending(self) -> Playthrough | None:
        if outcome := self._here.end.outcome:
            return self._end(outcome, results.KILLED if outcome == "died" else None)
        if not self._here.moves:
            return self._end("died" if self._tick else "stuck", results.DEAD_END)
        if self._verdict:
            return self._end(*self._verdict)
        if self._tick == self._limit:
            return self._end("died", results.OUT_OF_TIME)
        if self._tick == self._last_tick:
            return self._end("stalled", results.NEVER_ENDED)
        return None

    def _end(self, outcome: Ending, cause: str | None) -> Playthrough:
        last, ticks = self._here.end, self._tick
        progress = 1.0 if outcome == "cleared" and last.progress is not None else last.progress
        return Playthrough(outcome, cause, ticks, progress, last.score, self._seconds(ticks))

    def _seconds(self, ticks: int) -> float:
        return ticks * self._controls.tick_seconds
