"""A synthetic game that uses every part of the kit: fetch coins on a field, by each gesture."""

from enum import IntEnum
from pathlib import Path

from calibrate import kit
from calibrate.games.kit import KitGame

GESTURES = {"tap": kit.TAP, "hold": kit.HOLD, "swipe": kit.SWIPE, "drag": kit.DRAG}
STEER = 1
WALL_Y = 380.0


class Kind(IntEnum):
    RUNNER = 0
    COIN = 1
    BALL = 2
    CRATE = 3
    BLADE = 4
    RING = 5
    CART = 6
    FENCE = 7


class Known(kit.Record):
    gesture: int
    speed: float


class Level(kit.Record):
    known: Known
    track: kit.Track
    coins: int
    coin_x: float
    gust: float
    is_walled: bool


class State(kit.Record):
    me: kit.Body
    ball: kit.Body
    dice: kit.Dice
    taken: int
    scene: kit.Scene


class Memory(kit.Record):
    planner: kit.Planner


def builder(gesture):
    def build(setup):
        stream = setup.stream("field")
        level = Level(
            Known(gesture, setup.knobs["speed"]),
            kit.make_track(lambda turns: 1 + 0.2 * kit.sine(3 * turns), 150),
            coins=setup.knobs["coins"],
            coin_x=setup.width / 2 + stream.sign() * stream.pick((10, 25, 40)),
            gust=stream.uniform(1, 3) * ("gusty" in setup.tags),
            is_walled="walled" in setup.tags,
        )
        me = kit.Body(x=setup.width / 2, y=setup.height * 0.7, radius=8)
        ball = kit.Body(x=stream.uniform(60, 140), y=370, vx=130, vy=15)
        return level, State(me, ball, kit.Dice(setup.stream("gusts").seed))

    return build


def respond(level, state, touch, run):
    me, gesture, speed = state.me, level.known.gesture, level.known.speed
    dx, dy = (touch.x, touch.y) if gesture == kit.SWIPE else (touch.x - me.x, touch.y - me.y)
    if gesture == kit.HOLD:
        me.vx, me.vy = (level.coin_x - me.x), -speed * touch.press
    elif touch.press:
        share = speed / max(kit.length(dx, dy), 1.0)
        me.vx, me.vy = dx * share, dy * share
        kit.announce(run, 1)
        if touch.y > 580:
            kit.die(run, Kind.FENCE)


def advance(level, state, run):
    me, ball, scene = state.me, state.ball, state.scene
    kit.coast(me, kit.TICK_SECONDS)
    kit.coast(ball, kit.TICK_SECONDS)
    ball.y += level.gust * (kit.roll(state.dice) - 0.5)
    if run.tick % 50 == 0:
        ball.vx, ball.vy = kit.rotate(ball.vx, ball.vy, 0.4 * kit.roll(state.dice))
    if level.is_walled and me.y <= WALL_Y:
        me.x, me.y = me.x - me.vx * kit.TICK_SECONDS, WALL_Y
    scene.count = 0
    bodies(level, state, run.seconds, scene)
    for body in scene.bodies[1 : scene.count]:
        if kit.distance_to(body, me.x, me.y) < me.radius:
            if body.role == kit.HAZARD:
                kit.die(run, body.kind)
            elif body.role == kit.TARGET:
                state.taken += 1
                kit.score(run, state.taken, level.coins)


