"""Files as studios and researchers publish them, which follow no convention of ours."""

import shlex
import zipfile

import pytest

from calibrate.errors import InputError
from calibrate.telemetry.columns import ChoiceNeeded
from tests.support.command_line import call_calibrate
from tests.support.tallies import counts

COLLECTIONS = "pack,level,attempts,clears\nEasy,1,100,95\nHard,01,100,6\nHard,2,10,1\n"


@pytest.mark.parametrize(
    "text",
    [
        "subject,problem,solved\na,1,true\na,1,false\nb,1,false\nb,1,false\n",
        "puzzle_id,num_played,num_solved\n1,4,1\n",
        "level,attempts,win_rate\n1,4,25\n",
        "level,plays,Clear Rate (%)\n1,4,25%\n",
        "level,n,completion_rate\n1,4,0.25\n",
        "level,problem,solved,num_played,won\n1,7,1,5,1\n" + "1,8,1,5,0\n" * 3,
        "level,attempts,clears,win_rate\n1,4,1,0.9\n",
    ],
)
def test_less_usual_names_are_read_and_never_displace_the_usual(read, text):
    telemetry = read(text)
    assert (counts(telemetry), telemetry.report.doubt) == ({1: (1, 4)}, None)


def test_a_rate_with_no_count_is_doubted_until_it_has_one(read):
    text = "level,win_rate\n1,0.6\n2,1.7\n3,0.2\n"
    assumed, stated = read(text), read(text, column=["attempts=250"])
    assert counts(assumed) == {1: (60, 100), 3: (20, 100)}
    assert "--column attempts=250" in assumed.report.doubt
    assert (counts(stated)[1], stated.report.doubt) == ((150, 250), None)
    assert stated.report.skipped == {"unreadable rate": 1}


def test_durations_alone_are_read_and_give_no_clear_rate(read):
    telemetry = read("player,level,solve_time\na,1,12\nb,1,30\n")
    assert telemetry.attempts["seconds"].tolist() == [12, 30]
    assert "only the durations" in telemetry.report.doubt


@pytest.mark.parametrize(
    ("name", "value", "unit", "seconds"),
    [
        ("time_ms", 45000, None, 45),
        ("time_ms", '"12,500"', None, 12.5),
        ("time_ms", "12.500", None, 12.5),
        ("duration", 45000, "ms", 45),
        ("seconds", 45000, "ms", 45),
        ("seconds", 45, "ms", 45),
        ("duration", 1.5, "minutes", 90),
        ("duration", 4500, "s", 4500),
    ],
)
def test_units(read, name, value, unit, seconds):
    telemetry = read(f"level,won,{name}\n1,1,{value}\n", unit=unit)
    assert (telemetry.attempts["seconds"][0], telemetry.report.warnings) == (seconds, [])


@pytest.mark.parametrize(("value", "is_kept"), [(1500, True), (45000, False)])
def test_a_long_duration_is_questioned_and_an_absurd_one_left_out(read, value, is_kept):
    telemetry = read(f"level,won,duration\n1,1,{value}\n")
    assert "--unit ms" in telemetry.report.warnings[0]
    assert ("seconds" in telemetry.metrics) == is_kept


def test_several_columns_name_a_level_and_totals_are_never_merged_in_silence(read):
    levels = counts(read(COLLECTIONS + "Total,4,210,102", column=["level=pack+level"]))
    assert levels == {"Easy:1": (95, 100), "Hard:1": (6, 100), "Hard:2": (1, 10)}
    merged = read(COLLECTIONS, column=["level=level"])
    assert counts(merged)[1] == (101, 200)
    assert "level=pack+level" in merged.report.warnings[0]
    assert "`01` on line 3" in read(COLLECTIONS.replace("pack", "box")).report.warnings[0]


