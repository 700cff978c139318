"""Thin ice: cross a slippery lake without falling into a hole. Replace it with your environment.

There is no bot here. The built-in one plays any environment whose actions can be listed.
"""

from typing import Any

from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv, generate_random_map

from calibrate.games.gym import Curve, GymGame

SYMBOLS: dict[object, str] = {b"H": "O", b"G": "G"}


def curve(level: int) -> Curve:
    """The designer's plan: lakes get wider."""
    return {"size": 4 + level // 4, "holes": 0.2, "slips": 0.1}


def arguments(curve: Curve, intensity: float, seed: int) -> dict[str, Any]:
    """The environment's own arguments. The seed draws the map, and intensity makes it slippery."""
    lake = generate_random_map(int(curve["size"]), p=1 - curve["holes"], seed=seed)
    return {"desc": lake, "success_rate": 1 - curve["slips"] * intensity}


def progress(lake: FrozenLakeEnv) -> float:
    """How near the goal it looks to a player, who is drawn that way even when it is a trap."""
    row, column = divmod(int(lake.s), lake.ncol)
    return float((row + column) / (lake.nrow + lake.ncol - 2))


def show(lake: FrozenLakeEnv) -> str:
    cells = [SYMBOLS.get(cell, ".") for row in lake.desc for cell in row]
    cells[lake.s] = "@"
    return "\n".join(" ".join(cells[at : at + lake.ncol]) for at in range(0, len(cells), lake.ncol))


game = GymGame(
    name="thin ice",
    environment="FrozenLake-v1",
    levels=10,
    curve=curve,
    arguments=arguments,
    chance_varies=True,  # Each attempt slips in its own way, on the same map.
    actions={"left": 0, "down": 1, "right": 2, "up": 3},
    progress=progress,
    show=show,
    key=lambda lake: lake.s,  # Optional, and faster: only the player's square ever changes.
)
