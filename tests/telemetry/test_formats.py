import csv
import gzip
import io
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from calibrate.errors import InputError
from calibrate.tabular import grid, json_lines
from calibrate.tabular.json_lines import parse_regular, parts_of
from calibrate.telemetry import ReadOptions, find_files, read_telemetry
from tests.support.tallies import counts

CLEAN = (
    "player,level,intensity,salt,outcome,seconds,progress\n"
    "ann,1,1.045,0,died,4.5,0.25\n"
    "ann,1,1.045,0,cleared,12.25,1\n"
    "bo,2,0.9,3,died,1200.5,0.5\n"
)
SAVED = {
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": 'Playtest, "March\nlevel 1 and 2\n\n' + CLEAN,
    "separator hint": "sep=|\n" + CLEAN.replace(",", "|"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,,\n"),
    "padded": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "upper case": CLEAN.upper().replace("ANN", "ann").replace("BO", "bo"),
    "their names": CLEAN.replace("player,level", "User ID,levelNumber").replace(
        "outcome", "Result"
    ),
    "spelled levels": CLEAN.replace("ann,1,", "ann,level_01,").replace("bo,2,", "bo,2.0,"),
    "units": CLEAN.replace("1200.5", "0:20:00.5").replace("0.25", "25%").replace("4.5", "4.5 s"),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "full-width digits": CLEAN.replace("1200", "\uff11\uff12\uff10\uff10"),
    "32-bit floats": CLEAN.replace("0.9,", "0.89999998,"),
    "gzipped": gzip.compress(CLEAN.encode()),
}


def frame():
    return pd.read_csv(io.StringIO(CLEAN))


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_attempts_are_summed_by_level_player_and_deal(read):
    tallies = read(CLEAN).tallies
    assert tallies.iloc[0].dropna().to_dict() == {
        "level": 1,
        "player": "ann",
        "intensity": 1.045,
        "salt": 0,
        "attempts": 2,
        "clears": 1,
        "seconds_sum": 16.75,
        "seconds_count": 2,
        "progress_sum": 1.25,
        "progress_count": 2,
        "progress_max": 1,
    }
    assert tallies["level"].tolist() == [1, 2]


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_equals_the_clean_one(read, form):
    telemetry = read(SAVED[form])
    pd.testing.assert_frame_equal(telemetry.tallies, read(CLEAN).tallies)
    assert (telemetry.report.read, telemetry.report.warnings) == (3, [])


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: rows.to_parquet(),
        lambda rows: gzip.compress(rows.to_parquet()),
        lambda rows: rows.to_json(orient="records", lines=True),
        lambda rows: rows.to_json(orient="records"),
        lambda rows: json.dumps({"rows": rows.to_dict("records")}, indent=2),
        lambda rows: workbook(
            notes=[["Playtest"]], data=[["March"], [], [*rows], *rows.to_numpy().tolist()]
        ),
    ],
    ids=["parquet", "gzipped parquet", "lines", "list", "document", "workbook"],
)
def test_every_format_gives_the_same_tallies_and_quotes_a_bad_row(read, write, save):
    rows = frame()
    rows.loc[3] = ["cy", 2, 0.9, 3, "banana", 1, 1]
    telemetry = read(write(save(rows), "export"))
    pd.testing.assert_frame_equal(telemetry.tallies, read(CLEAN).tallies)
    assert "banana" in telemetry.report.examples["unknown outcome"].text


def test_parquet_may_hold_binary_ids_durations_and_zoned_times(read):
    times = pd.to_datetime(["2025-03-01 00:30", "2025-03-01 01:30"]).tz_localize("+01:00")
    plain = pd.DataFrame({"level": pd.Categorical(["a", "b"]), "won": True, "time": times})
    rich = plain.assign(user_id=[b"\xff\x01", b"\xff\x02"], duration=pd.Timedelta(seconds=1.5))
    assert counts(read(plain.to_parquet(), since="2025-03-01")) == {"b": (1, 1)}
    assert counts(read(rich.to_parquet(), since="2025-03-01"), "seconds_sum") == {1.5: (1, 1)}


def test_two_likely_sheets_need_a_choice(read):
    book = workbook(May=[["level", "won"], [1, True]], June=[["level", "won"], [2, False]])
    with pytest.raises(InputError, match=r"May, June.*--sheet"):
        read(book)
    assert counts(read(book, sheet="June")) == {2: (0, 1)}


