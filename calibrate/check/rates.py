"""Tables of clear rates by verb, which say how much of a difference could be chance."""

import math
from collections.abc import Iterable

from calibrate.check.result import Figures


def rate_table(title: str, names: Iterable[str], rows: list[list[str]]) -> Figures:
    return Figures(title=title, header=["verb", *names, "trials", "give or take"], rows=rows)


def rate_row(verb: str, rates: Iterable[float], trials: int) -> list[str]:
    """The margin is two standard errors at 50%, where they are widest."""
    margin = f"{100 / math.sqrt(trials):.0f} points"
    return [verb, *(f"{rate:.0%}" for rate in rates), str(trials), margin]
