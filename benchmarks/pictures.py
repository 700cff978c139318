"""Draw docs/images: a frame of each verb of the reference game, and its report's first screen.

From the repository's root, with Chromium installed:
`calibrate check && calibrate report --minutes 10 && python -m benchmarks.pictures`.
"""

import subprocess
from pathlib import Path

from PIL import Image

from calibrate.games import Deal
from calibrate.kit.stage import Attempt
from calibrate.replay.drawing import Moment, Painter
from calibrate.replay.pictures import tile
from recipes import game

ROOT = Path(__file__).parents[1]
IMAGES = ROOT / "docs" / "images"
SCREEN_PIXELS = "1100,860"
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


def photograph_report() -> None:
    page = (ROOT / ".calibrate" / "report.html").resolve(strict=True)
    # Chromium refuses to start as root with its sandbox on, and this page is the project's own.
    flags = "--headless", "--no-sandbox", "--hide-scrollbars", f"--window-size={SCREEN_PIXELS}"
    picture = f"--screenshot={IMAGES / 'report.png'}"
    subprocess.run(["chromium", *flags, picture, page.as_uri()], check=True, capture_output=True)


def main() -> None:
    frames = [frame_of(verb) for verb in game.verbs]
    tile(frames, columns=len(frames)).save(IMAGES / "game.png", optimize=True)
    photograph_report()


if __name__ == "__main__":
    main()
