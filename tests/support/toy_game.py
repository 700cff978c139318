"""A synthetic game with known clear rates, which misbehaves as `toy.json` tells it to.

It speaks the protocol with the standard library alone, and logs each request to `requests/`.
The tests start it a thousand times, so what only a fault needs is imported there.
"""

import hashlib
import json
import math
import os
import random
import sys
import time
from pathlib import Path

DEFAULTS = {
    "levels": 6,
    "verbs": ["hop", "dash"],
    "profiles": ["expert", "median", "novice", "perfect", "idle", "clumsy"],
    "capabilities": ["knobs", "width", "inspect", "record"],
    "describe": {},  # Keys that replace those of the reply.
    "fingerprints": True,
    "shift": {},  # Log-odds added to a verb. Its fingerprints change too.
    "secret_shift": 0,  # Log-odds added to every level, behind the fingerprints' back.
    "unbuildable": [],  # Verbs that fail to prepare.
    "hopeless": [],
    "fixed": [],
    "levers": [],
    "self_clearing": [],  # These three list [level, salt] pairs.
    "unclearable": [],
    "malformed": [],
    "idle_rate": 1,  # How often a self-clearing deal does so.
    "seconds_per_trial": 0,
    "fault": None,  # What goes wrong, on `faulty_levels` and `faulty_seed` if they are given.
    "faulty_levels": None,
    "faulty_seed": None,
    "fault_every": 1,  # Only each nth such request of a process goes wrong.
}
SKILL = {"expert": 1.5, "median": 0, "novice": -1.5, "clumsy": -3}


def verb_of(toy, level):
    return toy["verbs"][(level - 1) % len(toy["verbs"])]


def true_rate(toy, level, intensity=1.0, salt=0, knobs=None, profile="median", width=412):
    if profile == "idle":
        return toy["idle_rate"] * ([level, salt] in toy["self_clearing"])
    if profile == "perfect":
        return float([level, salt] not in toy["unclearable"])
    if level in toy["hopeless"]:
        return 0.01
    knobs = knobs or {}
    log_odds = math.sin(7 * level) + 0.3 * math.sin(salt) - 5 * math.log(intensity)
    log_odds += 0.3 * (knobs.get("moves", 25) - 25) + 0.1 * (knobs.get("gap", 50) - 50)
    log_odds += toy["shift"].get(verb_of(toy, level), 0) + toy["secret_shift"]
    return 1 / (1 + math.exp(-log_odds - SKILL[profile] - 2 * math.log(width / 412)))


