"""The human model on the way in: viewport, reaction, attention and perception error."""

import math
from typing import Annotated

from calibrate.human import MOST_ATTENDED
from calibrate.kit.bodies import (
    HAZARD,
    MOST_BODIES,
    PLAYER,
    SCENERY,
    TARGET,
    Body,
    Scene,
    distance_to,
    is_on_screen,
)
from calibrate.kit.geometry import TAU
from calibrate.kit.profiles import Human
from calibrate.kit.records import Record, compiled, overwrite
from calibrate.kit.streams import Dice, roll_normal

# Bodies on screen together need identities that differ modulo this.
SIGHTINGS = 256
THREAT_SECONDS = 0.3
# `speed_error` is stated at this distance, and is half as large close up.
SPEED_ERROR_DISTANCE = 200.0
# The phase of a small thing is read as if from a dial of this radius.
SMALLEST_DIAL = 40.0


class Percept(Record):
    """What a bot sees at one decision: copies of bodies, with errors in all but its own."""

    seconds: float
    window_seconds: float  # an act that is asked for within this time is made before the next look
    pressing: bool  # its own finger is down
    me: Body
    hazard_count: int
    target_count: int
    wall_count: int
    hazards: Annotated[list[Body], MOST_ATTENDED]  # the most threatening first
    targets: Annotated[list[Body], MOST_BODIES]  # in the order that the verb lists them
    walls: Annotated[list[Body], MOST_BODIES]


class Sighting(Record):
    """What is remembered of one body from look to look."""

    identity: int
    look: int
    noticed_seconds: float
    swerve_noticed_seconds: float
    believed_seconds: float
    x: float
    y: float
    vx: float
    vy: float
    x_error: float
    y_error: float
    speed_error: float


class Vision(Record):
    dice: Dice
    width: float
    height: float
    look: int  # counts on from run to run, so that old sightings need no wiping
    last_seconds: float
    distances: Annotated[list[float], MOST_BODIES]
    threats: Annotated[list[float], MOST_BODIES]
    chosen: Annotated[list[int], MOST_BODIES]
    sightings: Annotated[list[Sighting], SIGHTINGS]


@compiled
def start_vision(vision: Vision, seed: int) -> None:
    vision.dice.state = seed
    vision.look += 2
    vision.last_seconds = 0.0


@compiled
def perceive(vision: Vision, human: Human, scene: Scene, seconds: float, percept: Percept) -> None:
    bodies, chosen, threats = scene.bodies, vision.chosen, vision.threats
    me, distances = bodies[0], vision.distances
    vision.look += 1
    count = 0
    for index in range(1, scene.count):
        body = bodies[index]
        if body.role != SCENERY and _is_noticed(vision, human, body, seconds):
            # Sorted as they come. Targets and walls keep their order, after the hazards.
            distance = distances[index] = distance_to(body, me.x, me.y)
            threat = distance + _distance_soon(body, me) if body.role == HAZARD else math.inf
            place = count
            while place > 0 and threats[place - 1] > threat:
                threats[place], chosen[place] = threats[place - 1], chosen[place - 1]
                place -= 1
            threats[place], chosen[place] = threat, index
            count += 1

    percept.seconds = seconds
    overwrite(percept.me, me)
    percept.hazard_count = percept.target_count = percept.wall_count = 0
    kept = human.error_seconds / (human.error_seconds + seconds - vision.last_seconds)
    for place in range(count):
        body = bodies[chosen[place]]
        if body.role == HAZARD and percept.hazard_count < human.attention:
            seen = percept.hazards[percept.hazard_count]
            percept.hazard_count += 1
        elif body.role == TARGET:
            seen = percept.targets[percept.target_count]
            percept.target_count += 1
        elif body.role == HAZARD or body.role == PLAYER:
            continue
        else:
            seen = percept.walls[percept.wall_count]
            percept.wall_count += 1
        overwrite(seen, body)
        _add_errors(vision, human, seen, max(distances[chosen[place]], 0.0), seconds, kept)
    vision.last_seconds = seconds


@compiled
def _is_noticed(vision: Vision, human: Human, body: Body, seconds: float) -> bool:
    """Whether the body has been on screen for a reaction. Also updates what is believed of it."""
    if not is_on_screen(body, vision.width, vision.height):
        return False
    sighting = vision.sightings[body.identity & (SIGHTINGS - 1)]
    # What is new at this look happened, on average, halfway from the last.
    answer_seconds = (vision.last_seconds + seconds) / 2 + human.reaction_seconds
    if sighting.identity != body.identity or sighting.look < vision.look - 1:
        sighting.identity = body.identity
        # The player has studied the opening frame before starting.
        sighting.noticed_seconds = answer_seconds if seconds > 0 else 0.0
        sighting.swerve_noticed_seconds = 0.0
        sighting.x_error = roll_normal(vision.dice)
        sighting.y_error = roll_normal(vision.dice)
        sighting.speed_error = roll_normal(vision.dice)
    elif sighting.swerve_noticed_seconds == 0 and _has_swerved(sighting, body):
        sighting.swerve_noticed_seconds = answer_seconds
    sighting.look = vision.look
    if seconds >= sighting.swerve_noticed_seconds:
        sighting.swerve_noticed_seconds, sighting.believed_seconds = 0.0, seconds
        sighting.x, sighting.y, sighting.vx, sighting.vy = body.x, body.y, body.vx, body.vy
    return seconds >= sighting.noticed_seconds


@compiled
def _has_swerved(sighting: Sighting, body: Body) -> bool:
    """Whether it has turned by over 45 degrees. One that follows a track surprises nobody."""
    ahead = sighting.vx * body.vx + sighting.vy * body.vy
    return body.pace == 0 and ahead < abs(sighting.vx * body.vy - sighting.vy * body.vx)


@compiled
def _distance_soon(hazard: Body, me: Body) -> float:
    """The less room now and a moment from now, the greater the threat."""
    dx, dy = (me.vx - hazard.vx) * THREAT_SECONDS, (me.vy - hazard.vy) * THREAT_SECONDS
    return distance_to(hazard, me.x + dx, me.y + dy)


@compiled
def _add_errors(
    vision: Vision, human: Human, seen: Body, distance: float, seconds: float, kept: float
) -> None:
    """Turn a true body into what is believed. Its errors wander, so that a bot does not twitch."""
    sighting = vision.sightings[seen.identity & (SIGHTINGS - 1)]
    fresh = math.sqrt(1 - kept * kept)
    sighting.x_error = kept * sighting.x_error + fresh * roll_normal(vision.dice)
    sighting.y_error = kept * sighting.y_error + fresh * roll_normal(vision.dice)
    sighting.speed_error = kept * sighting.speed_error + fresh * roll_normal(vision.dice)

    error = human.position_error * distance
    stale_seconds = seconds - sighting.believed_seconds
    seen.x = sighting.x + sighting.vx * stale_seconds + error * sighting.x_error
    seen.y = sighting.y + sighting.vy * stale_seconds + error * sighting.y_error
    seen.along += error * sighting.x_error
    seen.angle += error * sighting.y_error / (TAU * max(seen.ring, SMALLEST_DIAL))

    spread = human.speed_error * (0.5 + distance * (0.5 / SPEED_ERROR_DISTANCE))
    factor = max(1 + spread * sighting.speed_error, 0.1)
    seen.vx, seen.vy = sighting.vx * factor, sighting.vy * factor
    seen.pace *= factor
    seen.spin *= factor
