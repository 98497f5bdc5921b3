"""The spans that a table's columns stand for."""

import pytest

from reelsift.config.sources import Tables
from reelsift.errors import ReelsiftError
from reelsift.records import WHOLE
from reelsift.sources.tables.read import table_rows


def row_of(folder, names, cells):
    (folder / "t.csv").write_text(f"path,{names}\na.mp4,{cells}\n")
    [row] = table_rows(folder / "t.csv", Tables(), set())
    return row


@pytest.mark.parametrize(
    ("names", "cells", "span"),
    [
        ("start,end,duration", "1,,2", "1-3"),
        ("start,end,duration", "1,3,2", "1-3"),
        ("start,end,duration", "1,3,600", "1-3"),
        ("start,end,duration", "1", "1-"),
        ("start,duration", ",2", "0-2"),
        ("start,duration", "1,0", "1-1"),
        ("start,length", "1,2", "1-3"),
        ("start_ms,duration_ms", "1000,500", "1-1.5"),
        ("start_ms,end_ms", "0:01,0:03", "1-3"),
        ("in,out", "1,3", "1-3"),
        ("In Point,Out Point", "0:01", "1-"),
        ("from,to", ",3", "0-3"),
        ("from,duration", "1,2", "1-3"),
        ("start,to", "1,3", "1-3"),
        ("clip_start,clip_end", "1,3", "1-3"),
        ("start_frame,end_frame", "25,75.0", "f25-75"),
        ("Frame Start,Frame End", "2.5E+01,n/a", "f25-"),
        ("start_frame,num_frames", "25,50", "f25-75"),
        ("start_s,end_s,start_frame,end_frame", "1,3,25,75", "1-3"),
        ("start_s,end_s,start_frame,end_frame", ",,25,75", "f25-75"),
        ("start,end,start_pts,end_pts", "1,3,512,1536", "1-3"),
        ("duration,frames", "2,50", WHOLE),
        ("start_year,end_year,timestamp", "1990,1995,2020-01-02", WHOLE),
    ],
)
def test_spellings_of_a_span(tmp_path, names, cells, span):
    assert row_of(tmp_path, names, cells).get("span", WHOLE) == span


def test_columns_that_hold_no_times_are_carried(tmp_path):
    row = row_of(tmp_path, "from,to,length", "Paris,Rome,long")
    assert (row["span"], row["extras"]) == (WHOLE, {"from": "Paris", "to": "Rome", "length": "long"})


@pytest.mark.parametrize(
    ("names", "cells", "cause"),
    [
        ("start,end,duration", "1,9,2", "'duration' is 2 s, which is neither"),
        ("end,duration", "9,2", "'duration' is 2 s, which is neither"),
        ("from", "1", "'from' may be the start of a span"),
        ("in,out", "1,soon", "'soon' is not a time"),
        ("in,out", "00:00:01:12,00:00:03:00", "'00:00:01:12' is not a time"),
        ("start,end_frame", "1,75", "a time and the other a frame"),
        ("start_frame,duration", "25,2", "duration in an unknown unit"),
        ("start_frame,end_frame", "75,25", "end frame 25 lies before"),
        ("start_frame,end_frame", "1.000,2.000", "'1.000' is not a frame number"),
        ("first_frame,last_frame", "25,74", "'last_frame' may or may not belong"),
        ("start_min,start_sec,end_min,end_sec", "1,10,2,20", "_min' is in a unit"),
        ("segment", "0:01-0:03", "'segment' holds both ends"),
        ("timestamp", '"[1, 3]"', "'timestamp' holds both ends"),
    ],
)
def test_an_ambiguous_span_is_refused(tmp_path, names, cells, cause):
    with pytest.raises(ReelsiftError, match=f"row 2: .*{cause}"):
        row_of(tmp_path, names, cells)
