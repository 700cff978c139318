"""The present as the player takes it to be: what it saw a reaction ago, carried forward."""

from calibrate.bots.draws import LARGEST_SEED, Draws
from calibrate.bots.graph import Routine
from calibrate.bots.realtime.futures import Belief, Branch, GameCalls, Imagination
from calibrate.bots.realtime.hand import Hand
from calibrate.bots.realtime.inputs import Controls
from calibrate.bots.simulator import Leg
from calibrate.human import Reflexes


def first_seed(draws: Draws) -> int:
    """Of a run of seeds, one for each tick, so it leaves room for them."""
    return 1 + draws.seed() % (LARGEST_SEED // 2)


class Eye:
    """It knows the moves that were made since, but rolls its own dice for all else."""

    def __init__(
        self,
        game: GameCalls,
        mind: Imagination,
        hand: Hand,
        controls: Controls,
        reflexes: Reflexes,
        draws: Draws,
    ) -> None:
        self._game, self._mind, self._hand, self._draws = game, mind, hand, draws
        self._error = reflexes.position_error if game.blurs else 0
        self._error_ticks = reflexes.error_seconds / controls.tick_seconds
        # A press is settled a little before it is made, which is a part of the reaction.
        self._lag_ticks = max(controls.ticks(reflexes.reaction_seconds) - hand.lead_ticks, 0)
        self._guess, self._looked_tick = first_seed(draws), 0

    def open(self, start: Leg, dice_seed: int) -> None:
        """Begin from the first state, again after the game has forgotten its states."""
        self._seen, self._seen_tick, self._dice_seed = start, 0, dice_seed
        self._belief: Belief | None = None

    def look(self) -> Routine[Belief]:
        now, is_surprised = len(self._hand.moves), self._game.hides or bool(self._error)
        if (then := now - self._lag_ticks) > self._seen_tick:
            self._seen = yield from self.carry(self._seen, self._seen_tick, then, self._dice_seed)
            self._seen_tick, is_surprised = then, is_surprised or self._seen.end.chance
        since, self._looked_tick = self._hand.moves[self._looked_tick :], now
        belief = None
        if self._belief and not is_surprised:
            belief = self._mind.moved_on(self._belief, since)
        if not belief:
            # A guess at what is hidden or still to come lasts a while, and so does a misjudgement.
            if self._draws.uniform() * self._error_ticks < len(since):
                self._guess = first_seed(self._draws)
            belief = yield from self._believe(self._guess)
        self._belief = belief
        return belief

    def second_guess(self) -> Routine[Belief]:
        """The same look, with other luck and other secrets."""
        return self._believe(1 + (self._guess + LARGEST_SEED // 4) % (LARGEST_SEED // 2))

    def carry(self, leg: Leg, first: int, last: int, seed: int) -> Routine[Leg]:
        """Through the moves that were made between two ticks."""
        if first == last:
            return leg
        moves = self._hand.moves[first:last]
        return (yield from self._mind.hold(leg.end.state, moves, seed + first, len(moves)))[-1]

    def _believe(self, guess: int) -> Routine[Belief]:
        game, seen, now = self._game, self._seen.end, len(self._hand.moves)
        if game.hides:
            (seen,) = yield game.imagine, [(seen.state, guess)]
        if self._error:
            (blurred,) = yield game.blur, [(seen.state, self._error, self._guess)]
            seen = seen if blurred.outcome else blurred
        leg = yield from self.carry(self._seen._replace(end=seen), self._seen_tick, now, guess)
        return Belief(Branch(leg, {}), guess + now)
