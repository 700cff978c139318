"""A Gymnasium environment as a `Game`, played by the built-in bot or by a policy of your own."""

from calibrate.games.gym.episode import Curve, Environment, Step
from calibrate.games.gym.game import BEHAVIOUR_VERSION, GymGame
from calibrate.games.gym.perception import Observation
from calibrate.games.gym.profiles import USED_PARAMETERS

__all__ = [
    "BEHAVIOUR_VERSION",
    "USED_PARAMETERS",
    "Curve",
    "Environment",
    "GymGame",
    "Observation",
    "Step",
]
