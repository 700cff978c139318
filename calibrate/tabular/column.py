"""A column of text, held so that a repeated text is read only once."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Texts: TypeAlias = "pd.Series[str]"
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Codes = NDArray[np.integer[Any]]
Scalar = TypeVar("Scalar", bound=np.generic)

# Work on this many rows at a time, so that its temporary arrays stay small.
BLOCK_ROWS = 200_000


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """What `Level ID`, `level_id` and `levelId` have in common."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass(frozen=True)
class Column:
    """Cells `i` holds `texts[codes[i]]`, which is trimmed, and empty for a blank."""

    name: str
    texts: Texts
    codes: Codes

    def blocks(self) -> Iterator[Texts]:
        for start in range(0, len(self.texts), BLOCK_ROWS):
            yield self.texts.iloc[start : start + BLOCK_ROWS]

    def map(self, read: Callable[[Texts], NDArray[Scalar]]) -> NDArray[Scalar]:
        by_text = np.concatenate([read(block) for block in self.blocks()])
        if len(by_text) > BLOCK_ROWS:
            pa.default_memory_pool().release_unused()
        return by_text[self.codes]

    def matches(self, pattern: str) -> Flags:
        return self.map(lambda texts: matches(texts, pattern))

    def filled(self) -> Flags:
        return self.map(lambda texts: (texts != "").to_numpy())

    def names(self, read: Callable[[str], str]) -> pd.Categorical:
        """Each cell as `read` spells it. A blank is null."""
        codes, distinct = pd.factorize(self.texts)
        spelled = pd.Categorical(pd.array([read(text) or None for text in distinct], dtype="str"))
        return spelled[codes][self.codes]

    def text(self, row: int) -> str:
        return self.texts.iloc[int(self.codes[row])]

    def distinct_codes(self) -> Codes:
        """As `codes`, but equal wherever the texts are."""
        return pd.factorize(self.texts)[0][self.codes]

    def compact(self) -> "Column":
        """Without the texts that no cell holds."""
        held, codes = np.unique(self.codes, return_inverse=True)
        return Column(self.name, self.texts.iloc[held].reset_index(drop=True), codes)

    def filled_from(self, other: "Column") -> "Column":
        codes = np.where(self.filled(), self.codes, other.codes.astype(np.intp) + len(self.texts))
        return Column(self.name, pd.concat([self.texts, other.texts], ignore_index=True), codes)


def from_arrow(texts: "pa.Array[Any]") -> Texts:
    return pd.Series(texts, dtype="str")


def matches(texts: Texts, pattern: str) -> Flags:
    """With Arrow's expressions, which take linear time, and where a digit is 0 to 9."""
    found = pc.match_substring_regex(pa.array(texts), f"(?is)^(?:{pattern})$")
    return np.array(found.fill_null(False), dtype=bool)


def only_digits(texts: Texts) -> Flags:
    r"""As matching `\d+`, many times as fast."""
    return np.array(pc.ascii_is_decimal(pa.array(texts)).fill_null(False), dtype=bool)
