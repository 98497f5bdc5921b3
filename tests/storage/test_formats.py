import pytest

from reelsift.errors import ReelsiftError
from reelsift.storage.files import atomic, read_json
from reelsift.storage.journal import JournalWriter, read_journals


def test_a_journal_cut_at_any_byte_keeps_its_whole_records(tmp_path):
    with JournalWriter(tmp_path) as journal:
        journal.append(["first"], 1, value=[1])
        (path,) = tmp_path.iterdir()
        first_ends = path.stat().st_size
        journal.append(["second"], 1, value=[2])
        whole = path.read_bytes()
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        keys = [key for table in read_journals([tmp_path], ["frames_key"]) for key in table["frames_key"].to_pylist()]
        assert keys == ["first", "second"][: (size >= first_ends) + (size == len(whole))]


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
