"""The kinds of player that a policy is played as."""

from pathlib import Path

from calibrate.kit.profiles import AT_RANDOM, BOT, NOTHING, Human, Profile, Profiles

PROFILES_PATH = Path("curves/profiles.toml")
# The rest of the human model needs to know what the things on screen are.
USED_PARAMETERS = (
    "position_error",
    "error_seconds",
    "reaction_seconds",
    "timing_seconds",
    "timing_share",
    "drop_rate",
    "repeat_seconds",
    "inputs_a_second",
)
# The reference game's, in the order of `USED_PARAMETERS`.
DEFAULTS = {
    "median": (0.05, 1.5, 0.45, 0.02, 0.06, 0.12, 0.15, 7.7),
    "expert": (0.03, 1.5, 0.25, 0.021, 0.06, 0.05, 0.13, 7.7),
    "novice": (0.08, 1.5, 0.6, 0.025, 0.06, 0.18, 0.18, 6),
    "perfect": (0, 1.5, 0, 0, 0, 0, 0.15, 20),
}


def read_profiles(path: Path) -> Profiles:
    """Only the usual file may be missing: any other path was typed, and may be mistyped."""
    if path == PROFILES_PATH and not path.exists():
        bots = {
            name: Profile(source=BOT, human=Human(**dict(zip(USED_PARAMETERS, row, strict=True))))
            for name, row in DEFAULTS.items()
        }
        return Profiles(bots | {"idle": Profile(source=NOTHING)})
    # Input at random means nothing in general, so there is no `clumsy` player here.
    profiles = Profiles.read(path).items()
    return Profiles({name: one for name, one in profiles if one.source != AT_RANDOM})
