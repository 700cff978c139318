"""The `Game` that the built-in bot makes of a description and a simulator for each deal."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from calibrate import bots
from calibrate.bots import Playthrough, RealTimeBot, RulesBot, Solution
from calibrate.bots.profiles import REAL_TIME, TURN_BASED, ProfileSet
from calibrate.bots.results import Tick
from calibrate.bots.simulator import CheckableSimulator
from calibrate.errors import GameError
from calibrate.fingerprints import digest_of
from calibrate.games.interface import RULES, Deal, Description, Event, Knob, Play, Trials
from calibrate.games.rules.faults import find_faults
from calibrate.project.files import suggest

Result = TypeVar("Result")
Bot = RulesBot | RealTimeBot

# The tuner goes back and forth between a few deals, and each has cost a search of its states.
MOST_DEALS_KEPT = 16
MOST_STATES_KEPT = 200_000
# Over a pipe a request costs more than a step, so many trials share each one.
REMOTE_TRIALS_AT_ONCE = 100
# Enough to catch rules that are broken at every move. `check` walks much farther.
QUICK_WALKS, QUICK_MOVES = 2, 4
SHORTEST_TICK, LONGEST_TICK = 0.001, 1


class RulesGame:
    """`remote` says that simulators are behind a pipe, where opening one closes the last."""

    def __init__(
        self,
        description: Description,
        open_simulator: Callable[[Deal], CheckableSimulator],
        *,
        remote: bool = False,
    ) -> None:
        self._description = _with_the_bot(description)
        self._open_simulator = open_simulator
        self._remote = remote
        self._bots: dict[str, Bot] = {}
        self._sound_levels: set[int] = set()

    def describe(self) -> Description:
        return self._description

    def play(self, request: Play) -> Trials:
        played = self.playthroughs(request)
        columns: dict[str, list[Any]] = {
            "outcomes": [trial.outcome for trial in played],
            "seconds": [round(trial.seconds, 3) for trial in played],
            "progress": [trial.progress for trial in played],
            "metrics.moves": [trial.moves for trial in played],
            "metrics.score": [trial.score for trial in played],
        }
        columns = {name: column for name, column in columns.items() if None not in column}
        columns["causes"] = [trial.cause for trial in played]
        if request.record:
            columns["digests"] = [_digest(trial) for trial in played]
        if request.record and self._description.tick_seconds:
            columns["events"] = [_events(trial) for trial in played]
        return Trials.of_columns(columns)

    def playthroughs(self, request: Play) -> Sequence[Playthrough]:
        """As `play`, in the bot's own terms: with `record`, each has its line of moves."""
        if request.profile not in self._description.profiles:
            advice = suggest(request.profile, self._description.profiles)
            raise GameError(f"There is no profile `{request.profile}`. {advice}")
        limits = self._description.profile_parameters.get(request.profile, {}) | request.parameters
        # A profile of the game's own has a value for every limit, so any bot will carry it.
        is_built_in = request.profile in _profiles_for(self._description).profiles
        profile = request.profile if is_built_in else "median"
        return self._with_bot(
            request, lambda bot: bot.play(profile, request.seeds, limits, record=request.record)
        )

    def solve(self, deal: Deal, seed: int = 1) -> Solution:
        return self._with_bot(deal, lambda bot: bot.solve(seed))

    def simulator(self, deal: Deal) -> CheckableSimulator:
        """The deal's rules, for a caller to step through."""
        if self._remote:
            self._bots.clear()
        return self._open_simulator(deal_of(deal))

    def _simulator_for_the_bot(self, deal: Deal) -> CheckableSimulator:
        return self.simulator(deal)

    def _with_bot(self, deal: Deal, use: Callable[[Bot], Result]) -> Result:
        # A bot is out of the cache while it works, since one that raises is of no more use.
        key = deal.model_dump_json(include={*Deal.model_fields})
        if bot := self._bots.pop(key, None):
            # Rules may keep the deal in themselves when it starts, and another has started since.
            bot.simulator.start([1])
        else:
            bot = self._new_bot(deal)
        result = use(bot)
        while self._bots and (
            len(self._bots) >= MOST_DEALS_KEPT
            or sum(one.states_held for one in (bot, *self._bots.values())) > MOST_STATES_KEPT
        ):
            del self._bots[next(iter(self._bots))]
        self._bots[key] = bot
        return result

    def _new_bot(self, deal: Deal) -> Bot:
        """Rules that break their promises would give a confident, wrong clear rate."""
        if deal.level not in self._sound_levels:
            for fault in find_faults(self.simulator(deal), QUICK_WALKS, QUICK_MOVES):
                raise GameError(str(fault))
            self._sound_levels.add(deal.level)
        game, simulator = self._description, self._simulator_for_the_bot(deal)
        at_once = REMOTE_TRIALS_AT_ONCE if self._remote else 1
        if seconds := game.tick_seconds:
            return RealTimeBot(
                simulator, seconds, no_input=game.no_input, taps=game.taps, trials_at_once=at_once
            )
        most_states = game.search_states or bots.MOST_STATES
        return RulesBot(simulator, most_states=most_states, trials_at_once=at_once)


