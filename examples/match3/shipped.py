"""Start levels from the exported table, as the game does, and prove that they play as measured."""

import json
import sys
from pathlib import Path

from calibration import Match3
from generated_tables.levels import setting_for

from calibrate.games import Play
from calibrate.games.rules import PythonRules

if __name__ == "__main__":
    game = PythonRules(Match3())
    vectors = json.loads(Path("generated_tables/vectors.json").read_text())["vectors"]
    for vector in vectors:
        level, setting = vector["level"], setting_for(vector["level"])
        request = Play(
            level=level,
            salt=setting.salt,
            knobs={"moves": setting.knobs.get("moves", 15)},
            profile=vector["profile"],
            seeds=vector["seeds"],
        )
        if game.play(request).outcomes != vector["outcomes"]:
            sys.exit(f"Level {level} differs from what was measured.")
    print(f"{len(vectors)} levels play as they were measured.")
