import errno
import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.errors import InputError
from calibrate.project.table import Row, Table, read_table, write_table

ROW = {"level": 1, "verb": "hop", "intensity": 1.04, "salt": 0, "status": "in_band"}
rows = st.builds(
    Row,
    level=st.integers(0, 999),
    verb=st.text(),
    intensity=st.integers(1, 9999).map(lambda thousandths: thousandths / 1000),
    salt=st.integers(0, 2**31 - 1),
    knobs=st.none() | st.dictionaries(st.text(), st.integers(-99, 99)),
)


@given(st.lists(rows, unique_by=lambda row: row.level, min_size=1))
def test_a_table_reads_back_exactly_and_has_one_row_a_line(rows):
    table = Table(format=1, levels=rows)
    assert Table.model_validate_json(table.text()) == table
    assert table.text().count("\n") == len(rows) + 5


def test_keys_from_a_later_release_are_carried_along(tmp_path):
    path = tmp_path / "levels.json"
    document = {"format": 1, "studio": "ours", "levels": [ROW | {"note": "boss"}]}
    path.write_text(json.dumps(document))
    assert json.loads(read_table(path).text()) == document


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"format": 2, "rows": []}, "format: is 2, .* Upgrade calibrate"),
        ({"levels": [ROW]}, "format: is missing"),
        ({"format": 1, "levels": [ROW, ROW]}, "levels: level 1 has 2 rows"),
        ({"format": 1, "levels": [ROW | {"intensity": 1.0004}]}, r"levels\[1\].intensity: .*0.001"),
        ({"format": 1, "levels": [ROW | {"salt": -1}]}, r"levels\[1\].salt"),
        ({"format": 1, "levels": [ROW | {"status": "fine"}]}, r"levels\[1\].status: .*'in_band'"),
        ([ROW], "should be a table of keys"),
    ],
)
def test_a_bad_table_names_the_key(tmp_path, document, message):
    path = tmp_path / "levels.json"
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match=f"levels.json: {message}"):
        read_table(path)


def test_a_full_disk_leaves_the_old_table_and_no_litter(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = tmp_path / "levels.json"
    old = Table(format=1, levels=[ROW])
    write_table(path, old)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(InputError, match="No space left"):
        write_table(path, Table(format=1, levels=[ROW | {"salt": 1}]))
    assert read_table(path) == old
    assert list(tmp_path.iterdir()) == [path]
