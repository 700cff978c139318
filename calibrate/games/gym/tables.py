"""Large tables of plain values, such as FrozenLake's transitions, which copies can share."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any

import numpy as np

LEAST_VALUES = 200
_PLAIN = int | float | str | bytes | np.generic | None
Attributes = Sequence[dict[str, Any]]


class SharedTables:
    """Comparing a table with how it began is far quicker than copying it, and as safe."""

    def __init__(self, layers: Attributes) -> None:
        self._places = [
            (index, name)
            for index, attributes in enumerate(layers)
            for name, value in attributes.items()
            if _is_a_table(value)
        ]
        self._share(self._tables_in(layers))
        self._original = self._copy(self._live)

    def left_out(self, layers: Attributes) -> Attributes:
        """The attributes with `...` for each table, unless any of the tables has changed."""
        if not self._places or not self._are_original(self._tables_in(layers)):
            return layers
        layers = [dict(attributes) for attributes in layers]
        for index, name in self._places:
            layers[index][name] = ...
        return layers

    def put_back(self, layers: Attributes) -> None:
        if self._places and self._tables_in(layers)[0] is ...:
            if not self._are_original(self._live):
                self._share(self._copy(self._original))
            for (index, name), table in zip(self._places, self._live, strict=True):
                layers[index][name] = table

    def overlap(self, layers: Attributes, addresses: Iterable[int]) -> bool:
        """Whether any of these objects is a part of a table that could be changed through it."""
        tables = self._tables_in(layers)
        is_live = all(map(operator.is_, tables, self._live))
        return not (self._live_parts if is_live else _changeable_parts(tables)).isdisjoint(
            addresses
        )

    def _share(self, tables: list[Any]) -> None:
        self._live, self._live_parts = tables, _changeable_parts(tables)

    def _tables_in(self, layers: Attributes) -> list[Any]:
        return [layers[index].get(name) for index, name in self._places]

    def _are_original(self, tables: list[Any]) -> bool:
        try:
            return tables == self._original
        except ValueError:
            # An array has been put in one.
            return False

    @staticmethod
    def _copy(tables: list[Any]) -> list[Any]:
        """Numbers stay the same objects, which compare at once."""
        return deepcopy(
            tables, {id(one): one for one in _values(tables) if isinstance(one, _PLAIN)}
        )


def _is_a_table(value: object) -> bool:
    values = list(_values(value))
    return len(values) >= LEAST_VALUES and all(
        isinstance(one, _PLAIN) or type(one) in (list, tuple, dict) for one in values
    )


def _changeable_parts(tables: list[Any]) -> set[int]:
    return {id(one) for one in _values(tables) if type(one) in (list, dict) and one is not tables}


def _values(value: object) -> Iterator[object]:
    """It, and all that is in it."""
    waiting, seen = [value], set()
    for one in waiting:
        yield one
        if isinstance(one, list | tuple | dict) and id(one) not in seen:
            seen.add(id(one))
            waiting += one.values() if isinstance(one, dict) else one
