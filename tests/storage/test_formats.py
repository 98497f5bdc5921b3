import math

import pyarrow as pa
import pytest

from reelsift.errors import ReelsiftError
from reelsift.storage.files import atomic, read_json
from reelsift.storage.journal import Journals, JournalWriter
from reelsift.storage.tables import table_of


def test_a_journal_cut_at_any_byte_keeps_its_whole_records(tmp_path):
    journals = Journals(tmp_path, "pack")
    with JournalWriter(journals.folder("model")) as journal:
        journal.append(["first"], 1, value=[1])
        (path,) = journals.files("model")
        first_ends = path.stat().st_size
        journal.append(["second"], 1, value=[2])
        whole = path.read_bytes()
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        keys = [key for table in journals.tables("model", []) for key in table["frames_key"].to_pylist()]
        assert keys == ["first", "second"][: (size >= first_ends) + (size == len(whole))]


@pytest.mark.parametrize("damage", [b"\0" * 16, b"\xff\xff\xff\xff\x10\0\0\0garbage!"])
def test_damage_within_a_journal_is_not_taken_for_its_end(tmp_path, damage):
    journals = Journals(tmp_path, "pack")
    with JournalWriter(journals.folder("model")) as journal:
        journal.append(["first"], 1, value=[1])
        (path,) = journals.files("model")
        first_ends = path.stat().st_size
        journal.append(["second"], 1, value=[2])
        journal.append(["third"], 1, value=[3])
    whole = path.read_bytes()
    path.write_bytes(whole[:first_ends] + damage + whole[first_ends + len(damage) :])
    with pytest.raises(ReelsiftError, match="is damaged before its end"):
        journals.answers("model", ["value"])


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "table").write_text("old")
    with pytest.raises(OSError, match="full"), atomic(path) as draft:
        draft.write_text("half")
        raise OSError("full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_newer_format_is_refused(tmp_path):
    (path := tmp_path / "pack.json").write_text('{"format_version": 99}')
    with pytest.raises(ReelsiftError, match="newer reelsift"):
        read_json(path)


@pytest.mark.parametrize("length", [3, 500_000])
def test_a_row_may_be_as_long_as_a_film_makes_it(length):
    schema = pa.schema({"series": pa.list_(pa.float32())})
    table = table_of([{"series": [math.nan] + [0.25] * length, "other": 1}], schema)
    assert table.schema == schema and table.to_pylist() == [{"series": [None] + [0.25] * length}]
