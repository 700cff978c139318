"""Players who miss the point of a level must lose it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from calibrate.check.context import CheckContext, CheckOutput, CheckSkipped, finding, request
from calibrate.check.first_timer import CLUMSY_PROFILE
from calibrate.check.naive import STRATEGIES, NaivePlayer, NaivePlayers
from calibrate.check.result import Finding
from calibrate.errors import InputError
from calibrate.games.interface import IDLE_PROFILE, PERFECT_PROFILE, RULES
from calibrate.measure.sampler import Sampler
from calibrate.measure.series import Purpose, Series
from calibrate.measure.symptoms import SKILL_PROFILES
from calibrate.plan import LevelPlan
from calibrate.project.files import suggest
from calibrate.stats.band import Band
from calibrate.stats.estimator import Estimate, estimate

# A profile such as `no_glider` should lose on the levels that are tagged `glider`.
WITHOUT_PREFIX = "no_"
LEAST_ALLOWED_RATE = 0.1
# Unasked, a naive player is reported only if it wins this many of so many trials.
NAIVE_WINS = {1: 1, 3: 2, 20: 18}
MOST_NAIVE_LEVELS = 30
NEARLY_ALL = 0.8
# A level whose band starts this high is a tutorial, which anyone may win.
MEANT_TO_BE_WON = 0.8


class Demand(NamedTuple):
    """A profile may clear `at_most` this share. `asked` says that calibrate.toml demands it."""

    profile: str
    at_most: float
    asked: bool


def must_lose(context: CheckContext) -> CheckOutput:
    _check_names(context)
    demands = {one.number: own for one in context.playable if (own := [*_demands(context, one)])}
    played = {demand.profile for own in demands.values() for demand in own}
    note = _unplayed(context, played)
    if not demands and not context.can(RULES):
        raise CheckSkipped(note or "no [[check.must_lose]] in calibrate.toml covers these levels")
    levels = [level for level in context.playable if level.number in demands]
    work = partial(_measure, demands, context.plan.game.tick_seconds, context.plan.game.profiles)
    measured = context.each("Playing those that must lose", work, levels)
    findings: list[Finding] = []
    warnings: list[Finding] = []
    for number, results in measured.items():
        for demand, found in zip(demands[number], results, strict=True):
            if found.verdict == "too_easy":
                won = _won(context, context.plan.by_level[number], demand, found)
                (findings if demand.asked else warnings).append(won)
    checked = {*measured}
    if context.can(RULES):
        work_naively = partial(_naive_winners, context.plan.game.tick_seconds)
        winners = context.each("Playing naively", work_naively, _spread(context.playable))
        checked |= {*winners}
        warnings += _beaten(context, winners)
    return CheckOutput(checked, findings, note=note, warnings=warnings)


def _check_names(context: CheckContext) -> None:
    game = context.plan.game
    profiles = [*game.profiles, *(STRATEGIES if context.can(RULES) else ())]
    tags = {tag for level in game.levels for tag in level.tags}
    for rule in context.settings.must_lose:
        for key, name, known in (("profile", rule.profile, profiles), ("tag", rule.tag, tags)):
            if name is not None and name not in known:
                raise InputError(
                    f"calibrate.toml: check.must_lose: the game has no {key} `{name}`. "
                    f"{suggest(name, sorted(known))}"
                )


def _demands(context: CheckContext, level: LevelPlan) -> Iterator[Demand]:
    rules = context.settings.must_lose
    for rule in rules:
        if rule.covers(level.number, level.spec.tags):
            yield Demand(rule.profile, rule.at_most, asked=True)
    sample = context.sample[level.number]
    for profile in (WITHOUT_PREFIX + tag for tag in level.spec.tags):
        if context.has(profile) and all(rule.profile != profile for rule in rules):
            half_as_often = sample.clears / len(sample.outcomes) / 2
            yield Demand(profile, max(half_as_often, LEAST_ALLOWED_RATE), asked=False)


def _unplayed(context: CheckContext, played: set[str]) -> str | None:
    known = {*SKILL_PROFILES, IDLE_PROFILE, PERFECT_PROFILE, CLUMSY_PROFILE, *played}
    known |= {level.profile for level in context.plan.levels}
    if not (unplayed := [one for one in context.plan.game.profiles if one not in known]):
        return None
    return (
        f"no check played `{'`, `'.join(unplayed)}`. If a profile should lose, name it under "
        "[[check.must_lose]] in calibrate.toml"
    )


def _measure(
    demands: dict[int, list[Demand]],
    tick_seconds: float | None,
    profiles: Sequence[str],
    level: LevelPlan,
    sampler: Sampler,
) -> list[Estimate]:
    def clears(profile: str, count: int) -> int:
        if profile in profiles:
            return sampler.hits(Series.of(level.deal, Purpose.CHECK, profile), count)
        players = _players(tick_seconds, level, sampler)
        return max(players.clears(players.of(profile), count).values(), default=0)

    own = demands[level.number]
    return [estimate(partial(clears, one.profile), Band(0, one.at_most)) for one in own]


def _won(context: CheckContext, level: LevelPlan, demand: Demand, found: Estimate) -> Finding:
    sample = context.sample[level.number]
    return finding(
        level,
        f"`{demand.profile}` should lose, but clears {found.rate:.0%} of {found.trials} trials, "
        f"where {level.profile} clears {sample.clears / len(sample.outcomes):.0%} "
        f"of {len(sample.outcomes)}",
        "the level can be won without the skill or the mechanic that it is about",
        trial=0 if context.has(demand.profile) else None,
        profile=demand.profile,
    )


def _players(tick_seconds: float | None, level: LevelPlan, sampler: Sampler) -> NaivePlayers:
    return NaivePlayers(sampler.game.rules(request(level, 1)).simulator(level.deal), tick_seconds)


def _spread(levels: Sequence[LevelPlan]) -> Sequence[LevelPlan]:
    return levels[:: 1 + (len(levels) - 1) // MOST_NAIVE_LEVELS] if levels else []


def _naive_winners(
    tick_seconds: float | None, level: LevelPlan, sampler: Sampler
) -> list[NaivePlayer]:
    if level.may_self_clear or level.band.low >= MEANT_TO_BE_WON:
        return []
    players = _players(tick_seconds, level, sampler)
    left = [player for strategy in STRATEGIES for player in players.of(strategy)]
    for count, least in NAIVE_WINS.items():
        left = [one for one, wins in players.clears(left, count).items() if wins >= least]
    return left


def _beaten(context: CheckContext, winners: dict[int, list[NaivePlayer]]) -> Iterator[Finding]:
    """Greed or a longer loop is lucky on some fixed puzzles, so it must win nearly all."""
    for own in context.by_verb(winners).values():
        wins = Counter(player for level in own for player in winners[level.number])
        for level in own:
            telling = (
                player
                for player in winners[level.number]
                if player.is_mindless or wins[player] >= max(NEARLY_ALL * len(own), 2)
            )
            if player := next(telling, None):
                cause = "nothing punishes that, so the level asks for no thought"
                yield finding(level, f"it is won by {player}", cause)
