"""Flatten nested records, as analytics services export them, into columns of text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import chain

import pyarrow as pa
from pydantic_core import from_json

from calibrate.tabular.column import Texts, from_arrow, key
from calibrate.tabular.files import NamedTexts, Wanted

JsonObject = Mapping[str, object]
Values = Sequence[object]

DEEPEST_NESTING = 4
# What these hold is the event itself, so it needs no prefix. Some exports write them as JSON text.
_ENVELOPES = "data params parameters properties payload json"
ENVELOPES = frozenset(
    {"event", "customfields"}
    | {prefix + name for name in _ENVELOPES.split() for prefix in ("", "event")}
)
_NOTHING: JsonObject = {}


def spellings(name: str) -> list[str]:
    """The keys that a user's name may have: `event_params.level` is found as `level`."""
    envelope, dot, rest = name.partition(".")
    return [key(name), *(spellings(rest) if dot and key(envelope) in ENVELOPES else ())]


def flatten(columns: Mapping[str, Values], wanted: Wanted) -> list[NamedTexts]:
    """One column a leaf."""
    return merge(cells(columns, wanted))


def cells(columns: Mapping[str, Values], wanted: Wanted) -> Iterator[NamedTexts]:
    for name, values in _leaves(columns, "", DEEPEST_NESTING):
        yield name, as_texts(values) if wanted(name) else None


def merge(leaves: Iterable[NamedTexts]) -> list[NamedTexts]:
    """Where two leaves share a name, the first is used if it is filled."""
    flat: dict[str, NamedTexts] = {}
    for name, texts in leaves:
        first_name, outer = flat.get(key(name), (name, None))
        if outer is not None and texts is not None:
            texts = outer.where(outer.fillna("") != "", texts)
        flat[key(name)] = first_name, texts
    return list(flat.values())


def is_envelope(prefix: str, name: str) -> bool:
    return not prefix and key(name) in ENVELOPES


def columns_of(records: Sequence[JsonObject]) -> dict[str, Values]:
    names = dict.fromkeys(chain.from_iterable(records))
    return {name: [record.get(name) for record in records] for name in names}


def parse_record(text: str) -> JsonObject | None:
    try:
        record = from_json(text)
    except ValueError:
        return None
    return record if isinstance(record, dict) else None


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, timedelta):
        return str(value.total_seconds())
    return "" if value is None else str(value)


def as_texts(values: Values) -> Texts:
    if not set(map(type, values)) <= {str, type(None)}:
        values = list(map(cell_text, values))
    return from_arrow(pa.array(values, pa.large_string()))


def _leaves(columns: Mapping[str, Values], prefix: str, depth: int) -> Iterator[tuple[str, Values]]:
    branches = []
    for name, values in columns.items():
        is_bare = is_envelope(prefix, name)
        if depth and (is_bare or {dict, list} & set(map(type, values))):
            records = [_as_record(value) for value in values]
            if any(records):
                branches.append(("" if is_bare else f"{prefix}{name}.", records))
                continue
        yield prefix + name, values
    for inner_prefix, records in branches:
        yield from _leaves(columns_of(records), inner_prefix, depth - 1)


def _as_record(value: object) -> JsonObject:
    match value:
        case dict():
            return value
        case str() if value.startswith(("{", "[")):
            # Wrapped, because a list of parameters is as likely here as an object.
            parsed = (parse_record(f'{{"": {value}}}') or _NOTHING).get("")
            return _as_record(parsed)
        case list():
            return dict(filter(None, map(_parameter, value)))
    return _NOTHING


def _parameter(entry: object) -> tuple[str, object] | None:
    """Firebase's `{key, value: {string_value, int_value, ...}}`, or an entry of a Parquet map."""
    match entry:
        case {"key": str(name), "value": dict(typed)}:
            values = (value for kind, value in typed.items() if kind.endswith("_value"))
            return name, next((value for value in values if value is not None), None)
        case {"key": str(name), "value": value} | (str(name), value):
            return name, value
    return None
