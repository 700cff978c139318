"""The reference game: a one-thumb arcade game with one module a verb."""

from pathlib import Path

from calibrate.games.kit import KitGame
from recipes.ascent import ASCENT
from recipes.corridor import CORRIDOR
from recipes.drag import DRAG
from recipes.lane import LANE
from recipes.lattice import LATTICE
from recipes.orbit import ORBIT
from recipes.radial import RADIAL
from recipes.rhythm import RHYTHM

game = KitGame(
    name="arcade",
    verbs=[
        ORBIT,
        ASCENT,
        CORRIDOR,
        LANE,
        LATTICE,
        RADIAL,
        RHYTHM,
        DRAG,
    ],
    design_width=412,
    design_height=732,
    root=Path(__file__).resolve().parents[1],
)
