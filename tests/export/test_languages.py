"""Each export is loaded by its real toolchain, and gives back every value exactly."""

import csv
import io
import json
import random
import shutil
import struct
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.errors import InputError
from calibrate.export.render import EXTENSIONS, MARK, NOTICE, render
from calibrate.project.config import LANGUAGES, ExportSettings
from calibrate.project.table import Row, StarsFor, Table
from tests.engines.runtimes import require, run

SETTINGS = ExportSettings(csharp_namespace="Studio.Game")
LEVELS = 5200
AWKWARD_NAMES = [
    *("it's", 'say "hi"', '"""', "$name ${1 + 1}", "`tick`", "back\\slash\\", "\\u0041", "%s {0}"),
    *("two\nlines", "cr\r\nlf\r", "\ttab", "\x01\x1b\x7f\x85", "\u2028\u2029\u202e\ufeff"),
    *("*/ // /*", "]] --[[ #", "<< 1 >> <% raw %> {{ 1 }}", "é9 größe 難易度", "🐸 𝒳"),  # noqa: RUF001
    *("class", "end", "null", "__proto__", "constructor", "salt", "par", "get", "", " ", "a,b;c"),
    *("=1+1", "+1", "-1", "@SUM(A1)", " =1", "'quoted"),
]
LEVER_VALUES = [28, 0, -3, 2**31 - 1, 2.5, -0.125, 0.1, 1e-05, 1234.567]
# Thresholds, which way is better, par, and the stars that a result of 20 earns.
STARS = [
    ((20, 2**33), "more", 0, 2),
    ((21, 20, 19.5), "less", 20.25, 3),
    ((-0.125,), "less", None, 1),
    ((1e-05, 20), "more", -3, 3),
    (None, "more", None, 1),
]
TSC = "tsc --strict --target es2020 --module commonjs --lib es5 --skipLibCheck levels.ts"
# The programs that a language needs, and the command that prints the first so many levels.
READERS = {
    "dart": (["dart"], "dart read.dart {}"),
    "gdscript": (["godot"], "godot --headless --script read.gd --levels={}"),
    "gdscript-3": (["godot3-server"], "godot3-server --script read.gd --levels={}"),
    "csharp": (
        ["mcs", "mono"],
        "mcs -warnaserror -langversion:6 read.cs levels.cs && mono read.exe {}",
    ),
    "typescript": (["tsc", "node"], f"{TSC} && node read.mjs ./levels.js {{}}"),
    "javascript": (["node"], "node read.mjs ./levels.mjs {}"),
    "lua": (["lua5.4"], "lua5.4 read.lua {}"),
    "python": (["python"], "python read.py {}"),
}


@cache
def table_of(levels):
    """Every awkward name as a verb and as a lever, then every intensity, with gaps between."""
    dice = random.Random(0)
    rows = [
        Row(level=level, verb=name, intensity=1, salt=2**31 - 1, knobs={name: 7, "moves": 0.5})
        for level, name in enumerate(AWKWARD_NAMES[:levels])
    ]
    for level in range(len(rows), levels):
        knobs = {"moves": dice.choice(LEVER_VALUES)} if level % 3 == 0 else None
        if level % 100:
            rows.append(Row(level=level, intensity=level / 1000, salt=level % 16, knobs=knobs))
    return Table(format=1, levels=[with_stars(row) if row.level % 7 == 1 else row for row in rows])


def with_stars(row):
    stars, better, par, _ = STARS[row.level % len(STARS)]
    rule = StarsFor(metric="score", better=better, shares=(0.6, 0.25), par=0.5)
    return row.model_copy(update={"stars": stars, "par": par, "stars_for": rule})


def write(table, language, folder):
    path = folder / f"levels.{EXTENSIONS[language]}"
    path.write_bytes(render(table, language, SETTINGS).encode())


