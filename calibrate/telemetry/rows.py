"""Rows as one array a column, each with the reason why it is not counted, if there is one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from calibrate.tabular import Defect, Flags, Floats, Hashes, hash_texts
from calibrate.telemetry.vocabulary import Kind

Indices = NDArray[np.intp]
Scalar = TypeVar("Scalar", bound=np.generic)

# These part the attempts of one level. They say nothing of what was played, or by whom.
SEGMENTS = ("build", "platform", "group")
NAMES = ("level", "verb", "player", *SEGMENTS)
# With a column for each lever, these say which version of a level was played.
DEAL = ("intensity", "salt")


class Reason(IntEnum):
    """A row has one reason: the first that is found. Their `words` are keys of the JSON."""

    USED = Defect.NONE
    NOT_A_JSON_OBJECT = Defect.NOT_A_JSON_OBJECT
    MORE_CELLS_THAN_THE_HEADER = Defect.MORE_CELLS_THAN_THE_HEADER
    REPEATED_HEADER = Defect.REPEATED_HEADER
    NO_LEVEL = auto()
    NO_VERB = auto()
    SUM_OF_OTHER_ROWS = auto()
    NOT_AN_ATTEMPT = auto()
    UNKNOWN_EVENT = auto()
    NO_OUTCOME = auto()
    UNKNOWN_OUTCOME = auto()
    UNREADABLE_COUNT = auto()
    UNREADABLE_RATE = auto()
    MORE_CLEARS_THAN_ATTEMPTS = auto()
    MORE_OUTCOMES_THAN_STARTS = auto()
    NO_ATTEMPTS = auto()
    UNREADABLE_DEAL = auto()
    REPEATED_EVENT = auto()
    REPEATED_IN_ANOTHER_FILE = auto()
    PART_OF_A_LARGER_TOTAL = auto()
    SECOND_EVENT_OF_ONE_OUTCOME = auto()
    START_OF_AN_ATTEMPT = auto()
    FILTERED_OUT = auto()
    NO_VALUE_TO_FILTER_ON = auto()
    UNKNOWN_LEVEL = auto()
    UNKNOWN_VERB = auto()
    VERB_OF_ANOTHER_LEVEL = auto()
    ABANDONED = auto()

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ").replace("json", "JSON")


@dataclass
class Rows:
    """`values` leaves out the columns that no file has, since ten million blanks take room.

    A row's `hash` is of what it says. Projects commit those, so their making must never change.
    """

    names: dict[str, pd.Categorical]
    values: dict[str, NDArray[Any]]

    def __len__(self) -> int:
        return len(self.reasons)

    @property
    def reasons(self) -> NDArray[np.int8]:
        return self.values["reason"]

    @property
    def kinds(self) -> NDArray[np.int8]:
        return self.values["kind"]

    @property
    def has_totals(self) -> bool:
        return "attempts" in self.values

    def skip(self, rows: ArrayLike, reason: Reason) -> None:
        """Give `reason` to each row of the mask that has none yet."""
        self.reasons[np.asarray(rows) & self.used()] = reason

    def used(self) -> Flags:
        return np.asarray(self.reasons == Reason.USED)

    def clears_and_fails(self, places: Indices | Flags) -> tuple[Floats, Floats]:
        kinds, clears = self.kinds[places], self.numbers("clears")[places]
        is_total, fails = kinds == Kind.TOTAL, self.numbers("attempts")[places] - clears
        clears = np.where(is_total, clears, kinds == Kind.CLEARED)
        return clears, np.where(is_total, fails, kinds == Kind.FAILED)

    def named(self, name: str) -> Flags:
        return self.names[name].codes >= 0

    def numbers(self, name: str) -> Floats:
        return self.values.get(name, np.broadcast_to(np.nan, len(self)))


def stack(parts: Sequence[Rows]) -> Rows:
    """Join `parts`, emptying them as it goes so that no column is held twice for long."""
    lengths, rows = list(map(len, parts)), Rows({}, {})
    for name in NAMES:
        null = pd.Categorical(pd.array([None], dtype="str"))
        columns = [part.names.pop(name, null.repeat(len(part))) for part in parts]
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


def per_row(names: pd.Categorical, by_category: NDArray[Scalar], blank: float) -> NDArray[Scalar]:
    """Each row's entry of `by_category`, and `blank` for a null."""
    return np.append(by_category, np.array(blank, by_category.dtype))[np.asarray(names.codes)]


def respell(names: pd.Categorical, spelling: Mapping[str, str | None]) -> pd.Categorical:
    """Rename the categories in `spelling`, merging those that become one."""
    spelled = pd.array([spelling.get(name, name) for name in names.categories], dtype="str")
    return pd.Categorical(spelled).take(names.codes, allow_fill=True)


def hash_names(names: pd.Categorical) -> Hashes:
    return per_row(names, hash_texts(pd.Series(names.categories)), blank=0)


def add_field(hashes: Hashes, field: str, theirs: Hashes) -> None:
    """Add one field to `hashes`, in a way that does not depend on the order of the fields."""
    hashes += theirs * (hash_texts(pd.Series([field]))[0] | np.uint64(1))
