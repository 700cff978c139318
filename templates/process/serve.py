"""The game protocol: one JSON request a line in, one JSON reply a line out.

It imports nothing from calibrate. Write the same few lines in your engine's language, and point
`command` in calibrate.toml at them.
"""

from __future__ import annotations

import json
import sys
from typing import Any

import game


def answer(request: dict[str, Any]) -> dict[str, Any]:
    if request["op"] == "describe":
        return {
            "protocol": 1,
            "name": "lock",
            "design_width": game.DESIGN_WIDTH,
            "profiles": list(game.PROFILES),
            "levels": [{"level": level} for level in range(1, game.LEVELS + 1)],
        }
    if request["op"] == "play":
        # Build from the request, never from a table that is compiled into the game.
        lock = game.build(request["level"], request["intensity"], request["salt"])
        runs = [game.play_out(lock, request["profile"], seed) for seed in request["seeds"]]
        return {
            "outcomes": [run.outcome for run in runs],
            "seconds": [round(run.tick * game.TICK_SECONDS, 3) for run in runs],
            "progress": [run.picked / len(lock.notches) for run in runs],
        }
    return {"error": f"unknown op {request['op']}"}


for line in sys.stdin:
    request = json.loads(line)
    try:
        reply = answer(request)
    except Exception as error:
        reply = {"error": repr(error)}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
