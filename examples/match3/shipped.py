"""Start levels from the exported table, as the game does, and prove that they play as measured."""

import json
import sys
from pathlib import Path

from board import Board
from bot import play_out
from generated_tables.levels import setting_for


def start(level: int) -> Board:
    setting = setting_for(level)
    return Board(level, setting.salt, int(setting.knobs.get("moves", 15)))


if __name__ == "__main__":
    vectors = json.loads(Path("generated_tables/vectors.json").read_text())["vectors"]
    for vector in vectors:
        level, profile = vector["level"], vector["profile"]
        if [play_out(start(level), profile, seed) for seed in vector["seeds"]] != vector[
            "outcomes"
        ]:
            sys.exit(f"Level {level} differs from what was measured.")
    print(f"{len(vectors)} levels play as they were measured.")
