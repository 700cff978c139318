"""Why a row is not counted. A row has one reason: the first that is found."""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import ArrayLike, NDArray

Reasons = NDArray[np.int8]


class Reason(IntEnum):
    USED = 0
    NOT_A_JSON_OBJECT = auto()
    MORE_CELLS_THAN_THE_HEADER = auto()
    REPEATED_HEADER = auto()
    NO_LEVEL = auto()
    NO_VERB = auto()
    SUM_OF_OTHER_ROWS = auto()
    NOT_AN_ATTEMPT = auto()
    UNKNOWN_EVENT = auto()
    NO_OUTCOME = auto()
    UNKNOWN_OUTCOME = auto()
    UNREADABLE_COUNT = auto()
    MORE_CLEARS_THAN_ATTEMPTS = auto()
    MORE_OUTCOMES_THAN_STARTS = auto()
    NO_ATTEMPTS = auto()
    UNREADABLE_DEAL = auto()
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


def skip(reasons: Reasons, rows: ArrayLike, reason: Reason) -> None:
    """Give `reason` to each row of the mask that has none yet."""
    reasons[np.asarray(rows) & (reasons == Reason.USED)] = reason
