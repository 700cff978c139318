"""Tell a bot that is stuck from one that waits on purpose or inches forward."""

import math

from calibrate.kit.bodies import TARGET, Scene
from calibrate.kit.geometry import length
from calibrate.kit.records import Record, compiled
from calibrate.kit.run import Run


class Patience(Record):
    still_seconds: float
    still_distance: float
    no_gain_seconds: float


class Watch(Record):
    """Two clocks, each kept as the time at which it last started again."""

    still_since_seconds: float
    x: float
    y: float
    gained_seconds: float
    nearest: float
    progress: float


@compiled
def is_stuck(watch: Watch, patience: Patience, scene: Scene, run: Run, pushing: bool) -> bool:
    """True once the bot has pushed without moving, and has come no nearer its target, for long."""
    me = scene.bodies[0]
    if not pushing or length(me.x - watch.x, me.y - watch.y) > patience.still_distance:
        watch.still_since_seconds, watch.x, watch.y = run.seconds, me.x, me.y

    distance = math.inf
    for index in range(1, scene.count):
        body = scene.bodies[index]
        if body.role == TARGET:
            distance = min(distance, length(body.x - me.x, body.y - me.y))
    # Progress means a new target, whose distance starts afresh.
    if run.tick == 0 or run.progress > watch.progress or distance < watch.nearest:
        watch.gained_seconds, watch.nearest, watch.progress = run.seconds, distance, run.progress

    return (
        run.seconds - watch.still_since_seconds >= patience.still_seconds
        and run.seconds - watch.gained_seconds >= patience.no_gain_seconds
    )
