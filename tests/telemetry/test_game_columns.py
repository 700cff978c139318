"""Columns that are named for a game's levers and metrics."""

import json

import pytest

from calibrate.errors import InputError
from calibrate.project.folder import Project
from calibrate.telemetry import KnownLevel, ReadOptions, read_telemetry

GAME = {1: KnownLevel("main", ("moves", "width")), 2: KnownLevel("main", ("colours",))}


def first(telemetry):
    row = telemetry.attempts.iloc[0].dropna()
    return {name: row[name] for name in row.index if "." in name or name in ("seconds", "width")}


@pytest.fixture
def project(write, tmp_path):
    write(
        '[game]\ncommand = ["none"]\n[telemetry.columns]\nknobs.moves = "limit"', "calibrate.toml"
    )
    write("[[band]]\nlevel = 1\nlow = 0.3\nhigh = 0.5\n", "curves/bands.toml")
    return Project.find(tmp_path)


@pytest.fixture
def ship(write):
    def ship_knobs(**knobs):
        rows = [{"level": 1, "intensity": 1, "salt": 3, "knobs": knobs}]
        write(json.dumps({"format": 1, "levels": rows}), "generated_tables/levels.json")

    return ship_knobs


@pytest.mark.parametrize(
    ("header", "column"),
    [
        ("knobs.moves,metrics.moves", []),
        ("Knobs Moves,metrics_moves", []),
        ("moves,metrics.moves", []),
        ("knobs.moves,moves", []),
        ("moves,used", ["metrics.moves=used"]),
        ("limit,moves", ["knobs.moves=limit"]),
    ],
)
def test_a_lever_and_a_metric_may_share_a_name(read, header, column):
    text = f"level,won,{header}\n1,1,25,19\n"
    telemetry = read(text, known=GAME, metrics=["moves"], column=column)
    assert first(telemetry) == {"knobs.moves": 25, "metrics.moves": 19}


@pytest.mark.parametrize("name", ["moves", "seconds"])
def test_a_bare_name_that_could_be_either_is_refused_with_fixes_that_work(read, name):
    text, game = f"level,won,{name}\n1,1,19\n", {1: KnownLevel("main", (name,))}
    with pytest.raises(InputError, match="could be the level's setting") as refusal:
        read(text, known=game, metrics=[name])
    fixes = [part.split("'")[1] for part in str(refusal.value).split("--column")[1:]]
    meanings = [first(read(text, known=game, metrics=[name], column=[fix])) for fix in fixes]
    metric = name if name == "seconds" else f"metrics.{name}"
    assert meanings == [{f"knobs.{name}": 19}, {metric: 19}]


def test_each_level_takes_only_its_own_levers_and_a_boards_width_is_no_screens(read):
    telemetry = read("level,won,moves,width,colours,knobs.size\n1,1,25,8,many,3\n", known=GAME)
    assert first(telemetry) == {"knobs.moves": 25, "knobs.width": 8}
    assert "`knobs.size` is not used" in telemetry.report.warnings[0]


def test_the_column_lever_serves_only_a_level_that_has_one(read):
    assert first(read("level,won,lever\n2,1,4\n", known=GAME)) == {"knobs.colours": 4}
    with pytest.raises(InputError, match="any of level 1's settings: moves, width"):
        read("level,won,lever\n1,1,4\n", known=GAME)


def test_nested_json_and_starts_give_levers_and_metrics_with_no_game(read, write):
    events = [
        {"event": "start", "knobs": {"moves": 25, "size": 8}},
        {"event": "complete", "metrics": {"moves": 19, "seconds": 31, "score": "lots"}},
    ]
    lines = "\n".join(json.dumps({"player": "a", "level": 1} | one) for one in events)
    telemetry = read(write(lines, "events.jsonl"))
    assert first(telemetry) == {
        "knobs.moves": 25,
        "knobs.size": 8,
        "metrics.moves": 19,
        "seconds": 31,
    }
    assert "`metrics.score` is not a number" in telemetry.report.warnings[0]


def test_levers_that_a_row_lacks_come_from_the_table_that_was_played(project, ship, write):
    def joined(game=GAME, metrics=()):
        path = write("player,level,won,time,limit,score\na,1,1,2025-03-01 10:00,25,7\n")
        options = ReadOptions.of(project)
        return read_telemetry([path], options, game, metrics=metrics, deals_from=project)

    ship(moves=25, width=8)
    assert first(joined()) == {"knobs.moves": 25, "knobs.width": 8}
    ship(moves=30, width=9)
    assert first(joined(metrics=["score"])) == {
        "knobs.moves": 25,
        "knobs.width": 8,
        "metrics.score": 7,
    }
    assert len(list(project.root.glob("telemetry/played_deals/*"))) == 1
    assert "had a `width`" in joined({1: KnownLevel("main", ("moves",))}).report.warnings[0]
