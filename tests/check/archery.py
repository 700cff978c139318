"""A synthetic game of four shots at a ring, broken as `archery.json` tells it to be."""

import hashlib
import json
import random
import sys
from pathlib import Path

SHAKE = {"perfect": 0, "expert": 0.7, "median": 1, "novice": 1.4, "no_scope": 1, "spam": 0.2}
GAME = json.loads(Path("archery.json").read_text())
SHAKE |= GAME.get("shake", {})


def has(fault, request):
    return fault == GAME.get("fault") and request["level"] in GAME.get("on", range(99))


def rings(request):
    level, salt, knobs = request["level"], request["salt"], request.get("knobs", {})
    strength = 1 if has("dead_intensity", request) else request["intensity"]
    strength *= knobs.get("range", 10) / 10
    strength *= 1 if has("dead_lever", request) else knobs.get("wind", 10) / 10
    if has("stairs", request):
        strength = int(5 * strength) / 5
    if has("fallback", request) and 0.9 < strength < 1.3:
        return [1.42] * 4
    if (has("gives_up", request) and strength > 1.1) or (has("bad_seed", request) and not salt):
        return [1.42] * 4
    level = 1 if has("twin", request) else level
    dice = random.Random(f"{level}/{0 if has('dead_salt', request) else salt}")
    rings = [GAME.get("ring", 1.4) * dice.uniform(0.85, 1.15) / strength for _ in range(4)]
    return rings * 60 if has("endless", request) else rings


def shoot(request, seed):
    profile, luck = request["profile"], random.Random(f"luck{seed}").random()
    if has("free_win", request) and luck < 0.08:
        return "cleared", GAME.get("after", 0), []
    if has("ambush", request) and luck < 0.15:
        return "died", GAME.get("after", 0), []
    if profile == "idle" or (profile == "no_scope" and not has("optional_scope", request)):
        return "died", 30, []
    seed = seed % 7 if has("seed_modulo", request) else seed
    dice, shots = random.Random(int(luck * 7) if has("seed_menu", request) else seed), []
    for ring in rings(request):
        shots.append(abs(dice.gauss(0, SHAKE[profile])) / ring)
        if shots[-1] > 1:
            return "stalled" if has("timeouts", request) else "died", 1 + sum(shots), shots
    return "cleared", 10 + sum(shots), shots


def answer(request):
    if request["op"] == "describe":
        lever = {"min": 5, "max": 16, "step": 1, "default": 10}
        levers = [{"name": name, **lever} for name in GAME.get("levers", ())]
        return {
            "protocol": 1,
            "profiles": [one for one in (*SHAKE, "idle") if one not in GAME.get("without", ())],
            "capabilities": GAME.get("can", ["record"]),
            "levels": [
                {"level": n, "tags": ["scope"] * (n > 1), "levers": levers, "fingerprint": "1"}
                for n in range(1, GAME.get("levels", 3) + 1)
            ],
        }
    if request["op"] == "inspect":
        return {"layout": repr(rings(request))}
    runs = [shoot(request, seed) for seed in request["seeds"]]
    columns = {
        "seconds": [seconds for _, seconds, _ in runs],
        "progress": [1 if end == "cleared" else len(shots) / 250 for end, _, shots in runs],
    }
    reply = {name: columns[name] for name in GAME.get("columns", columns)}
    if request.get("record"):
        reply["digests"] = [hashlib.sha256(repr(run).encode()).hexdigest() for run in runs]
    return {"outcomes": [end for end, _, _ in runs], **reply}


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], **answer(request)}), flush=True)