class Toy:
    def __init__(self):
        self.toy = DEFAULTS | json.loads(Path("toy.json").read_text())
        self.plays = self.chances = 0
        self.own_secret = random.random()
        self.has_recorded = False

    def fault(self, request):
        levels, seed = self.toy["faulty_levels"], self.toy["faulty_seed"]
        if levels is not None and request["level"] not in levels:
            return None
        return self.toy["fault"] if seed is None or seed in request.get("seeds", ()) else None

    def describe(self, _):
        toy = self.toy
        return {
            "protocol": 1,
            "name": "toy",
            "design_width": 412,
            "profiles": toy["profiles"],
            "capabilities": toy["capabilities"],
            "knobs": {verb: [{"name": "gap", "min": 10, "max": 90}] for verb in toy["verbs"]},
            "levels": [self.level(level) for level in range(1, toy["levels"] + 1)],
        } | toy["describe"]

    def level(self, level):
        toy, verb = self.toy, verb_of(self.toy, level)
        entry = {"level": level, "verb": verb, "tags": ["odd"] * (level % 2)}
        if toy["fingerprints"]:
            entry["fingerprint"] = f"{verb}{toy['shift'].get(verb, 0)}"
        if level in toy["levers"]:
            entry["lever"] = {"name": "moves", "min": 10, "max": 40, "step": 1, "default": 25}
        return entry | {"fixed": level in toy["fixed"]}

    def prepare(self, request):
        return (
            {"error": "it does not compile"} if request["verb"] in self.toy["unbuildable"] else {}
        )

    def inspect(self, request):
        widths = {"ignores_width": 412, "default_width": request.get("width", 720)}
        malformed = [request["level"], request["salt"]] in self.toy["malformed"]
        return {
            "width": widths.get(self.fault(request), request.get("width", 412)),
            "knobs": {"gap": 50},
            "problems": ["a target starts inside a hazard"] * malformed,
        }

    def play(self, request):
        self.plays += 1
        fault = self.fault(request)
        self.chances += bool(fault)
        fault = None if self.chances % self.toy["fault_every"] else fault
        if pause := self.toy["seconds_per_trial"]:
            time.sleep(pause * len(request["seeds"]))
        trials = list(self.trials(request, fault))
        names = ["outcomes", "seconds", "places", *["digests", "events"] * ("record" in request)]
        reply = {name: [trial[name] for trial in trials] for name in names}
        return self.spoil(reply, fault)

    def trials(self, request, fault):
        profile = "median" if fault == "ignores_input" else request["profile"]
        width = 412 if fault in ("ignores_width", "echoes_width") else request.get("width", 412)
        deal = request["level"], request["intensity"], request["salt"], request.get("knobs")
        skill = "median" if fault == "one_skill" and profile in SKILL else profile
        rate = true_rate(self.toy, *deal, skill, width)
        lost = fault if fault in ("stuck", "stalled") and profile != "idle" else "died"
        self.has_recorded |= "record" in request
        for index, seed in enumerate(request["seeds"]):
            leak = fault and {
                "unseeded": random.random(),
                "leaks_between_trials": index,
                "differs_by_process": self.own_secret,
                "recorder_interferes": "record" in request,
                "recorder_stays_on": self.has_recorded,
            }.get(fault)
            played = deal, profile, width, 0 if fault == "ignores_seed" else seed, leak
            digest = hashlib.sha256(repr(played).encode()).digest()
            cleared = int.from_bytes(digest[:4]) / 2**32 < rate
            trial = {
                "outcomes": "cleared" if cleared else lost,
                "seconds": 12 if cleared else 6 + digest[4] / 64,
                "places": [100 + 200 * (digest[5] % 2) + digest[6] / 64, 50],
            }
            if "record" in request:
                usual = range(1, int(trial["seconds"]), 2)
                moments = {"slow_start": [], "long_lull": [1]}.get(fault, usual)
                trial["digests"] = digest.hex() + str(random.random() if fault == "drifts" else "")
                trial["events"] = [{"name": "score", "seconds": moment} for moment in moments]
            yield trial

    def spoil(self, reply, fault):
        match fault:
            case "crash":
                sys.exit("Segmentation fault in the hazard pool")
            case "hang":
                import subprocess

                helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"])
                Path(f"requests/{helper.pid}.log").touch()
                Path("hanging").touch()
                time.sleep(99)
            case "crash_behind_a_daemon":
                import subprocess

                daemon = subprocess.Popen(
                    ["sleep", "20"], stderr=subprocess.DEVNULL, start_new_session=True
                )
                Path("daemon").write_text(str(daemon.pid))
                sys.exit(1)
            case "killed":
                import signal

                print("\x1b[31mFatal\x1b[0m\a", file=sys.stderr, flush=True)
                os.kill(os.getpid(), signal.SIGKILL)
            case "no_digests":
                return reply | {"digests": None}
            case "blank_error":
                return reply | {"error": ""}
            case "flood":
                for stream in (sys.stdout, sys.stderr):
                    print(("noise " * 20 + "\n") * 3000, file=stream, flush=True)
            case "endless_flood":
                for _ in range(10**8):
                    print("noise " * 20)
            case "long_line":
                return reply | {"padding": "x" * 17 * 2**20}
            case "wrong_count":
                return {"outcomes": reply["outcomes"] + ["died"]}
            case "unknown_outcome":
                return {"outcomes": ["won"] * len(reply["outcomes"])}
            case "no_outcomes":
                return {}
            case "not_a_number":
                return reply | {"seconds": [math.nan] * len(reply["outcomes"])}
            case "wrong_id":
                return reply | {"id": -1}
            case "no_newline" | "not_utf8":
                line = json.dumps({"id": 1, **reply, "name": "é"}, ensure_ascii=False)
                os.write(
                    1, line.encode() if fault == "no_newline" else f"{line}\n".encode("cp1252")
                )
                time.sleep(99)
            case "refusal":
                return {"error": "the recipe divided by zero \ud83d"}
        return reply


def connect():
    """Call back over TCP, after a silent stranger and one with the wrong token."""
    import socket

    address = ("127.0.0.1", int(os.environ["CALIBRATE_PORT"]))
    silent, wrong, own = (socket.create_connection(address) for _ in range(3))
    wrong.sendall(b"0" * 32 + b'\n{"id": 1, "protocol": 1, "name": "impostor"}\n')
    own.sendall(os.environ["CALIBRATE_TOKEN"].encode() + b"\n")
    return own.makefile("r"), own.makefile("w"), (silent, wrong)


def main():
    print("Toy engine 1.0", flush=True)
    game = Toy()
    requests, replies, _strangers = (
        connect() if "--tcp" in sys.argv else (sys.stdin, sys.stdout, ())
    )
    Path("requests").mkdir(exist_ok=True)
    with Path(f"requests/{os.getpid()}.log").open("a", buffering=1) as log:
        for line in requests:
            request = json.loads(line)
            log.write(line)
            reply = getattr(game, request["op"])(request)
            print(json.dumps({"id": float(request["id"]), **reply}), file=replies, flush=True)


if __name__ == "__main__":
    main()
