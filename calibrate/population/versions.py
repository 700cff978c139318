"""The versions of each level that were played. Each has its own difficulty in the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from calibrate.errors import InputError
from calibrate.population.histories import Codes, Histories
from calibrate.population.skill import MOST_VERSIONS
from calibrate.tabular import Floats

# A game that gives every player another layout would otherwise have as many versions as visits.
MOST_VERSIONS_A_LEVEL = 12


@dataclass(frozen=True)
class Versions:
    """`of_row` is by row of the telemetry. The rest are by version.

    `settings` has the columns that tell them apart. A level's least played versions may be counted
    as one, whose settings are NaN. `visits` counts the players who first met the level as this one.
    """

    of_row: Codes
    level: Codes
    settings: pd.DataFrame
    visits: Floats

    @classmethod
    def of(cls, table: pd.DataFrame, histories: Histories, columns: Sequence[str]) -> Self:
        levels, row = len(histories.levels), histories.row
        if (room := min(MOST_VERSIONS // levels, MOST_VERSIONS_A_LEVEL)) < 1:
            raise InputError(
                f"The data has {levels:,} levels, and the model of players takes at most "
                f'{MOST_VERSIONS:,}. Read fewer, as with --where "level<={MOST_VERSIONS}".'
            )
        code = histories.level.astype(np.int64)
        for name in columns:
            if table[name].notna().any():
                values, distinct = pd.factorize(table[name].to_numpy()[row], use_na_sentinel=False)
                code = pd.factorize(code * len(distinct) + values)[0]
        example = np.zeros(code.max() + 1, int)
        example[code] = np.arange(len(code))
        found = pd.DataFrame({"level": histories.level[example], "rows": np.bincount(code)})
        by_level = found.groupby("level")["rows"]
        rank = by_level.rank(method="first", ascending=False).astype(int).clip(upper=room)
        is_mixed = (rank == room) & (by_level.transform("size") > room)
        _, first, kept = np.unique(found["level"] * room + rank, True, True)
        of_row = np.zeros(len(table), np.int32)
        of_row[row] = kept[code]
        settings = table[list(columns)].iloc[row[example[first]]].reset_index(drop=True)
        settings.loc[is_mixed.to_numpy()[first]] = np.nan
        visits = np.bincount(of_row[histories.visits.first_row], minlength=len(first))
        return cls(of_row, histories.level[example[first]], settings, visits.astype(float))

    def by_level(self, values: Floats) -> Floats:
        """Values whose last axis is the versions, averaged as players met them."""
        starts = np.flatnonzero(np.diff(self.level, prepend=-1))
        weighted = np.add.reduceat(values * self.visits, starts, axis=-1)
        return np.asarray(weighted / np.add.reduceat(self.visits, starts))
