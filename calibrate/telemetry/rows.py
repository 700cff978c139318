"""The rows of every file, as one array a column."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from calibrate.telemetry.reasons import Reason, Reasons
from calibrate.telemetry.sheet import Flags, Floats, Indices

NAMES = ("level", "verb", "player")


@dataclass
class Rows:
    """`values` leaves out the columns that no file has, since ten million blanks take room."""

    names: dict[str, pd.Categorical]
    values: dict[str, NDArray[Any]]

    def __len__(self) -> int:
        return len(self.reasons)

    @property
    def reasons(self) -> Reasons:
        return self.values["reason"]

    def used(self) -> Flags:
        return np.asarray(self.reasons == Reason.USED)

    def named(self, name: str) -> Flags:
        return self.names[name].codes >= 0

    def numbers(self, name: str) -> Floats:
        return self.values.get(name, np.broadcast_to(np.nan, len(self)))

    def groups(self, keys: Iterable[str], places: Indices) -> tuple[NDArray[np.int32], Indices]:
        """Number the rows at `places` by their keys, in order. Also give one row of each group."""
        combined, size = np.zeros(len(places), np.int64), 1
        for name in keys:
            if name in self.names:
                codes, count = self.names[name].codes[places], len(self.names[name].categories)
            elif name in self.values:
                codes, distinct = pd.factorize(self.values[name][places], sort=True)
                count = len(distinct)
            else:
                continue
            if size * (count + 1) >= 2**63:
                combined, size = _ranks(combined).astype(np.int64), len(places)
            combined *= count + 1
            combined += codes
            combined += 1
            size *= count + 1
        groups = _ranks(combined)
        examples = np.empty(groups.max(initial=-1) + 1, np.intp)
        examples[groups] = places
        return groups, examples


def stack(parts: list[Rows]) -> Rows:
    """Join `parts`, emptying them as it goes so that no column is held twice for long."""
    lengths, rows = list(map(len, parts)), Rows({}, {})
    for name in NAMES:
        empty = pd.CategoricalDtype(pd.Index([], dtype="str"))
        columns = [
            part.names.pop(name)
            if name in part.names
            else pd.Categorical.from_codes(np.full(length, -1, np.int8), dtype=empty)
            for part, length in zip(parts, lengths, strict=True)
        ]
        rows.names[name] = pd.api.types.union_categoricals(columns, sort_categories=True)
    kinds = {name: values.dtype for part in parts for name, values in part.values.items()}
    for name, kind in kinds.items():
        blank = np.array(np.nan if kind.kind == "f" else 0, kind)
        arrays = [
            part.values.pop(name, np.broadcast_to(blank, length))
            for part, length in zip(parts, lengths, strict=True)
        ]
        rows.values[name] = arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
    return rows


def _ranks(numbers: NDArray[np.int64]) -> NDArray[np.int32]:
    """As `np.unique`'s inverse, in half of its memory. Sorts `numbers`."""
    order = numbers.argsort()
    numbers.sort()
    ranks = np.zeros(len(numbers), np.int32)
    ranks[order[1:]] = (numbers[1:] != numbers[:-1]).cumsum(dtype=np.int32)
    return ranks
