"""Hashes of cells that survive a change of format. Users store them, so they never change."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.tabular.column import BLOCK_ROWS, Floats, Texts

Hashes = NDArray[np.uint64]


def hash_texts(texts: Texts) -> Hashes:
    """Zero for a blank, as in `hash_numbers`, so that an empty column equals a missing one."""
    hashes = pd.util.hash_array(texts.to_numpy(object), categorize=False)
    return np.where(texts == "", np.uint64(0), hashes)


def hash_numbers(numbers: Floats) -> Hashes:
    """To a thousandth, which survives a change of format."""
    hashes = np.empty(len(numbers), np.uint64)
    for start in range(0, len(numbers), BLOCK_ROWS):
        # The added half gives zero a hash other than a blank's.
        thousandths = np.rint(numbers[start : start + BLOCK_ROWS] * 1000) + 0.5
        hashes[start : start + BLOCK_ROWS] = pd.util.hash_array(thousandths)
    hashes[np.isnan(numbers)] = 0
    return hashes