def bodies(level, state, seconds, scene):
    me = kit.disc(scene, kit.PLAYER, Kind.RUNNER, 0, state.me.x, state.me.y, 8.0)
    me.vx, me.vy = state.me.vx, state.me.vy
    kit.disc(
        scene, kit.TARGET, Kind.COIN, 10 + state.taken, level.coin_x, 330 - 70 * state.taken, 20
    )
    ball = kit.disc(scene, kit.HAZARD, Kind.BALL, 1, state.ball.x, state.ball.y, 9.0)
    ball.vx, ball.vy = state.ball.vx, state.ball.vy
    crate_x = kit.wrap(420 + 260 * seconds, 520) - 60
    kit.box(scene, kit.HAZARD, Kind.CRATE, 2, crate_x, 250.0, 14.0, 9.0).vx = 260
    blade = kit.disc(scene, kit.HAZARD, Kind.BLADE, 3, 400 - 40 * seconds, 300.0, 3.0)
    kit.as_segment(blade, *kit.rotate(70.0, 0.0, 0.3 * seconds))
    blade.spin, blade.vx = 0.3, -40
    ring = kit.disc(scene, kit.HAZARD, Kind.RING, 4, 80.0, 330.0, 4.0)
    kit.as_arc(ring, 75.0, -0.2 * seconds, 0.3).spin = -0.2
    x, y = kit.point_at(level.track, 90 * seconds)
    cart = kit.disc(scene, kit.HAZARD, Kind.CART, 5, 200 + x, 330 + y, 6.0)
    cart.along, cart.pace = 90 * seconds, 90
    # These come into view from above and below.
    kit.as_segment(
        kit.disc(scene, kit.WALL, Kind.FENCE, 8, 30.0, 90 * seconds - 130, 2.0), 10.0, 80.0
    )
    kit.box(scene, kit.WALL, Kind.FENCE, 9, 370.0, 700 - 90 * seconds, 5.0, 40.0)
    kit.box(scene, kit.WALL, Kind.FENCE, 6, 200.0, WALL_Y - 20, 200.0, 2.0)
    kit.disc(scene, kit.SCENERY, Kind.FENCE, 7, 20.0, 20.0, 5.0)


def predict(known, hazard, seconds):
    kit.coast(hazard, seconds)


def move(known, memory, plan, ghost):
    body = ghost.body
    if ghost.seconds >= plan.wait_seconds:
        dx, dy = plan.x - body.x, plan.y - body.y
        share = kit.clamp(known.speed * ghost.step_seconds / max(kit.length(dx, dy), 1.0), 0, 1)
        body.x, body.y = body.x + dx * share, body.y + dy * share
    ghost.reward = -body.y
    ghost.satisfied = plan.action == STEER and plan.wait_seconds == 0 and plan.y < body.y - 30


def bot(known, percept, memory, intent):
    me, planner = percept.me, memory.planner
    coin = percept.targets[0] if percept.target_count else me
    for wait_seconds in (0.0, 0.35):
        for aside in (0.0, -70.0, 70.0):
            kit.offer(planner, STEER, wait_seconds, coin.x + aside, coin.y + abs(aside))
    kit.offer(planner, STEER, 0.0, me.x, me.y + 40)
    plan = kit.choose(planner, known, percept, memory, predict, move, 6, 0.1, 15.0)
    NOTES.append((plan.action, planner.unverified, planner.clearance, planner.work))
    NOTES.append((percept.pressing, percept.window_seconds, percept.wall_count))
    dx, dy = plan.x - me.x, plan.y - me.y
    reach = max(kit.length(dx, dy), 1.0)
    if known.gesture == kit.HOLD:
        kit.hold(intent, 0.0, plan.wait_seconds == 0 and dy < 0)
        kit.hold(intent, plan.wait_seconds + 0.1, dy < 0)
    elif known.gesture == kit.SWIPE:
        kit.aim(intent, plan.wait_seconds, dx / reach, dy / reach)
    else:
        kit.aim(intent, plan.wait_seconds, plan.x, plan.y)
        if known.gesture == kit.TAP and percept.seconds == 0:
            kit.tap(intent, 0.05)


# What the bot was told that leaves no other mark.
NOTES = []
VERBS = [
    kit.Verb(
        name=name,
        gesture=gesture,
        kinds=Kind,
        knobs=(kit.Knob("speed", 50, 150, gain=0.7), kit.Knob("coins", 1, 4, gain=1, whole=True)),
        tags=(kit.Tags(("calm", "gusty"), 1, 1), kit.Tags(("walled",), 0, 1)),
        events=("score", "steer"),
        memory=Memory,
        build=builder(gesture),
        respond=respond,
        advance=advance,
        bodies=bodies,
        bot=bot,
    )
    for name, gesture in GESTURES.items()
]
game = KitGame(
    name="field", verbs=VERBS, design_width=400, design_height=600, root=Path(__file__).parent
)
