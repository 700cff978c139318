"""The reference game: a one-thumb arcade game with one module a verb."""

from pathlib import Path

from calibrate.games.kit import KitGame
from recipes.ascent import ASCENT
from recipes.corridor import CORRIDOR
from recipes.lane import LANE
from recipes.orbit import ORBIT
from recipes.rhythm import RHYTHM

game = KitGame(
    name="arcade",
    verbs=[
        ORBIT,
        ASCENT,
        CORRIDOR,
        LANE,
        RHYTHM,
    ],
    design_width=412,
    design_height=732,
    root=Path(__file__).resolve().parents[1],
)