def deal_of(request: Deal) -> Deal:
    """Without a request's profile and seeds, which the rules have no business with."""
    return Deal(**{key: getattr(request, key) for key in Deal.model_fields})


def bot_digest(game: Description) -> str:
    """All of the bot that a level's fingerprint must cover, beside the rules."""
    limits = sorted(
        (profile, name, float(value))
        for profile, values in game.profile_parameters.items()
        for name, value in values.items()
    )
    if game.tick_seconds:
        controls = game.tick_seconds, game.no_input, game.taps
        return digest_of("real time", bots.REAL_TIME_VERSION, *controls, limits)
    return digest_of(bots.BEHAVIOUR_VERSION, game.search_states, limits)


def _profiles_for(game: Description) -> ProfileSet:
    return REAL_TIME if game.tick_seconds else TURN_BASED


def _check_timing(game: Description) -> None:
    """A game of timing that was taken for one of turns would be played with no reaction time."""
    if game.tick_seconds is None:
        if game.no_input or game.taps:
            raise GameError(
                f"`describe` has `{'taps' if game.taps else 'no_input'}`, which is for a real-time "
                "game, but no `tick_seconds`. Add the seconds that one step lasts, or remove it."
            )
    elif not SHORTEST_TICK <= game.tick_seconds <= LONGEST_TICK:
        raise GameError(
            f"`describe`: tick_seconds: is {game.tick_seconds:g}, but should be the seconds that "
            f"one step lasts, from {SHORTEST_TICK:g} to {LONGEST_TICK:g}. At 60 steps a second, "
            "that is 1.0 / 60. A game of turns leaves it out."
        )


def _with_the_bot(game: Description) -> Description:
    """The game's `profile_parameters` change the bot's profiles, or add ones like `median`."""
    _check_timing(game)
    bot = _profiles_for(game)
    ranges = {one.name: Knob(name=one.name, min=one.min, max=one.max) for one in bot.parameters}
    profiles = {name: dict(values) for name, values in bot.values.items()}
    for profile, values in game.profile_parameters.items():
        key = f"`describe`: profile_parameters.{profile}"
        if profile in bot.profiles and profile not in profiles:
            raise GameError(f"{key}: that bot has no human limits to set. Remove it.")
        for name, value in values.items():
            if (knob := ranges.get(name)) is None:
                raise GameError(f"{key}: the bot has no limit `{name}`. {suggest(name, ranges)}")
            if not knob.min <= value <= knob.max:
                raise GameError(f"{key}.{name}: should be from {knob.min} to {knob.max}.")
        profiles[profile] = {**bot.values.get(profile, bot.values["median"]), **values}
    capabilities = (*game.capabilities, RULES, "parameters", "record")
    additions = {
        "profiles": tuple(dict.fromkeys((*bot.profiles, *profiles))),
        "capabilities": tuple(dict.fromkeys(capabilities)),
        "parameters": tuple(ranges.values()),
        "profile_parameters": profiles,
        "seconds_are_estimates": not game.tick_seconds,
    }
    return game.model_copy(update=additions)


def _digest(trial: Playthrough) -> str:
    turns = ((t.action, t.move, t.seed, t.picture, t.progress, t.score) for t in trial.line or ())
    return digest_of(*turns)


def _events(trial: Playthrough) -> list[Event]:
    ticks = (turn for turn in trial.line or () if isinstance(turn, Tick))
    return [Event(name=name, seconds=round(t.seconds, 3)) for t in ticks for name in t.events]
