"""Round thresholds that given shares of a sample reach."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate

# An unasked rounding is this much finer than the middle half of the sample: about a point of share.
STEPS_IN_THE_MIDDLE_HALF = 50
# Past this, a whole number is not exact in every language.
LARGEST_WHOLE = 2**53


def thresholds(
    values: Sequence[float], shares: Sequence[float], step: float | None = None
) -> tuple[float, ...]:
    """Rising multiples of `step`, each reached by about its share of `values`, and by at least one.

    A quantile will not do: among ties, far more than its share may reach it. So this minimises the
    summed error of the shares. Two are equal only if the rounded values are too few to go round.
    """
    unit = Decimal(str(step)) if step else _natural_step(values)
    counts = Counter(math.floor(Decimal(str(value)) / unit) for value in values)
    rungs = sorted(counts)
    below = [0, *accumulate(counts[rung] for rung in rungs)]
    reach = [1 - count / len(values) for count in below[:-1]]
    may_repeat = len(rungs) < len(shares)

    # best[i] is the least error, and its rungs, of the shares so far on the first i rungs.
    impossible: tuple[float, tuple[int, ...]] = math.inf, ()
    best: list[tuple[float, tuple[int, ...]]] = [(0, ())] * (len(rungs) + 1)
    for share in shares:
        earlier = best[1:] if may_repeat else best[:-1]
        ending_here = (
            (error + abs(reached - share), (*chosen, rung))
            for (error, chosen), rung, reached in zip(earlier, rungs, reach, strict=True)
        )
        best = list(accumulate(ending_here, min, initial=impossible))
    return tuple(plain_number(float(rung * unit)) for rung in best[-1][1])


def plain_number(number: float) -> float:
    """A whole number as an int, so that 28 never ships as 28.0."""
    return int(number) if number == int(number) and abs(number) < LARGEST_WHOLE else float(number)


def _natural_step(values: Sequence[float]) -> Decimal:
    if all(value == int(value) for value in values):
        return Decimal(1)
    low, _, high = statistics.quantiles([*values, *values], n=4)
    spread = high - low or max(values) - min(values) or abs(values[0])
    return Decimal(10) ** math.floor(math.log10(spread / STEPS_IN_THE_MIDDLE_HALF))
