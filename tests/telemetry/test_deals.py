import json

import pytest

from calibrate.errors import InputError
from calibrate.project.folder import Project
from calibrate.telemetry import KnownLevel
from tests.support.tallies import counts

GAME = {1: KnownLevel("orbit"), 2: KnownLevel("match", ("moves",))}
HEADER = "player,level,outcome,time,build\n"
MARCH = "ann,1,died,2025-03-01 10:00,1\nann,1,cleared,2025-03-01 10:01,1\n"
APRIL = "bo,1,died,2025-04-01 10:00,2\n"


@pytest.fixture
def ship(write):
    def ship_table(intensity, name="generated_tables/levels.json"):
        rows = [
            {"level": 1, "intensity": intensity, "salt": 3},
            {"level": 2, "intensity": 1, "salt": 4, "knobs": {"moves": 28}},
        ]
        return write(json.dumps({"format": 1, "levels": rows}), name)

    return ship_table


@pytest.fixture
def join(write, read, tmp_path):
    write('[game]\ncommand = ["none"]\n', "calibrate.toml")
    write("[[band]]\nlevel = 1\nlow = 0.3\nhigh = 0.5\n", "curves/bands.toml")

    def read_and_join(*files, table=None, **flags):
        return read(*files, known=GAME, deals_from=Project.find(tmp_path), played=table, **flags)

    return read_and_join


def records(tmp_path):
    return sorted((tmp_path / "telemetry/played_deals").glob("*"))


def test_rows_with_no_deal_get_the_current_one_and_a_warning(join, ship):
    ship(1.2)
    telemetry = join("level,outcome,intensity,salt\n1,won,,\n1,won,1.2,3\n1,won,0.7,0\n2,won,,\n")
    assert counts(telemetry, ["level", "intensity", "salt"]) == {
        (1, 0.7, 0): (1, 1),
        (1, 1.2, 3): (2, 2),
        (2, 1.0, 4): (1, 1),
    }
    assert counts(telemetry, "knobs.moves") == {28: (1, 1)}
    assert "2 rows, so it is taken from the current table" in telemetry.report.warnings[0]


def test_rows_that_name_their_deal_leave_nothing_behind(join, ship, tmp_path):
    telemetry = join("level,outcome,intensity,salt\n1,won,0.7,0\n", table=ship(1.2))
    assert "is not used" in telemetry.report.warnings[0]
    assert records(tmp_path) == []


def test_before_the_first_tune_players_played_the_untuned_levels(join, ship):
    join(HEADER + MARCH)
    ship(1.2)
    assert counts(join(HEADER + MARCH), ["intensity", "salt"]) == {(1, 0): (1, 2)}


@pytest.mark.parametrize("columns", [slice(0, 5), slice(0, 3), slice(1, 3)], ids=str)
def test_the_choice_survives_a_tune_a_rename_and_a_cumulative_export(join, ship, write, columns):
    def export(text, name):
        return write(
            "".join(",".join(row.split(",")[columns]) + "\n" for row in text.splitlines()), name
        )

    ship(1.2)
    join(export(HEADER + MARCH, "march.csv"))
    ship(0.8)
    renamed = export(HEADER + MARCH, "renamed.csv")
    assert counts(join(renamed), "intensity") == {1.2: (1, 2)}
    cumulative, both = export(HEADER + MARCH + APRIL, "all.csv"), {1.2: (1, 2), 0.8: (0, 1)}
    assert counts(join(cumulative), "intensity") == both
    ship(0.5)
    assert counts(join(cumulative, renamed), "intensity") == both
    assert counts(join(renamed, cumulative), "intensity") == both


def test_a_second_audit_changes_nothing(join, ship, tmp_path):
    ship(1.2)
    first = join(HEADER + MARCH).report
    saved = {path: path.read_bytes() for path in records(tmp_path)}
    assert join(HEADER + MARCH).report == first
    assert {path: path.read_bytes() for path in records(tmp_path)} == saved


def test_the_choice_survives_other_filters_and_columns(join, ship):
    ship(1.2)
    join(HEADER + MARCH + APRIL, where=["build=1"])
    ship(0.8)
    assert counts(join(HEADER + MARCH + APRIL), "intensity") == {1.2: (1, 3)}
    assert counts(join(HEADER + MARCH + APRIL, column=["player=none"]), "intensity") == {
        1.2: (1, 3)
    }


def test_a_named_table_replaces_the_choice_and_outlives_its_file(join, ship):
    ship(1.2)
    join(HEADER + MARCH)
    old = ship(0.6, "old.json")
    assert counts(join(HEADER + MARCH, table=old), "intensity") == {0.6: (1, 2)}
    old.unlink()
    telemetry = join(HEADER + MARCH)
    assert (counts(telemetry, "intensity"), telemetry.report.warnings) == ({0.6: (1, 2)}, [])


def test_each_build_can_have_its_own_table(join, ship):
    drop = HEADER + MARCH + APRIL
    join(drop, where=["build=1"], table=ship(0.6, "one.json"))
    join(drop, where=["build=2"], table=ship(0.7, "two.json"))
    assert counts(join(drop), "intensity") == {0.6: (1, 2), 0.7: (0, 1)}


def test_part_of_a_deal_that_contradicts_the_table_is_pointed_out(join, ship):
    ship(1.2)
    telemetry = join("level,outcome,intensity\n1,won,0.7\n")
    assert counts(telemetry, "intensity") == {0.7: (1, 1)}
    assert "differs from levels.json, first on level 1" in telemetry.report.warnings[0]


def test_a_damaged_record_is_named(join, tmp_path):
    join(HEADER + MARCH)
    (path,) = records(tmp_path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"marks": "AAAA"}))
    with pytest.raises(InputError, match=f"{path.name}: is damaged"):
        join(HEADER + MARCH)


def test_marks_never_change_since_projects_commit_them(join, tmp_path):
    join(HEADER + MARCH)
    assert json.loads(records(tmp_path)[0].read_text())["marks"] == "chUFm1bM4TpAOw=="


def test_a_build_under_a_newer_name_stays_out_of_the_hashes(join, ship, write):
    ship(1.2)
    join("player,level,outcome,time\nann,1,died,2025-03-01 10:00\n")
    ship(0.8)
    later = join("player,level,outcome,time,version_name\nann,1,died,2025-03-01 10:00,1.4\n")
    assert counts(later, "intensity") == {1.2: (0, 1)}


def test_an_abandoned_attempt_gets_its_deal_too(join, ship):
    ship(1.2)
    telemetry = join("level,outcome\n1,quit\n1,lost\n")
    assert telemetry.attempts["intensity"].tolist() == [1.2, 1.2]
    assert "missing from 1 row," in telemetry.report.warnings[0]
