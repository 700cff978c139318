"""A synthetic puzzle with two levers. A run needs from `size` to 3 × `size` moves, all as likely.

It reads `toy.json` and logs to `requests/` as the toy game does, so a `ToyProject` can hold it.
"""

import json
import os
import random
import sys
from pathlib import Path

LEVERS = [
    {"name": "moves", "min": 4, "max": 60, "step": 1, "default": 20, "caps": "moves"},
    {"name": "size", "min": 4, "max": 16, "step": 1, "default": 10},
]
SECONDS_A_MOVE = 2


def true_rate(moves, size):
    return min(max((moves - size) / (2 * size), 0), 1)


def true_seconds(moves, size):
    """The median length of a clear."""
    return SECONDS_A_MOVE * (size + min(moves, 3 * size)) / 2


def install(toy, levers=LEVERS, **script):
    """`hurries` makes the bot need fewer moves when it has few, which `caps` rules out."""
    toy.game(**{"board_levers": levers, "hurries": False} | script)
    command = json.dumps([sys.executable, "-S", __file__])
    (toy.root / "calibrate.toml").write_text(f"[game]\ncommand = {command}\n")


def target(metric, of, low, high):
    keys = {"level": 1, "metric": metric, "of": of, "median": [low, high]}
    return "[[target]]\n" + "".join(f"{key} = {json.dumps(keys[key])}\n" for key in keys)


def answer(script, request):
    levers = script["board_levers"]
    if request["op"] == "describe":
        numbers = range(1, script["levels"] + 1)
        levels = [{"level": level, "levers": levers, "fingerprint": "board"} for level in numbers]
        return {"protocol": 1, "levels": levels} | script["describe"]
    limit, size = (request["knobs"][lever["name"]] for lever in levers[:2])
    haste = min(1, limit / 40) if script["hurries"] else 1
    needs = [haste * size * random.Random(seed).uniform(1, 3) for seed in request["seeds"]]
    used = [min(need, limit) for need in needs]
    return {
        "outcomes": ["cleared" if need <= limit else "died" for need in needs],
        "seconds": [SECONDS_A_MOVE * moves for moves in used],
        "progress": [min(1, limit / need) for need in needs],
        "metrics": {levers[0]["name"]: used, "score": [round(1e5 / need) for need in needs]},
    }


def main():
    script = json.loads(Path("toy.json").read_text())
    Path("requests").mkdir(exist_ok=True)
    with Path(f"requests/{os.getpid()}.log").open("a", buffering=1) as log:
        for line in sys.stdin:
            log.write(line)
            request = json.loads(line)
            print(json.dumps({"id": request["id"], **answer(script, request)}), flush=True)


if __name__ == "__main__":
    main()
