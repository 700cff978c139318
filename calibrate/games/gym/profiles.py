"""The kinds of player that a policy is played as."""

from pathlib import Path

from calibrate.human import REFLEXES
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


def read_profiles(path: Path) -> Profiles:
    """Only the usual file may be missing: any other path was typed, and may be mistyped."""
    if path == PROFILES_PATH and not path.exists():
        bots = {
            name: Profile(
                source=BOT, human=Human(**{key: getattr(one, key) for key in USED_PARAMETERS})
            )
            for name, one in REFLEXES.items()
        }
        return Profiles(bots | {"idle": Profile(source=NOTHING)})
    # Input at random means nothing in general, so there is no `clumsy` player here.
    profiles = Profiles.read(path).items()
    return Profiles({name: one for name, one in profiles if one.source != AT_RANDOM})