def test_a_merged_cell_holds_for_all_its_rows(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["level", "outcome"], [7, "died"], [None, "won"]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(file)
    assert counts(read(file.getvalue())) == {7: (1, 2)}


def test_examples_give_the_line_in_the_file(read, monkeypatch):
    monkeypatch.setattr(grid, "CHUNK_ROWS", 2)
    text = 'Title\nlevel,outcome,note\n1,won,"two\nlines"\n\n,won\nlevel,outcome,note\n2,won,a,b\n3'
    examples = read(text).report.examples
    assert {reason: (one.line, one.text) for reason, one in examples.items()} == {
        "no level": (6, ",won"),
        "repeated header": (7, "level,outcome,note"),
        "more cells than the header": (8, "2,won,a,b"),
        "no outcome": (9, "3"),
    }


def test_parquet_may_hold_parameters_in_a_map(read):
    kind, file = pa.map_(pa.string(), pa.string()), io.BytesIO()
    parameters = pa.array([{"level": "2", "won": "1"}, None, {"won": "0", "level": "3"}], kind)
    parquet.write_table(pa.table({"properties": parameters}), file)
    assert counts(read(file.getvalue())) == {2: (1, 1), 3: (0, 1)}


def test_regular_json_is_read_quickly_and_keeps_its_line_numbers(read, write, monkeypatch):
    monkeypatch.setattr(json_lines, "CHUNK_ROWS", 2)
    lines = ['{"level": 1, "won": true}\n'] * 7
    assert all(map(parse_regular, parts_of(lines)))
    lines[3], lines[5] = "null\n", '{"won": false}\n'
    telemetry = read(write("".join(lines), "log.jsonl"))
    assert counts(telemetry) == {1: (5, 5)}
    found = {reason: one.line for reason, one in telemetry.report.examples.items()}
    assert found == {"not a JSON object": 4, "no level": 6}


def test_a_cut_off_json_line_costs_only_itself(read, write):
    telemetry = read(write('{"level": 1, "won": true},\n\n{"level": 1, "wo', "log.jsonl"))
    assert counts(telemetry) == {1: (1, 1)}
    assert telemetry.report.examples["not a JSON object"].line == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no rows"),
        ("level,outcome\n", "has no rows"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        ('level,outcome\n1,won\n2,"lost\n3,won\n', "line 3: a quote is left open"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
        (b"PAR1 and no more", "cannot be read"),
        (b"PK\x03\x04 and no more", "cannot be read"),
        ("x" * 2**21, "one row a line"),
        ("a,b\n1,2\n", "Its columns are: a, b. Say which is which with --column level=NAME"),
        ("level,score\n1,2\n", "--column outcome=NAME"),
        ("level,outcome,Level\n1,won,2\n", "two columns named"),
    ],
    ids=[
        "empty",
        "header alone",
        "UTF-16",
        "open quote",
        "cut-off gzip",
        "cut-off Parquet",
        "cut-off workbook",
        "one long line",
        "no level",
        "no outcome",
        "twin columns",
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"drop1.csv.*{message}"):
        read(content)


def test_a_missing_file_is_named(read, tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: cannot be read"):
        read(tmp_path / "gone.csv")


def test_only_data_files_are_drops(write, tmp_path, caplog):
    data = ["2025/01/a.json.gz", "b.CSV", "c.xlsx"]
    rest = ["README.md", "~$c.xlsx", ".DS_Store", "played_deals/0001-a.json", "levels-v1.json"]
    for name in (*data, *rest, "d.zip"):
        write("", name)
    assert find_files(tmp_path) == [tmp_path / name for name in data]
    assert [record.args[0].name for record in caplog.records] == ["d.zip"]
    assert find_files(tmp_path / "missing") == []


def test_simulated_telemetry_is_known_by_name_title_or_column(read, write):
    assert not read(CLEAN).report.simulated
    assert read(write(CLEAN, "simulated_players.csv")).report.simulated
    mixed = read(CLEAN, write("level,won\n9,1\n", "synthetic.csv")).report
    assert "synthetic.csv is simulated, and is counted together" in mixed.warnings[0]
    assert read("# Simulated players\n" + CLEAN).report.simulated
    assert read("level,won,simulated\n1,1,true\n").report.simulated
    assert not read("level,won,simulated\n1,1,false\n").report.simulated


CELLS = st.sampled_from(
    ["", "1", "0", "-3", "1.234", "1,5", "1e999", "won", "start", '"', "{", "01/02/2024", "9" * 30]
) | st.text(max_size=3)
HEADERS = st.sampled_from(
    [
        "level,outcome,seconds,progress,time",
        "level,attempts,clears,salt,width",
        "level,event,success,player,time",
        "verb,starts,wins,fails,intensity",
    ]
)


@settings(max_examples=40)
@given(HEADERS, st.lists(st.lists(CELLS, min_size=3, max_size=6), min_size=1, max_size=6))
def test_any_cells_give_a_full_account_or_a_message(tmp_path_factory, header, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    try:
        telemetry = read_telemetry([path], ReadOptions.of(), None)
    except InputError as error:
        message = str(error)
    else:
        report, tallies, message = telemetry.report, telemetry.tallies, str(path)
        assert report.read == report.used + sum(report.skipped.values()) <= len(rows)
        assert tallies["clears"].between(0, tallies["attempts"]).all()
    assert message.startswith(str(path))
