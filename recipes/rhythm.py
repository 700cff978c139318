"""Rhythm: tap each tile in its column while it is on the line. The dots are misses to spare."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import Annotated

from calibrate import kit

MOST_TILES = 256
MOST_SHOWN_TILES = 30
MOST_MISSES = 30
COLUMNS = 4
LINE_SHARE = 0.8  # of the height, from the top
BEAT_SHARE = 0.23  # of the height: how far the tiles fall in a beat
THUMB_RADIUS = 12.0
# A tile is as tall as it falls in this time, so it can be struck just while it covers the line.
WINDOW_SECONDS = 0.2
# A tap this near a tile is meant for it. So a late tap does not cost a second miss.
MEANT_SECONDS = 0.4
# The first tile spans every column, and the song waits this long for it to be struck.
START_SECONDS = 3.0
LEAD_IN_SECONDS = 1.0
QUICKEST_TAP_SECONDS = 0.13

KNOBS = (
    kit.Knob("tempo", 40, 240, gain=1),  # beats a minute
    kit.Knob("syncopation", 0, 1),  # the share of beats that have a tile on the off-beat
    kit.Knob("misses_allowed", 0, MOST_MISSES, gain=-0.3, whole=True),
    kit.Knob("song_seconds", 2, 30),
)
EVENTS = ("score", "miss")
MISS = EVENTS.index("miss")
FALLING, STRUCK, LOST = range(3)


class Kind(IntEnum):
    THUMB = 0
    TILE = 1
    SPARE_MISS = 2
    # The three ways to miss.
    LATE = 3
    EARLY = 4
    STRAY = 5


class Known(kit.Record):
    width: float
    line_y: float


class Level(kit.Record):
    known: Known
    speed: float
    misses_allowed: int
    tiles: int
    due_seconds: Annotated[list[float], MOST_TILES]
    columns: Annotated[list[int], MOST_TILES]


class State(kit.Record):
    thumb_x: float
    song_seconds: float
    gone: int  # the tiles that are past the line
    judged: int
    misses: int
    fates: Annotated[list[int], MOST_TILES]


class Memory(kit.Record):
    played: int  # the last tile that it went for


# Recipe


def build(setup: kit.Setup) -> tuple[Level, State]:
    knobs, beat_seconds = setup.knobs, 60 / setup.knobs["tempo"]
    known = Known(width=setup.width, line_y=LINE_SHARE * setup.height)
    level = Level(known=known, speed=BEAT_SHARE * setup.height / beat_seconds)

    # Half of the off-beat tiles follow one on the beat, and half take its place.
    rhythm, syncopation, due = setup.stream("rhythm"), knobs["syncopation"], [0.0]
    for beat in range(1 + int((knobs["song_seconds"] - LEAD_IN_SECONDS) / beat_seconds)):
        draw, seconds = rhythm.uniform(), LEAD_IN_SECONDS + beat * beat_seconds
        if draw >= syncopation / 2:
            due.append(seconds)
        if draw < syncopation:
            due.append(seconds + beat_seconds / 2)
    # No tile is in the column of the last, so that two never run together.
    tune, columns = setup.stream("tune"), [0]
    for _ in due[1:]:
        columns.append((columns[-1] + 1 + tune.below(COLUMNS - 1)) % COLUMNS)

    level.misses_allowed, level.tiles = int(knobs["misses_allowed"]), len(due)
    level.due_seconds[: level.tiles], level.columns[: level.tiles] = due, columns
    return level, State(thumb_x=setup.width / 2)


def problems(level: Level, state: State) -> Iterator[str]:
    if level.misses_allowed >= level.tiles - 1:
        yield "every tile of the song may be missed"
    if any(b - a < QUICKEST_TAP_SECONDS for a, b in pairwise(level.due_seconds[: level.tiles])):
        yield "two tiles come faster than a thumb can tap"


# Rules


@kit.compiled
def miss(level: Level, state: State, run: kit.Run, cause: int) -> None:
    state.misses += 1
    kit.announce(run, MISS)
    if state.misses > level.misses_allowed:
        kit.die(run, cause)


@kit.compiled
def lose(level: Level, state: State, run: kit.Run, tile: int, cause: int) -> None:
    state.fates[tile] = LOST
    miss(level, state, run, cause)
    if state.misses <= level.misses_allowed:
        state.judged += 1
        run.progress = state.judged / level.tiles
        if state.judged == level.tiles:
            kit.clear(run)


@kit.compiled
def tile_meant(level: Level, state: State, x: float) -> int:
    """The tile in the column at `x` that is nearest the line, or -1 if none is near."""
    column = int(kit.clamp(COLUMNS * x / level.known.width, 0.0, COLUMNS - 1.0))
    meant, nearest_seconds = -1, MEANT_SECONDS
    for tile in range(max(state.gone - 3, 0), min(state.gone + 5, level.tiles)):
        off_seconds = abs(level.due_seconds[tile] - state.song_seconds)
        if (tile == 0 or level.columns[tile] == column) and off_seconds < nearest_seconds:
            meant, nearest_seconds = tile, off_seconds
    return meant


@kit.compiled
def respond(level: Level, state: State, touch: kit.Touch, run: kit.Run) -> None:
    if not touch.press:
        return
    state.thumb_x = kit.clamp(touch.x, 0.0, level.known.width)
    tile = tile_meant(level, state, touch.x)
    if tile < 0:
        miss(level, state, run, Kind.STRAY)
    elif state.fates[tile] == FALLING:
        if level.due_seconds[tile] - state.song_seconds > WINDOW_SECONDS / 2:
            lose(level, state, run, tile, Kind.EARLY)
        else:
            state.fates[tile] = STRUCK
            state.judged += 1
            kit.score(run, state.judged, level.tiles)


@kit.compiled
def is_playing(state: State, seconds: float) -> bool:
    return state.judged > 0 or seconds > START_SECONDS


@kit.compiled
def advance(level: Level, state: State, run: kit.Run) -> None:
    if is_playing(state, run.seconds):
        state.song_seconds += kit.TICK_SECONDS
    tile = state.gone
    if state.song_seconds - level.due_seconds[tile] > WINDOW_SECONDS / 2:
        state.gone += 1
        if state.fates[tile] == FALLING:
            lose(level, state, run, tile, Kind.LATE)


# Bodies


@kit.compiled
def bodies(level: Level, state: State, seconds: float, scene: kit.Scene) -> None:
    width, line_y = level.known.width, level.known.line_y
    kit.disc(scene, kit.PLAYER, Kind.THUMB, 0, state.thumb_x, line_y, THUMB_RADIUS)
    column_width, half_height = width / COLUMNS, level.speed * WINDOW_SECONDS / 2
    for tile in range(max(state.gone - 3, 0), min(state.gone + MOST_SHOWN_TILES - 3, level.tiles)):
        y = line_y - level.speed * (level.due_seconds[tile] - state.song_seconds)
        if y < -half_height:
            break
        if state.fates[tile] != STRUCK:
            role = kit.TARGET if state.fates[tile] == FALLING else kit.SCENERY
            x = (level.columns[tile] + 0.5) * column_width if tile > 0 else width / 2
            half_width = (column_width if tile > 0 else width) / 2 - 0.05 * column_width
            body = kit.box(scene, role, Kind.TILE, 1 + tile, x, y, half_width, half_height)
            body.vy = level.speed if is_playing(state, seconds) else 0.0

    # The misses that are still to spare are a row of dots under the line.
    pitch = width / (MOST_MISSES + 1)
    for spare in range(level.misses_allowed - state.misses):
        x = width / 2 + pitch * (spare - (level.misses_allowed - 1) / 2)
        kit.disc(scene, kit.SCENERY, Kind.SPARE_MISS, 0, x, 1.2 * line_y, 0.35 * pitch)


def lines(level: Level, state: State, seconds: float) -> Iterator[kit.Line]:
    width, line_y = level.known.width, level.known.line_y
    yield (0.0, line_y), (width, line_y)
    for column in range(1, COLUMNS):
        yield (width * column / COLUMNS, 0.0), (width * column / COLUMNS, line_y)


# Bot. The window is shorter than any reaction, so it times each tap from the tile's fall.

# A dropped tap is made again later, so it pays to be a shade early.
EAGER_SECONDS = 0.01


@kit.compiled
def bot(known: Known, percept: kit.Percept, memory: Memory, intent: kit.Intent) -> None:
    for index in range(percept.target_count):
        tile = percept.targets[index]
        if tile.vy == 0:
            # The song is waiting for its first tile.
            kit.aim(intent, 0.0, tile.x, known.line_y)
            return
        if tile.identity > memory.played:
            wait_seconds = (known.line_y - tile.y) / tile.vy - EAGER_SECONDS
            if not kit.aim(intent, wait_seconds, tile.x, known.line_y):
                return
            memory.played = tile.identity


RHYTHM = kit.Verb(
    name="rhythm",
    gesture=kit.TAP,
    kinds=Kind,
    knobs=KNOBS,
    events=EVENTS,
    memory=Memory,
    build=build,
    problems=problems,
    respond=respond,
    advance=advance,
    bodies=bodies,
    lines=lines,
    bot=bot,
)
