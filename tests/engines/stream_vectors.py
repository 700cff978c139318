"""The draws that each port of the kit's streams must match. Run it to print streams.json."""

import json
import math

from calibrate.kit.streams import Dice, Stream, level_seed, roll_normal

ABOUT = (
    "From the stream of `level` and `salt`, forked by `name`: its seed, then bits(), below(1000), "
    "chance(0.5), and uniform(-2, 3) and normal(), each times 1e12 and rounded down."
)
# The last case makes the level's seed zero, which must be replaced.
CASES = [
    (0, 0, ""),
    (1, 0, "floors"),
    (2, 0, "floors"),
    (1, 1, "bot"),
    (500, 15, "a name long enough for its label to wrap"),
    (2**31 - 1, 2**31 - 1, "größe 難易度"),
    (1139501276, 0, "zero"),
]


def draws(level, salt, name):
    stream = Stream(level_seed(level, salt)).fork(name)
    whole = [stream.seed, stream.bits(), stream.below(1000), int(stream.chance(0.5))]
    uniform = stream.uniform(-2, 3)
    normal = roll_normal(Dice(state=stream._state))
    # Whole numbers, since not every engine reads 17 digits of JSON exactly.
    return [*whole, math.floor(uniform * 1e12), math.floor(normal * 1e12)]


def text():
    vectors = (
        {"level": level, "salt": salt, "name": name, "draws": draws(level, salt, name)}
        for level, salt, name in CASES
    )
    lines = ",\n".join(f"    {json.dumps(vector)}" for vector in vectors)
    return f'{{\n  "about": "{ABOUT}",\n  "vectors": [\n{lines}\n  ]\n}}\n'


if __name__ == "__main__":
    print(text(), end="")
