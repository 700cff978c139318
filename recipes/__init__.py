"""The reference game: a one-thumb arcade game with one module a verb."""

from pathlib import Path

from calibrate.games.kit import KitGame
from recipes.ascent import ASCENT
from recipes.orbit import ORBIT

game = KitGame(
    name="arcade",
    verbs=[
        ORBIT,
        ASCENT,
    ],
    design_width=412,
    design_height=732,
    root=Path(__file__).resolve().parents[1],
)