def read_back(table, language, folder, levels):
    programs, command = READERS[language]
    require(*programs)
    shutil.copytree(Path(__file__).with_name("readers"), folder, dirs_exist_ok=True)
    write(table, language.removesuffix("-3"), folder)
    lines = run(command.format(levels), folder).splitlines()
    rows = [map(decoded, line.split()[1:]) for line in lines if line.startswith("row ")]
    stars = [[*map(decoded, line.split()[1:])] for line in lines if line.startswith("stars ")]
    return [
        (verb, intensity, salt, typed(zip(levers[::2], levers[1::2], strict=True)), own)
        for (verb, intensity, salt, *levers), own in zip(rows, stars, strict=True)
    ]


def decoded(word):
    if word.startswith("x"):
        return bytes.fromhex(word[1:]).decode()
    if word.startswith("bytes:"):
        return struct.unpack("<d", bytes.fromhex(word.removeprefix("bytes:")))[0]
    return json.loads(word)


def typed(knobs):
    return {name: (value, type(value)) for name, value in knobs}


@pytest.mark.parametrize("language", READERS)
def test_a_big_table_of_awkward_names_reads_back_exactly(language, tmp_path):
    table = table_of(LEVELS)
    expected = [("", 1, 0, {}, [1, None])] * (LEVELS + 2)
    for row in table.levels:
        earned = STARS[row.level % len(STARS)][-1] if row.stars else 1
        knobs, stars = typed((row.knobs or {}).items()), [earned, row.par, *(row.stars or ())]
        expected[row.level] = row.verb, row.intensity, row.salt, knobs, stars
    assert read_back(table, language, tmp_path, LEVELS + 2) == expected


def test_a_name_that_gdscript_cannot_hold_is_refused():
    table = Table(format=1, levels=[Row(level=1, verb="a\0b", intensity=1, salt=0)])
    with pytest.raises(InputError, match="Rename it"):
        render(table, "gdscript", SETTINGS)


def csv_cells(table):
    return list(csv.reader(io.StringIO(render(table, "csv", SETTINGS), newline=""), strict=True))


def test_csv_reads_back_exactly():
    table = table_of(200)
    header, *lines = csv_cells(table)
    assert header[:4] + header[-6:] == [
        *("level", "verb", "intensity", "salt"),
        *("star_2", "star_3", "star_4", "par", "better", NOTICE),
    ]
    assert len(set(header)) == len(header)
    levers = [name.removeprefix("'").removeprefix("knobs.") for name in header[4:-6]]
    for row, (level, verb, intensity, salt, *cells) in zip(table.levels, lines, strict=True):
        values, (*stars, par, better, _) = cells[:-6], cells[-6:]
        assert tuple(json.loads(cell) for cell in stars if cell) == (row.stars or ())
        assert json.loads(par or "null") == row.par
        assert better == (row.stars_for.better if row.stars_for else "")
        found = int(level), verb.removeprefix("'"), float(intensity), int(salt)
        assert found == (row.level, row.verb, row.intensity, row.salt)
        knobs = ((name, json.loads(v)) for name, v in zip(levers, values, strict=True) if v)
        assert typed(knobs) == typed((row.knobs or {}).items())


@given(st.text() | st.text("=+-@ \t\r\n'\",;a") | st.sampled_from(AWKWARD_NAMES))
def test_no_name_becomes_a_formula_or_code(name):
    table = Table(format=1, levels=[Row(level=1, verb=name, intensity=1, salt=0, knobs={name: 2})])
    header, line = csv_cells(table)
    assert line[1].removeprefix("'") == name
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in header + line)
    module = {}
    exec(render(table, "python", SETTINGS), module)
    assert module["setting_for"](1) == (name, 1, 0, {name: 2})


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_export_is_marked_and_ignores_provenance(language):
    row = Row(level=1, intensity=1.04, salt=2, knobs={"b": 1, "a": 2})
    target = {"fingerprint": "9f2c", "band": (0.3, 0.5), "profile": "median"}
    measured = dict(row) | {"status": "in_band", "rate": 0.4, "tuned_for": target}
    measured["knobs"] = {"a": 2, "b": 1}
    texts = {render(Table(format=1, levels=[one]), language, SETTINGS) for one in (row, measured)}
    (text,) = texts
    assert MARK in "".join(text.splitlines()[:2])
