"""Does the built-in real-time bot rank levels as each level type's hand-written bot does?

    python -m benchmarks.realtime [--deals 24] [--trials 12] [--seed 7306] [VERB ...]

Deals are untuned: a level of the type, a layout and an intensity, all drawn at random.
"""

import argparse
import random
import time

from scipy.stats import spearmanr

from benchmarks.realtime_verbs import VerbRules, built_in_bot
from calibrate.games import Deal, Play
from recipes import game

INTENSITIES = (0.5, 1.6)
HAND_WRITTEN_TRIALS = 400


def compare(verb: str, deals: int, trials: int, seed: int, verbose: bool) -> str:
    draw = random.Random(f"{verb}/{seed}")
    levels = [one.level for one in game.describe().levels if one.verb == verb]
    own, built_in, steps, ticks, seconds = [], [], 0, 0, 0.0
    for _ in range(deals):
        intensity = round(draw.uniform(*INTENSITIES), 3)
        deal = Deal(level=draw.choice(levels), intensity=intensity, salt=draw.randrange(1000))
        seeds = tuple(draw.sample(range(1, 10**9), HAND_WRITTEN_TRIALS))
        own.append(game.play(Play(**dict(deal), profile="median", seeds=seeds)).clears / len(seeds))
        stage = game.stage(deal)
        rules = VerbRules(stage)
        started = time.process_time()
        played = built_in_bot(rules, stage).play("median", seeds[:trials])
        seconds += time.process_time() - started
        built_in.append(sum(trial.outcome == "cleared" for trial in played) / trials)
        steps, ticks = steps + rules.steps, ticks + sum(trial.moves for trial in played)
        if verbose:
            print(
                deal.level,
                intensity,
                own[-1],
                [(t.outcome[0], round(t.seconds), round(t.progress or 0, 1)) for t in played],
            )
    return (
        f"| {verb} | {spearmanr(own, built_in).statistic:.2f} | {sum(own) / deals:.0%} | "
        f"{sum(built_in) / deals:.0%} | {steps / ticks:.0f} | "
        f"{1000 * seconds / (deals * trials):.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verbs", nargs="*", default=list(game.verbs))
    parser.add_argument("--deals", type=int, default=24)
    parser.add_argument("--trials", type=int, default=12)
    parser.add_argument("--seed", type=int, default=7306)
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    print(
        "| Level type | Spearman | Own bot clears | Built-in clears | Steps a tick | ms a trial |"
    )
    print("|---|---|---|---|---|---|")
    for verb in options.verbs:
        print(
            compare(verb, options.deals, options.trials, options.seed, options.verbose), flush=True
        )


if __name__ == "__main__":
    main()
