"""One player's attempt at a deal, in real time."""

import math

from calibrate.bots import results
from calibrate.bots.appeal import TOLERANCE, promise
from calibrate.bots.draws import LARGEST_SEED, Draws
from calibrate.bots.graph import Routine
from calibrate.bots.player import Ending
from calibrate.bots.realtime.futures import Branch, Game, Imagination
from calibrate.bots.realtime.hand import Hand, Press
from calibrate.bots.realtime.inputs import Controls
from calibrate.bots.realtime.judge import Judge
from calibrate.bots.realtime.planner import Planner
from calibrate.bots.results import Playthrough
from calibrate.bots.simulator import Leg
from calibrate.human import Reflexes

MOST_SECONDS = 300
# Decisions fall on multiples of this, and plans are judged at each.
LEG_SECONDS = 0.1
# The ticks that may be imagined for each one that is played, and how long they can be saved up.
THINKING, SAVED_SECONDS = 80, 2.0
# After imagining this many ticks, the player lets the game drop its states.
LEAST_TICKS_REMEMBERED = 10_000
# While it waits in safety and gains nothing, its fear of a slip falls by a factor of e in this time.
CAUTION_FADES_SECONDS, LEAST_CAUTION = 1.5, 0.02
# With nothing gained for this long it looks farther ahead, up to a limit, and tries things out.
RESTLESS_SECONDS, FARTHEST_SECONDS = 2.0, 5.0
STUCK_SECONDS = 5.0
CLUMSY_PAUSE_SECONDS = (1.5, 2.5)


