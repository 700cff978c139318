"""The command line, as scripts and people see it."""

import json
import os
import subprocess
import sys

import pytest

from calibrate.api import tune
from calibrate.cli.table import table
from calibrate.cli.tune_summary import summarise
from tests.support.toy_project import ALONE


def test_table_prints_each_row_and_marks_those_that_are_out_of_date(toy, monkeypatch, capsys):
    toy.game(levels=2)
    tune(toy.project, workers=ALONE)
    monkeypatch.chdir(toy.root)
    table()
    assert capsys.readouterr().out.endswith("The table is current.\n")
    toy.game(shift={"dash": 1})
    table()
    _, first, second, _, summary, cause = capsys.readouterr().out.splitlines()
    row = toy.rows()[1]
    assert first.split()[:4] == ["1", "hop", f"{row['intensity']:.3f}", str(row["salt"])]
    assert ("out of date" in first, "out of date" in second) == (False, True)
    assert summary == "The table is out of date. Run `calibrate tune`."
    assert cause == "  level 2: the game changed"


def test_tune_names_what_it_missed_and_verify_fails_it(toy):
    toy.game(hopeless=[2])
    tuned = toy.run("tune", "--jobs", 1)
    assert tuned.returncode == 0
    assert "5 of 6 levels in band" in tuned.stdout
    assert "out of reach" in tuned.stdout

    verified = toy.call("verify", "--jobs", 1)
    assert verified.returncode == 1
    assert "Over ten points outside the band: level 2." in verified.stdout

    level = json.loads(toy.call("verify", "--levels", 1, "--json").stdout)["levels"][0]
    assert level.keys() >= {"level", "verdict", "rate", "interval", "trials", "band"}
    assert level["band"] == [0.35, 0.65]


def test_verify_counts_the_levels_that_it_could_not_measure(toy):
    toy.game(fault="refusal", faulty_levels=[2])
    done = toy.call("verify", "--trials", 1, "--jobs", 1)
    assert done.returncode == 3
    assert done.stdout.startswith("0 of 6 levels in band")
    assert "5 undecided, 1 on which the game failed." in done.stdout


def test_verify_does_not_advise_a_tune_for_rows_that_are_locked(toy):
    toy.write_rows({"level": 1, "intensity": 1, "salt": 0})
    toy.configure('[ledger]\nlocked = "1"')
    printed = toy.call("verify", "--levels", 1, "--trials", 1).stdout
    assert "Run `calibrate tune`" not in printed
    toy.configure("")
    toy.call("tune", "--levels", 1, "-j1")
    toy.configure('[ledger]\nlocked = "1"')
    toy.bands("[[band]]\nlevel = 1\nlow = 0.3\nhigh = 0.7\n")
    printed = toy.call("verify", "--levels", 1, "--trials", 1).stdout
    assert "locked, so `tune` leaves them.\n  level 1:" in printed
    assert "Run `calibrate tune`" not in printed


def test_results_are_utf8_whatever_the_locale(toy):
    toy.game(verbs=["跳"], levels=1)
    done = toy.run(
        "verify",
        "--trials",
        1,
        "--json",
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        encoding="utf-8",
    )
    assert json.loads(done.stdout)["levels"][0]["verb"] == "跳"


def test_sweep_prints_json_and_saves_its_plot(toy):
    toy.game(verbs=["$\\broken{$"])
    done = toy.call("sweep", 1, "--points", 4, "--jobs", 1, "--json", "--out", "plot.png")
    assert len(json.loads(done.stdout)["points"]) == 5, "with the value that ships"
    assert (toy.root / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "name", ["calibrate.toml", "curves/bands.toml", "generated_tables/levels.json"]
)
def test_a_bad_file_gets_one_message_and_the_table_stays(toy, name):
    toy.write_rows({"level": 1, "intensity": 1.2, "salt": 0})
    with (toy.root / name).open("a") as file:
        file.write("\n<<<<<<< HEAD\n")
    before = toy.table_path.read_bytes()
    done = toy.call("tune", "--fresh")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"error: {toy.root / name}: ")
    assert "Traceback" not in done.stderr
    assert toy.table_path.read_bytes() == before


def test_a_hand_made_level_is_not_counted_as_a_miss(toy):
    toy.game(levels=2, fixed=[2])
    printed = summarise(tune(toy.project, workers=ALONE), markdown=False)
    assert printed.startswith("1 of 1 level in band: 1 newly tuned. 1 hand-made level, measured")


def test_a_summary_calls_no_level_out_of_band_that_it_could_not_judge(toy):
    toy.game(levels=2, verbs=["hop"])
    toy.start_tuned()
    on_the_edge = toy.true_rate(toy.rows()[1])
    toy.bands(f"[[band]]\nlevel = 1\nlow = {on_the_edge}\nhigh = {on_the_edge + 0.3}")
    printed = summarise(tune(toy.project, levels="1", workers=ALONE), markdown=False)
    assert printed.startswith("1 of 2 levels in band and 1 out of date:")
    assert "0 after it (and 1 too near an edge to call), 1 after re-tuning" in printed


def test_names_from_a_game_stay_text_in_markdown(toy):
    toy.game(verbs=["<b>|\n@team"], levels=1)
    markdown = summarise(tune(toy.project, dry_run=True, workers=ALONE), markdown=True)
    assert r"| 1 | \<b\>\| \@team | 35–65% | new |" in markdown


def test_help_imports_no_heavy_library():
    script = "import sys, calibrate.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pydantic", "joblib", "pandas", "numba", "matplotlib"} & set(loaded)


@pytest.mark.parametrize(
    ("arguments", "status", "key"),
    [
        (["verify", "--levels", 99], 2, "error"),
        (["verify", "--levels", 2], 3, "failures"),
        (["sweep", 1, "--points", 2, "--out", "toy.json/plot.png"], 2, "points"),
    ],
    ids=["no result", "a failed level", "a failed plot"],
)
def test_a_run_that_fails_still_prints_one_json_document(toy, arguments, status, key):
    toy.game(fault="refusal", faulty_levels=[2])
    done = toy.call(*arguments, "--jobs", 1, "--json")
    assert done.returncode == status
    assert json.loads(done.stdout)[key]
    assert "error: " in done.stderr
