"""Telemetry that cannot be true is doubted, and the advice mends it. All of it is simulated."""

import re

import pytest

from benchmarks import corrupt_telemetry as faults
from calibrate.errors import InputError
from calibrate.telemetry import KnownLevel, segments
from tests.support.tallies import counts

BUILDS = "level,build,attempts,clears\n12,1.9,1000,{}\n12,1.10,1000,600\n"


def csv(rows):
    return rows.to_csv(index=False, float_format="%.3f")


def export():
    return faults.simulate(seed=3, players=300)


def advised(doubt):
    """The first filter in the advice, as keywords."""
    flag, value = re.search(r"--(where|since|until) '?([^' ]*[^'. ])", doubt).groups()
    return {flag: [value] if flag == "where" else value}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "finding", "sign"),
    [
        (faults.platform_logs_no_failures, "on platform `web`.* 0 failures", "platforms"),
        (faults.build_logs_no_clears, "on build `2`.* 0 clears", "builds"),
        (faults.four_days_log_no_failures, "2025-03.* 0 failures", "periods"),
        (faults.level_inserted, "renumbered", "builds"),
    ],
)
def test_a_fault_is_doubted_until_its_rows_are_left_out(read, damage, finding, sign):
    text = csv(damage(export()))
    doubt = read(text).report.doubt
    assert re.search(finding, doubt)
    assert f"--accept {sign}" in doubt
    assert read(text, **advised(doubt)).report.doubt is None


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_clean_export_raises_nothing(read, seed):
    report = read(csv(faults.clean(faults.simulate(seed, players=200)))).report
    assert (report.doubt, report.warnings) == (None, [])


@pytest.mark.slow
def test_a_large_export_is_judged_by_some_of_its_players(read, monkeypatch):
    monkeypatch.setattr(segments, "MOST_ROWS_EXAMINED", 3000)
    assert "`web`" in read(csv(faults.platform_logs_no_failures(export()))).report.doubt


def test_builds_are_told_apart_with_the_rate_of_each(read):
    report = read(BUILDS.format(100)).report
    assert "--where 'build=1.10'" in report.doubt
    assert "60% of 1,000 in 1.10, 10% of 1,000 in 1.9" in report.warnings[0]
    for slight in (read(BUILDS.format(500)), read(BUILDS.format(100), accept=["builds"])):
        assert (slight.report.doubt, len(slight.report.warnings)) == (None, 1)
    assert not read(BUILDS.format(570)).report.warnings


def test_builds_that_were_tuned_differently_are_not_corrupt(read):
    text = "level,build,intensity,attempts,clears\n1,1,1.3,1000,100\n1,2,1,1000,600\n"
    assert not read(text).report.warnings


def test_settings_that_move_to_other_levels_show_a_renumbering(read):
    rows = [f"{n},1,{n * 7},9,4\n{n + (n > 2)},2,{n * 7},9,4" for n in range(1, 7)]
    report = read("\n".join(["level,build,salt,attempts,clears", *rows])).report
    assert "Level 3 of build 1 has the settings of level 4 in 2" in report.warnings[0]
    assert "--where 'build=2'" in report.doubt


def test_one_expert_is_no_broken_platform(read):
    others = [f"p{n},pc,1,{n % 2}" for n in range(100)]
    text = "\n".join(["player,platform,level,won", *others, *["ace,mac,1,1"] * 90])
    assert read(text).report.doubt is None


@pytest.mark.slow
def test_an_event_that_is_sent_again_counts_once(read):
    once = faults.as_events(faults.simulate(3, players=60))
    twice = faults.ids_sent_twice(faults.simulate(3, players=60))
    telemetry = read(csv(twice))
    assert counts(telemetry) == counts(read(csv(once)))
    assert telemetry.report.skipped["repeated event"] == len(twice) - len(once)
    assert "count once" in telemetry.report.warnings[0]
    assert "more outcomes than starts" in read(csv(twice), column=["event_id=none"]).report.doubt


@pytest.mark.parametrize("ids", [[101] * 80, [*range(8)] * 10], ids=["a code", "a counter"])
def test_what_is_no_id_merges_nothing(read, ids):
    rows = [f"{one},p{place // 16},1,0" for place, one in enumerate(ids)]
    assert counts(read("\n".join(["event_id,player,level,won", *rows]))) == {1: (0, 80)}


def test_equal_rows_with_exact_times_are_doubted_until_the_user_chooses(read):
    rows = [f"p{n},1,{n % 2},2025-03-01T10:00:{n % 60:02}.25" for n in range(80)]
    text = "\n".join(["player,level,won,time", *rows, *rows[::2]])
    assert "again in 40 rows" in read(text).report.doubt
    assert counts(read(text, column=["event_id=time"])) == {1: (40, 80)}
    assert read(text, accept=["repeats"]).report.doubt is None


@pytest.mark.parametrize("name", ["seconds", "duration"])
def test_a_lever_does_not_take_a_column_of_durations(read, name):
    game, text = {1: KnownLevel("main", (name,))}, f"level,won,{name}\n1,1,12\n1,0,25\n"
    with pytest.raises(InputError, match=f"--column 'seconds={name}'"):
        read(text, known=game)
    attempts = read(text, known=game, column=[f"seconds={name}"]).attempts
    assert (attempts["seconds"].tolist(), f"knobs.{name}" in attempts) == ([12, 25], False)
    fixed = read(text.replace("12", "25"), known=game).attempts
    assert (fixed[f"knobs.{name}"].tolist(), fixed["seconds"].count()) == ([25, 25], 0)
    with pytest.raises(InputError, match="named as both"):
        read(text, known=game, column=[f"seconds={name}", f"knobs.{name}={name}"])
