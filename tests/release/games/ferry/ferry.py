"""Ferry: tap to change sides of a river, before each log comes down.

A small game for tests. The files in ../../stored were made with it, so leave it be.
"""

from dataclasses import replace
from enum import IntEnum
from pathlib import Path

from calibrate import kit
from calibrate.games.kit import KitGame

RADIUS = 10.0
SPACING = 90.0


class Kind(IntEnum):
    FERRY = 0
    LOG = 1


class Known(kit.Record):
    speed: float


class Level(kit.Record):
    known: Known
    logs: int
    head_start: float


class State(kit.Record):
    side: int
    passed: int


class Memory(kit.Record):
    dodged: int


def build(setup):
    head_start = setup.stream("logs").uniform(90, 110)
    return Level(Known(setup.knobs["speed"]), setup.knobs["logs"], head_start), State()


@kit.compiled
def log_y(level, log, seconds):
    return 500 - level.head_start - log * SPACING + level.known.speed * seconds


@kit.compiled
def respond(level, state, touch, run):
    if touch.press:
        state.side = 1 - state.side


@kit.compiled
def advance(level, state, run):
    ahead = 500 - log_y(level, state.passed, run.seconds)
    if ahead < -2 * RADIUS:
        state.passed += 1
        kit.score(run, state.passed, level.logs)
    elif ahead < 2 * RADIUS and state.side == state.passed % 2:
        kit.die(run, Kind.LOG)


@kit.compiled
def bodies(level, state, seconds, scene):
    kit.disc(scene, kit.PLAYER, Kind.FERRY, 0, 170.0 + 60 * state.side, 500.0, RADIUS)
    for log in range(state.passed, level.logs):
        x, y = 170.0 + 60 * (log % 2), log_y(level, log, seconds)
        kit.disc(scene, kit.HAZARD, Kind.LOG, 1 + log, x, y, RADIUS).vy = level.known.speed


def lines(level, state, seconds):
    yield (200.0, 0.0), (200.0, 600.0)


@kit.compiled
def bot(known, percept, memory, intent):
    for index in range(percept.hazard_count):
        log = percept.hazards[index]
        wait_seconds = (500 - log.y - SPACING / 2) / known.speed
        if log.identity == memory.dodged + 1 and kit.tap(intent, max(wait_seconds, 0.0)):
            memory.dodged += 1


@kit.compiled
def sleep(known, percept, memory, intent):
    pass


FERRY = kit.Verb(
    name="ferry",
    gesture=kit.TAP,
    kinds=Kind,
    knobs=(kit.Knob("speed", 50, 400, gain=1), kit.Knob("logs", 1, 9, whole=True)),
    memory=Memory,
    build=build,
    respond=respond,
    advance=advance,
    bodies=bodies,
    lines=lines,
    bot=bot,
)
SLEEPY = replace(FERRY, bot=sleep)
DRIFTING = replace(FERRY, respond=sleep)

game = KitGame(
    name="ferry", verbs=[FERRY], design_width=400, design_height=600, root=Path(__file__).parent
)
