"""The things on screen. One list of them serves perception, drawing and hashing."""

import math
from typing import Annotated

from calibrate.kit.geometry import clamp, cosine, length, rotate
from calibrate.kit.records import Record, compiled, wipe

DISC, BOX, SEGMENT, ARC = range(4)
# A bot attends to only a few hazards. It sees every target and wall, and no scenery.
PLAYER, HAZARD, TARGET, WALL, SCENERY = range(5)
MOST_BODIES = 64


class Body(Record):
    """A shape in screen coordinates. Speeds are a second, and angles are in turns."""

    shape: int
    role: int
    kind: int  # a member of the verb's own Kind
    identity: int  # the same for as long as it is the same thing; a new one takes a reaction
    x: float
    y: float
    vx: float
    vy: float
    radius: float  # of a disc, or half the thickness of a segment or an arc
    dx: float  # half the size of a box, or the way from a segment's start to its end
    dy: float
    ring: float  # the radius of an arc's circle
    span: float  # how much of that circle the arc covers
    angle: float  # the middle of an arc, or the phase of anything that cycles
    spin: float  # how fast `angle` grows; a segment turns about its start
    along: float  # for a thing on a track: how far along it is, and how fast it goes
    pace: float


class Scene(Record):
    """The bodies of one moment. The player comes first."""

    count: int
    bodies: Annotated[list[Body], MOST_BODIES]
    for_bot: bool  # nobody else will see it, so leaving out the scenery saves time


@compiled
def disc(
    scene: Scene, role: int, kind: int, identity: int, x: float, y: float, radius: float
) -> Body:
    """Add a body at rest, and return it so that its speeds can be set."""
    body = scene.bodies[scene.count]
    scene.count += 1
    wipe(body)
    body.role, body.kind, body.identity = role, kind, identity
    body.x, body.y, body.radius = x, y, radius
    return body


@compiled
def box(
    scene: Scene, role: int, kind: int, identity: int, x: float, y: float, dx: float, dy: float
) -> Body:
    """Add a box that reaches `dx` and `dy` to each side of its centre."""
    body = disc(scene, role, kind, identity, x, y, 0.0)
    body.shape, body.dx, body.dy = BOX, dx, dy
    return body


@compiled
def as_segment(body: Body, dx: float, dy: float) -> Body:
    """Draw a disc out along `dx`, `dy`, into a bar with round ends."""
    body.shape, body.dx, body.dy = SEGMENT, dx, dy
    return body


@compiled
def as_arc(body: Body, ring: float, angle: float, span: float) -> Body:
    """Draw a disc out round a circle about its centre, `span` wide with `angle` in the middle."""
    body.shape, body.ring, body.angle, body.span = ARC, ring, angle, span
    return body


@compiled
def box_distance(x: float, y: float, dx: float, dy: float) -> float:
    """From a point to a box centred on the origin."""
    return length(max(abs(x) - dx, 0.0), max(abs(y) - dy, 0.0))


@compiled
def segment_distance(x: float, y: float, dx: float, dy: float) -> float:
    """From a point to a segment that starts at the origin."""
    share = clamp((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-12), 0.0, 1.0)
    return length(x - share * dx, y - share * dy)


@compiled
def arc_distance(x: float, y: float, ring: float, angle: float, span: float) -> float:
    """From a point to an arc centred on the origin."""
    x, y = rotate(x, y, -angle)
    from_centre, end_x = length(x, y), cosine(span / 2)
    if x >= from_centre * end_x:
        return abs(from_centre - ring)
    return length(x - ring * end_x, abs(y) - ring * math.sqrt(max(1 - end_x * end_x, 0.0)))


@compiled
def distance_to(body: Body, x: float, y: float) -> float:
    """From a point to the body's edge: zero or less when the point is inside."""
    x, y = x - body.x, y - body.y
    if body.shape == DISC:
        distance = length(x, y)
    elif body.shape == BOX:
        distance = box_distance(x, y, body.dx, body.dy)
    elif body.shape == SEGMENT:
        distance = segment_distance(x, y, body.dx, body.dy)
    else:
        distance = arc_distance(x, y, body.ring, body.angle, body.span)
    return distance - body.radius


@compiled
def coast(body: Body, seconds: float) -> None:
    """Move a body on at its present speeds."""
    body.x += body.vx * seconds
    body.y += body.vy * seconds
    body.along += body.pace * seconds
    body.angle += body.spin * seconds
    if body.shape == SEGMENT:
        body.dx, body.dy = rotate(body.dx, body.dy, body.spin * seconds)


@compiled
def is_on_screen(body: Body, width: float, height: float) -> bool:
    share = 0.5 if body.shape == SEGMENT else 1.0
    x, y = body.x + body.dx * (1 - share), body.y + body.dy * (1 - share)
    reach = body.radius + body.ring
    return (
        abs(x - width / 2) < width / 2 + abs(body.dx) * share + reach
        and abs(y - height / 2) < height / 2 + abs(body.dy) * share + reach
    )
