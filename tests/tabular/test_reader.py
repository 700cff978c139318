import calendar
import json
import random
from contextlib import suppress
from datetime import datetime
from unittest import mock

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.fuzz import TARGETS
from calibrate.errors import CalibrateError, InputError
from calibrate.tabular import (
    Defect,
    NumberReader,
    column_keys,
    json_lines,
    read_columns,
    read_times,
)
from calibrate.tabular.json_lines import flatten_regular, parse_regular, parts_of
from calibrate.tabular.nested import columns_of, flatten
from calibrate.tabular.numbers import parse_numbers

PRICES = "Prices\n\nItem;Unit Price;Sold on;Note\ntea;1.200,5;13/1/25;a\njam;N/A;2/1/25;b;c\n"


@pytest.fixture
def prices(tmp_path):
    path = tmp_path / "prices.csv"
    path.write_text(PRICES)
    return path


def test_a_table_of_anything_is_read_with_its_lines_numbers_and_dates(prices):
    table = read_columns(prices, {"unitprice", "soldon"})
    assert (list(table.columns), table.file.title.strip()) == (
        ["unitprice", "soldon"],
        "Prices",
    )
    assert table.lines.tolist() == [4, 5]
    assert table.defects.tolist() == [Defect.NONE, Defect.MORE_CELLS_THAN_THE_HEADER]
    price = table.column("unitprice")
    assert price.filled().tolist() == [True, False]
    assert NumberReader(table, [(price, "any")], None).read(price)[0] == 1200.5
    times = read_times(table, [table.column("soldon")], None, needed=True)
    assert pd.to_datetime(times.seconds, unit="s").strftime("%d %b").tolist() == [
        "13 Jan",
        "02 Jan",
    ]
    assert column_keys(prices, {"item", "note"}) == {"item", "unitprice", "soldon", "note"}


def test_a_number_with_two_readings_is_refused_unless_the_mark_is_given(prices):
    prices.write_text("item;price\ntea;1.200\n")
    table = read_columns(prices, {"item", "price"})
    with pytest.raises(InputError, match=r"line 2: price: `1\.200`.*--decimal"):
        NumberReader(table, [], None).read(table.column("price"))
    assert NumberReader(table, [], "comma").read(table.column("price")).tolist() == [1200]


@settings(max_examples=30)
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1), st.sampled_from([",.", ".,", " ,", "'."])
)
def test_numbers_survive_any_grouping(hundredths, marks):
    numbers = [one / 100 for one in hundredths]
    texts = pd.Series([f"{one:,.2f}".translate(str.maketrans(",.", marks)) for one in numbers])
    assert parse_numbers(texts, "point").tolist() == numbers


@settings(max_examples=15)
@given(
    st.lists(st.datetimes(datetime(2001, 1, 1), datetime(2068, 1, 1)), min_size=1, max_size=8),
    st.sampled_from(
        ["%Y-%m-%dT%H:%M:%SZ", "%Y/%m/%d %H:%M:%S", "%d.%m.%y %H:%M:%S", "%d %b %Y %I:%M:%S %p"]
    ),
)
def test_dates_survive_any_usual_spelling(tmp_path_factory, moments, form):
    path = tmp_path_factory.mktemp("dates") / "dates.csv"
    path.write_text("\n".join(["when", *(one.strftime(form) for one in moments)]))
    table = read_columns(path, {"when"})
    times = read_times(table, [table.column("when")], "day-first", needed=True)
    assert times.seconds.tolist() == [calendar.timegm(one.timetuple()) for one in moments]


@pytest.mark.parametrize("name", TARGETS)
def test_a_damaged_input_raises_only_our_own_errors(name):
    """A seeded sample of what `benchmarks.fuzz` does at length."""
    target, chance = TARGETS[name], random.Random(1)
    for example in target.examples * 3:
        damaged = bytearray(example.encode())
        for _ in range(2):
            damaged[chance.randrange(len(damaged))] = chance.choice(b'09-.,:"e{[ \xff')
        with suppress(CalibrateError):
            target.run(bytes(damaged))


SCALARS = [
    None,
    True,
    False,
    0,
    7,
    2**64,
    1.0,
    1.04,
    123456789012.0,
    "",
    "é",
    "2025-03-01",
    "\udc00",
]


SHAPES = {
    "plain": lambda value: value,
    "object": lambda value: {"level": value, "geo": {"country": value}},
    "text": lambda value: json.dumps({"level": value}),
    "pairs": lambda value: [{"key": "salt", "value": value}],
    "firebase": lambda value: [
        {"key": "salt", "value": {"string_value": "3"}},
        {"key": "won", "value": {"string_value": None, f"{type(value).__name__}_value": value}},
    ][value is False :],
}


def read_regular(records):
    (part,) = parts_of(json.dumps(record) + "\n" for record in records)
    return flatten_regular(parse_regular(part), bool)


@given(
    st.lists(st.text("{é\n", min_size=1, max_size=9), max_size=4), st.integers(1, 3), st.booleans()
)
def test_parts_hold_the_same_lines_however_the_text_came(pieces, size, is_ended):
    blocks = [piece + "\n" for piece in pieces] + ([] if is_ended else ["{"])
    lines = "".join(blocks).encode().splitlines(keepends=True)
    groups = {first + 1: lines[first : first + size] for first in range(0, len(lines), size)}
    with mock.patch.object(json_lines, "CHUNK_ROWS", size):
        assert list(parts_of(blocks)) == [
            (first, b"".join(group), bytes(line[0] for line in group))
            for first, group in groups.items()
        ]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*SCALARS, "absent"]), min_size=1, max_size=3),
    st.sampled_from(list(SHAPES)),
    st.sampled_from(["player", "event", "Level", "event_params"]),
)
def test_the_quick_reader_of_json_declines_or_agrees_with_the_general_one(values, shape, name):
    records = [
        {"level": 1} | ({} if value == "absent" else {name: SHAPES[shape](value)})
        for value in values
    ]

    def plain(cells):
        return {name.lower(): texts.fillna("").tolist() for name, texts in cells}

    if cells := read_regular(records):
        assert plain(cells) == plain(flatten(columns_of(records), bool))


@pytest.mark.parametrize("shape", SHAPES)
def test_the_quick_reader_of_json_takes_every_regular_shape(shape):
    assert read_regular({"data": SHAPES[shape](n)} for n in (1, 2))
