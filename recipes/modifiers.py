"""Orbit's modifiers. They move the whole loop and all that rides on it, whatever its shape."""

from calibrate import kit

MODIFIERS = ("spin", "breathe", "drift")
SPIN_TURNS_A_SECOND = 0.04
BREATH_SHARE = 0.08
BREATH_SECONDS = 3.5
DRIFT_SHARE = 0.1
DRIFT_SECONDS = 6.0


class Warp(kit.Record):
    """How the loop moves. A modifier that the level does not have is zero."""

    centre_x: float
    centre_y: float
    spin: float
    breath: float
    drift: float


# Where the loop's centre is, and the cosine and sine of its turn, each times its scale.
Pose = tuple[float, float, float, float]


def deal_warp(setup: kit.Setup) -> Warp:
    warp = Warp(centre_x=setup.width / 2, centre_y=setup.height / 2)
    if "spin" in setup.tags:
        warp.spin = setup.stream("spin").sign() * SPIN_TURNS_A_SECOND
    if "breathe" in setup.tags:
        warp.breath = setup.stream("breathe").sign() * BREATH_SHARE
    if "drift" in setup.tags:
        warp.drift = setup.stream("drift").sign() * DRIFT_SHARE * setup.height
    return warp


@kit.compiled
def pose_at(warp: Warp, seconds: float) -> Pose:
    y, across, down = warp.centre_y, 1.0, 0.0
    if warp.drift != 0:
        y += warp.drift * kit.sine(seconds / DRIFT_SECONDS)
    if warp.breath != 0:
        across += warp.breath * kit.sine(seconds / BREATH_SECONDS)
    if warp.spin != 0:
        across, down = kit.rotate(across, 0.0, warp.spin * seconds)
    return warp.centre_x, y, across, down


@kit.compiled
def turn(pose: Pose, dx: float, dy: float) -> kit.Point:
    """A direction of the loop's own, as it is on screen."""
    _, _, across, down = pose
    return dx * across - dy * down, dx * down + dy * across


@kit.compiled
def to_screen(pose: Pose, x: float, y: float) -> kit.Point:
    x, y = turn(pose, x, y)
    return pose[0] + x, pose[1] + y


@kit.compiled
def to_loop(pose: Pose, x: float, y: float) -> kit.Point:
    centre_x, centre_y, across, down = pose
    x, y, shrink = x - centre_x, y - centre_y, 1 / (across * across + down * down)
    return (x * across + y * down) * shrink, (y * across - x * down) * shrink


@kit.compiled
def scale_of(pose: Pose) -> float:
    return kit.length(pose[2], pose[3])
