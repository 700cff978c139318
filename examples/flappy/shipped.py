"""Start levels from the exported table, and prove that they play as they were measured."""

import json
import sys
from pathlib import Path

from flappy import game
from generated_tables.levels import setting_for

from calibrate.games import Play

if __name__ == "__main__":
    vectors = json.loads(Path("generated_tables/vectors.json").read_text())["vectors"]
    for vector in vectors:
        setting = setting_for(vector["level"])
        shipped = Play.model_validate(
            vector | {"intensity": setting.intensity, "salt": setting.salt}
        )
        if game.play(shipped).seconds != vector["seconds"]:
            sys.exit(f"Level {shipped.level} differs from what was measured.")
    print(f"{len(vectors)} levels play as they were measured.")
