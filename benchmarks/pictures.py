"""Draw docs/images/game.png: one frame of each verb of the reference game, as a bot plays it.

Run `python -m benchmarks.pictures` from the repository's root.
"""

from pathlib import Path

from PIL import Image

from calibrate.games import Deal
from calibrate.kit.stage import Attempt
from calibrate.replay.drawing import Moment, Painter
from calibrate.replay.pictures import tile
from recipes import game

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "game.png"
WIDTH_PIXELS = 200
SHARE_OF_RUN = 0.45
# Late levels have the most to show.
FROM_LEVEL = 440


def frame_of(verb: str) -> Image.Image:
    levels = (one for one in game.describe().levels if one.verb == verb and one.level >= FROM_LEVEL)
    stage = game.stage(Deal(level=max(levels, key=lambda one: len(one.tags)).level))
    [run] = stage.record(game.profile("perfect"), [1])
    attempt = Attempt(stage)
    for given in run.inputs[: int(SHARE_OF_RUN * len(run.frames))]:
        attempt.step(given)
    return Painter(stage.setup, WIDTH_PIXELS, smoothing=4).paint(Moment.of(attempt), verb)


def main() -> None:
    frames = [frame_of(verb) for verb in game.verbs]
    PICTURE.parent.mkdir(exist_ok=True)
    tile(frames, columns=len(frames)).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
