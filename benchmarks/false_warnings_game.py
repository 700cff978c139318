"""A synthetic, sound game of the kind that `kind.json` describes, for `false_warnings`.

It needs only the standard library, so that it starts at once.
"""

import hashlib
import json
import math
import random
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]
NOISE = {"perfect": 0.0, "expert": 0.7, "median": 1.0, "novice": 1.4, "idle": 0.0}


def build(kind: Json, request: Json) -> list[float]:
    """How large an error each obstacle forgives."""
    dice = random.Random(f"{kind['key']}/{request['level']}/{request['salt']}")
    knobs = request.get("knobs")
    strength = knobs["speed"] / 10 if knobs else request["intensity"]
    if kind["response"] == "steps":
        strength = math.floor(6 * strength) / 6
    elif kind["response"] == "weak":
        strength **= 0.2
    count = 1 if kind["play"] == "one_throw" else kind["obstacles"]

    return [round(kind["room"] * dice.uniform(0.8, 1.25) / strength, 9) for _ in range(count)]


def attempt(kind: Json, rooms: list[float], profile: str, seed: int) -> Json:
    dice, path, seconds, outcome = random.Random(seed), [], 0.0, "cleared"
    for room in rooms:
        room *= dice.uniform(0.7, 1.3) if kind["play"] == "chance" else 1
        error = 99 if profile == "idle" else abs(dice.gauss(0, NOISE[profile]))
        # A turn-based game has few different runs, and a survival game's clears all last alike.
        path.append((room, error > room if kind["play"] == "turns" else round(error, 3)))
        if error > room:
            seconds += 0 if kind["play"] == "turns" else dice.random()
            outcome = "stalled" if profile != "idle" and dice.random() < kind["stalls"] else "died"
            break
        seconds += 1 if kind["play"] in ("survival", "turns") else 1 + error
    return {
        "outcomes": outcome,
        "seconds": round(seconds, 2),
        "progress": 1 if outcome == "cleared" else (len(path) - 1) / len(rooms),
        "digests": hashlib.sha256(repr(path).encode()).hexdigest(),
    }


def answer(kind: Json, request: Json) -> Json:
    if request["op"] == "describe":
        lever = {"name": "speed", "min": 5, "max": 16, "step": 1, "default": 10}
        own = {"lever": lever} if kind["response"] == "lever" else {}
        levels = [
            {"level": level, "verb": f"type{level % kind['verbs']}", **own}
            for level in range(1, kind["levels"] + 1)
        ]
        return {"protocol": 1, "levels": levels, **kind["describe"]}
    rooms = build(kind, request)
    if request["op"] == "inspect":
        return {"layout": repr(rooms)}
    runs = [attempt(kind, rooms, request["profile"], seed) for seed in request["seeds"]]
    names = ["outcomes", *kind["columns"], *["digests"] * bool(request.get("record"))]
    return {name: [run[name] for run in runs] for name in names}


def main() -> None:
    kind = json.loads(Path("kind.json").read_text())
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **answer(kind, request)}), flush=True)


if __name__ == "__main__":
    main()
