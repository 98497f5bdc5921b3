"""A cell past the limit is refused, in every kind of table and with little memory."""

import gzip
import json
import resource
import zipfile

import openpyxl
import pandas as pd
import pytest

from reelsift.config.sources import Tables
from reelsift.errors import ReelsiftError
from reelsift.sources.tables.read import table_rows
from tests.support.runs import call

AROUND_THE_CELL = {
    "t.csv.gz": (b"path,caption\na.mp4,", b"\n"),
    "t.jsonl.gz": (b'{"path": "a.mp4", "caption": "', b'"}\n'),
    "t.json.gz": (b'[{"path": "a.mp4", "caption": "', b'"}]'),
}
MEGABYTE = b"x" * 10**6


def write_huge_text(path):
    before, after = AROUND_THE_CELL[path.name]
    path.write_bytes(gzip.compress(before) + gzip.compress(MEGABYTE) * 700 + gzip.compress(after))


def write_huge_workbook(path):
    book = openpyxl.Workbook()
    book.active.append(["path", "caption"])
    book.active.append(["a.mp4", "HERE"])
    book.save(path.with_name("small.xlsx"))
    with (
        zipfile.ZipFile(path.with_name("small.xlsx")) as small,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as huge,
    ):
        for name in small.namelist():
            before, mark, after = small.read(name).partition(b"HERE")
            with huge.open(name, "w") as member:
                member.writelines([before, *[MEGABYTE] * (700 if mark else 0), after])


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))


@pytest.mark.slow
@pytest.mark.parametrize("name", [*AROUND_THE_CELL, "t.xlsx"])
def test_a_cell_of_700_mb_is_refused_within_1_gib(tmp_path, name):
    (write_huge_text if name in AROUND_THE_CELL else write_huge_workbook)(tmp_path / name)
    said = call("reelsift", "catalog", name, "--out", "out", cwd=tmp_path, succeeds=False, preexec_fn=cap_memory)
    assert f"{name}: a cell or a line is longer than the limit" in said and "Traceback" not in said


def test_escaped_quotes_do_not_hide_a_long_cell(tmp_path, monkeypatch):
    monkeypatch.setattr("reelsift.sources.tables.limits.LONGEST_CELL", 300_000)
    (tmp_path / "t.json").write_text(json.dumps([{"path": "a.mp4", "caption": 'x"' * 300_000}]))
    with pytest.raises(ReelsiftError, match="longer than the limit"):
        list(table_rows(tmp_path / "t.json", Tables(), set()))


@pytest.mark.parametrize("other_rows", [0, 100])
def test_a_long_cell_in_parquet_is_refused(tmp_path, monkeypatch, other_rows):
    monkeypatch.setattr("reelsift.sources.tables.limits.LONGEST_CELL", 1000)
    pd.DataFrame({"path": "a.mp4", "caption": ["x" * 2000, *["y"] * other_rows]}).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(ReelsiftError, match="longer than the limit"):
        list(table_rows(tmp_path / "t.parquet", Tables(), set()))