def test_a_file_or_its_folder_names_the_player(read, write):
    files = [write("level,won\n1,0\n1,1\n", name) for name in ("a/ann.csv", "b/bo.b.csv")]
    attempts = read(*files, column=["player=file", "group=folder"]).attempts
    assert attempts["player"].tolist() == ["ann", "ann", "bo.b", "bo.b"]
    assert attempts["group"].tolist() == ["a", "a", "b", "b"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("text", ["level,won\nCafé,1\nCafé,?\n", '{"level": "Café", "won": 1}\n'])
def test_an_encoding_is_asked_for_and_then_read(read, write, text, encoding):
    path = write(text.encode(encoding), "drop.txt")
    with pytest.raises(InputError, match="--encoding"):
        read(path)
    assert counts(read(path, encoding=encoding)) == {"Café": (1, 1)}
    with pytest.raises(InputError, match="no encoding"):
        read(path, encoding="hex")


def test_levels_are_chosen_by_name_pattern_or_number(read):
    text = "level,won\nBoss,1\nCave:1,1\nCave:2,1\n3,1\n9,1\n1-1,1\n"
    chosen = counts(read(text, level_names=["boss", "cave:*", "2-4"]))
    assert chosen.keys() == {"Boss", "Cave:1", "Cave:2", 3}
    with pytest.raises(InputError, match=r"no level `Bos`.*`Boss`"):
        read(text, level_names=["Bos"])


@pytest.mark.parametrize(
    ("text", "flags", "seen"),
    [
        (COLLECTIONS, [], "210 attempts and 102 clears on 3 levels"),
        (COLLECTIONS, ["--levels", "hard:*"], "110 attempts and 7 clears on 2 levels"),
        (
            "ID,The Trial,EverWon,WonNow\na,x,True,False\na,x,True,True\nb,y,False,False\n",
            [],
            "3 attempts and 1 clear by 2 players on 2 levels",
        ),
        ("name,people_winning,people_playing\nx,3,9\ny,4,5\n", [], "14 attempts and 7 clears"),
        ("level,seconds,moves\n1,12,30\n", [], "only the durations"),
    ],
    ids=["collections", "named levels", "attempts", "totals", "durations"],
)
def test_the_suggested_command_works_when_pasted(write, text, flags, seen):
    path = write(text, "my export.csv")
    refused = call_calibrate(path.parent, "audit", path.name, *flags)
    assert refused.returncode == 2
    done = call_calibrate(path.parent, *shlex.split(refused.stderr.splitlines()[-1])[1:])
    assert done.returncode == 0
    assert seen in " ".join(done.stdout.split())


def test_all_that_is_missing_is_named_at_once_and_nothing_wild_is_suggested(read):
    with pytest.raises(InputError, match="--column level=NAME --column outcome=NAME") as refusal:
        read("a,b\nx,y\nz,w\n")
    assert not isinstance(refusal.value, ChoiceNeeded)


def test_a_sparse_user_id_gives_way_to_the_device(read):
    attempts = read("user_id,device_id,level,won\nu,a,1,1\n,b,1,0\n").attempts
    assert attempts["player"].tolist() == ["a", "b"]


def test_firebase_events_may_have_a_row_for_each_parameter(read):
    rows = [
        "a,level,2,",
        "b,success,,0",
        "a,success,,1",
        "b,level,3,",
        "a,level,2,",
        "a,success,,0",
    ]
    header = "event_name,event_timestamp,user_pseudo_id,key,string_value,int_value"
    text = "\nlevel_end,1740823200000000,".join([header, *rows])
    assert counts(read(text)) == {2: (1, 2), 3: (0, 1)}


def test_gameanalytics_daily_table_is_refused_by_name(read):
    text = "checkpoint,progression_status,progression_1,score_count\n"
    text += "2025-03-01,Fail,1,3\n2025-03-01,Complete,1,1\n"
    with pytest.raises(InputError, match=r"`progression_checkpoint`.*attempts=score_count"):
        read(text)
    assert counts(read(text, column=["attempts=score_count"])) == {1: (1, 4)}


def test_playfab_events(read):
    text = 'FullName_Name,Entity_Id,EventData\nlevel_fail,E,"{""Payload"": {""level"": 4}}"\n'
    assert counts(read(text), ["level", "player"]) == {(4, "E"): (0, 1)}


@pytest.mark.parametrize("name", ["unity_environment_name", "environment_name"])
def test_unitys_environment(read, name):
    text = "level,won,UNITY_ENVIRONMENT_NAME\n1,1,production\n1,0,development\n"
    assert counts(read(text, where=[f"{name}=production"])) == {1: (1, 1)}


def test_an_archive_is_to_be_unpacked(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("a.csv", "level,won\n1,1\n")
    with pytest.raises(InputError, match="unpack it and name the folder"):
        read(tmp_path / "export.zip")