class RealTimePlayer:
    """The game's dice and the player's own are separate streams, so neither foretells the other."""

    def __init__(
        self, game: Game, controls: Controls, reflexes: Reflexes, seed: int, limit: int | None
    ) -> None:
        self._game, self._controls, self._reflexes, self._limit = game, controls, reflexes, limit
        self._last_tick = controls.ticks(MOST_SECONDS) if limit is None else limit
        self.dice_seed, self._draws = self._first_seed(Draws(3 * seed + 1)), Draws(3 * seed + 2)
        self._hand = hand = Hand(controls, reflexes, Draws(self._draws.seed()))
        leg_ticks = max(controls.ticks(LEG_SECONDS), 1)
        self._mind = mind = Imagination(game, controls.no_input, leg_ticks)
        self._judge = Judge(mind, hand, reflexes.drop_rate, controls.tick_seconds)
        self._planner = Planner(controls, mind, self._judge, hand, self._draws)
        # A press is settled a little before it is made, which is part of the reaction.
        self._lag_ticks = max(controls.ticks(reflexes.reaction_seconds) - hand.lead_ticks, 0)
        self._guess = self._first_seed(self._draws)
        self._tick = self._gained_tick = self._busy_tick = self._allowance = self._blocked_ticks = 0
        self._record = -math.inf

    @property
    def moves(self) -> list[str]:
        return self._hand.moves[: self._tick]

    def play(self, start: Leg, profile: str) -> Routine[Playthrough | None]:
        """None is a pause, after which the game may forget its states. Call it again to go on."""
        mind, hand = self._mind, self._hand
        pause_at = mind.ticks_played + max(LEAST_TICKS_REMEMBERED, 30 * self._tick)
        self._seen, self._seen_tick, mind.present = start, 0, Branch(start, {})
        self._looked_tick = 0
        self._here = yield from self._carry(start, 0, self._tick, self.dice_seed)
        while not (ending := self._ending()):
            if mind.ticks_played > pause_at:
                return None
            if profile == "idle":
                ticks = self._last_tick
            elif profile == "clumsy":
                ticks = self._fumble()
            else:
                legs = self._reflexes.decision_seconds / self._seconds(mind.leg_ticks)
                ticks = max(self._draws.whole(legs), 1) * mind.leg_ticks
                yield from self._decide(ticks)
            hand.play(min(ticks, self._last_tick - self._tick))
            self._here = yield from self._carry(
                self._here, self._tick, len(hand.moves), self.dice_seed
            )
            self._tick += self._here.ticks
            if (looks := promise(self._here.end)) > self._record + TOLERANCE:
                self._record, self._gained_tick, self._blocked_ticks = looks, self._tick, 0
        return ending

    def _decide(self, ticks: int) -> Routine[None]:
        mind, judge, controls = self._mind, self._judge, self._controls
        most_saved = THINKING * controls.ticks(SAVED_SECONDS)
        self._allowance = min(self._allowance, mind.ticks_played + most_saved) + THINKING * ticks
        yield from self._look()
        if not mind.present.leg.moves:
            return
        if self._gained_tick < self._tick and (yield from self._planner.is_in_danger()):
            self._busy_tick = self._tick
        quiet_seconds = self._seconds(self._tick - max(self._gained_tick, self._busy_tick))
        judge.caution = max(math.exp(-quiet_seconds / CAUTION_FADES_SECONDS), LEAST_CAUTION)
        is_restless = quiet_seconds > RESTLESS_SECONDS
        horizon = judge.horizon_ticks
        if is_restless:
            horizon = judge.whole_legs(min(quiet_seconds, FARTHEST_SECONDS))
        best = yield from self._planner.improve(self._allowance - horizon, horizon)
        if is_restless and best.gain <= TOLERANCE and not best.plan:
            best = yield from self._planner.wander(best)
        self._hand.plan = best.plan

    def _look(self) -> Routine[None]:
        """Take what it saw a reaction ago, and carry that through its own moves on its own dice."""
        game, mind, now = self._game, self._mind, self._tick
        then, is_surprised = max(now - self._lag_ticks, 0), bool(game.imagine or game.blur)
        if then > self._seen_tick:
            self._seen = yield from self._carry(self._seen, self._seen_tick, then, self.dice_seed)
            is_surprised |= self._seen.end.chance
        present = None if is_surprised else mind.move_on(self._hand.moves[self._looked_tick :])
        if not present:
            # A guess at what is hidden or still to come lasts a while, and so does a misjudgement.
            seconds = self._seconds(now - self._looked_tick)
            if self._draws.uniform() * self._reflexes.error_seconds < seconds:
                self._guess = self._first_seed(self._draws)
            seen = self._seen.end
            if game.imagine:
                (seen,) = yield game.imagine, [(seen.state, self._guess)]
            if game.blur and (error := self._reflexes.position_error):
                (blurred,) = yield game.blur, [(seen.state, error, self._guess)]
                seen = seen if blurred.outcome else blurred
            leg = yield from self._carry(self._seen._replace(end=seen), then, now, self._guess)
            present = Branch(leg, {})
        mind.present, mind.seed = present, self._guess + now
        self._seen_tick, self._looked_tick = then, now

    def _carry(self, leg: Leg, first: int, last: int, seed: int) -> Routine[Leg]:
        """Through the moves that were made between two ticks."""
        if first == last:
            return leg
        moves = self._hand.moves[first:last]
        return (yield from self._mind.hold(leg.end.state, moves, seed + first, len(moves)))[-1]

    def _fumble(self) -> int:
        """Someone who has not understood the game presses something now and then."""
        least, most = CLUMSY_PAUSE_SECONDS
        draws, hand, rest = self._draws, self._hand, self._controls.no_input
        if self._tick:
            move = draws.choice([move for move in self._here.moves if move != rest] or [rest])
            is_tap = self._controls.taps or draws.uniform() < 0.5
            hand.plan = (
                Press(
                    self._tick, move if hand.held == rest else rest, is_tap and hand.held == rest
                ),
            )
        return max(self._controls.ticks(least + (most - least) * draws.uniform()), 1)

    def _ending(self) -> Playthrough | None:
        if outcome := self._here.end.outcome:
            return self._end(outcome, results.KILLED if outcome == "died" else None)
        if not self._here.moves:
            return self._end("died" if self._tick else "stuck", results.DEAD_END)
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

    @staticmethod
    def _first_seed(draws: Draws) -> int:
        """Of a run of seeds, one for each tick, so it leaves room for them."""
        return 1 + draws.seed() % (LARGEST_SEED // 2)
