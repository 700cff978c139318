"""How long the two clocks of `[limits]` run in trials that are not stuck, for each verb.

    python -m benchmarks.stuck

The kit's own watch does the timing: a limit is raised until it catches none of the trials that,
left alone, end by the rules.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from calibrate.games import Deal
from calibrate.kit.engine import Engine
from calibrate.kit.profiles import Profile
from calibrate.kit.stage import Stage
from calibrate.kit.verb import Setup
from recipes import game

PROFILES = ("expert", "median", "novice")
INTENSITIES = (0.5, 0.75, 1.0, 1.3, 1.6)
TRIALS = 20
TENTHS_A_SECOND = 10
# The limits that each measure raises. The other is zero, and so has always run out.
CLOCKS = {
    "still": ("still_seconds",),
    "no gain": ("no_gain_seconds",),
    "both": ("still_seconds", "no_gain_seconds"),
}
LIMITS = game.progression.limits


def deals(verb: str) -> Iterator[tuple[Setup, Profile, range]]:
    for level in game.describe().levels:
        if level.verb == verb:
            for intensity in INTENSITIES:
                setup = game.stage(Deal(level=level.level, intensity=intensity)).setup
                seeds = range(level.level * TRIALS, (level.level + 1) * TRIALS)
                yield from ((setup, game.profile(name), seeds) for name in PROFILES)


def outcomes(
    engine: Engine, setup: Setup, profile: Profile, seeds: Sequence[int], limits: dict[str, float]
) -> dict[int, str]:
    stage = Stage(engine, setup, LIMITS.model_copy(update=limits))
    results = stage.play(profile, seeds)
    return {seed: result.outcome for seed, result in zip(seeds, results, strict=True)}


def measure(engine: Engine) -> tuple[int, int, dict[str, float]]:
    """The trials that end by the rules, those that stall, and the seconds that no clock reaches."""
    ended = stalled = 0
    tenths = dict.fromkeys(CLOCKS, 1)
    never = dict.fromkeys(CLOCKS["both"], 2 * LIMITS.run_seconds)
    for setup, profile, seeds in deals(engine.verb.name):
        left_alone = outcomes(engine, setup, profile, seeds, never)
        sound = [seed for seed in seeds if left_alone[seed] != "stalled"]
        ended, stalled = ended + len(sound), stalled + len(seeds) - len(sound)
        for clock, names in CLOCKS.items():
            caught = sound
            for limit in range(tenths[clock], round(LIMITS.run_seconds * TENTHS_A_SECOND) + 2):
                limits = dict.fromkeys(never, 0.0) | dict.fromkeys(names, limit / TENTHS_A_SECOND)
                watched = outcomes(engine, setup, profile, caught, limits)
                caught = [seed for seed in caught if watched[seed] == "stuck"]
                if not caught:
                    tenths[clock] = limit
                    break
    return ended, stalled, {clock: limit / TENTHS_A_SECOND for clock, limit in tenths.items()}


def main() -> None:
    print(f"{'verb':10}{'trials':>8}{'stalled':>9}", *(f"{clock:>9}" for clock in CLOCKS))
    for verb in game.verbs.values():
        ended, stalled, seconds = measure(Engine(verb, Path(__file__).resolve().parents[1]))
        print(f"{verb.name:10}{ended:8,}{stalled:9,}", *(f"{s:7.1f} s" for s in seconds.values()))
    print(f"The limits: {LIMITS.still_seconds:g} s still, {LIMITS.no_gain_seconds:g} s no gain.")


if __name__ == "__main__":
    main()
