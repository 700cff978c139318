"""Print what the kit and the Gymnasium adapter do today, as versions.json keeps it.

NUMBA_DISABLE_JIT=1 python -m tests.kit.golden.record
"""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

from calibrate.games import Deal, Play
from tests.kit.golden import field
from tests.release.games.cart import cart


def digest(*parts):
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


def kit_trials():
    """Every body, percept and input of each trial, after a readable line on how it ended."""
    game = field.game
    for level in game.describe().levels:
        number = level.level
        deal = Deal(level=number, intensity=0.5 + number / 10, salt=number % 3, width=394 + number)
        stage, name = game.stage(deal), f"{number} {level.verb} {'+'.join(level.tags)}"
        for profile in game.profiles if number <= 4 else ["median"]:
            field.NOTES.clear()
            *_, run = stage.record(game.profile(profile), range(number, number + 1 + number % 2))
            everything = (run.digest, run.events, run.inputs, run.seen.packed, field.NOTES)
            ending = f"{run.result.outcome} at {run.result.seconds:.2f} s"
            yield f"{name} {profile}", f"{ending} {digest(*everything)}"
        if number <= 4:
            yield f"{name} played back", stage.play_back(run.inputs[:30]).digest
    request = Play(level=1, profile="median", seeds=(7,), knobs={"speed": 60}, record=True)
    for parameters in ({"attention": 1, "reaction_seconds": 0.1}, {"drop_rate": 0.6}):
        trials = game.play(request.model_copy(update={"parameters": parameters}))
        columns = ("outcomes", "seconds", "progress", "causes", "places", "digests")
        yield f"request {parameters}", digest([getattr(trials, name) for name in columns])


def gym_trials():
    """Every observation that the policy got, and how each trial ended."""
    seen = []

    def policy(view):
        seen.append(view.round(9).tolist())
        return cart.game.policy(view)

    usual = replace(
        cart.game, policy=policy, profiles_path=Path(__file__).parent / "curves/profiles.toml"
    )
    changes = {
        "held": {},
        "taps": {"taps": True},
        "late": {"foresee": None},
        "short": {"limit_seconds": 0.5},
    }
    for name, change in changes.items():
        for profile in usual.profiles:
            seen.clear()
            request = Play(level=2, intensity=1.1, salt=3, profile=profile, seeds=range(1, 21))
            trials = replace(usual, **change).play(request)
            ending = f"{trials.clears} cleared"
            yield f"{name} {profile}", f"{ending} {digest(trials.outcomes, trials.seconds, seen)}"


if __name__ == "__main__":
    print(json.dumps({"kit": dict(kit_trials()), "gym": dict(gym_trials())}, indent=2))
