"""Whose word stands: after copies, saves, and the work of several people."""

import json
import os
import shutil
import time

import pandas as pd
import pytest

from reelsift.selection.decisions.changes import Change
from reelsift.selection.decisions.collect import collect
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.decisions.log import LogWriter, as_line
from reelsift.selection.decisions.safekeeping import rescue_filled_in_sheet, secure_sheets
from reelsift.storage.layout import Layout
from reelsift.storage.sheets import write_csv

A, B, C = "v-1_000000_000100", "v-1_000100_000200", "v-1_000200_000300"


@pytest.fixture
def layout(tmp_path):
    layout = Layout(tmp_path / "out")
    layout.decisions.mkdir(parents=True)
    return layout


def save(path, *rows, when):
    path.write_text("\n".join(["clip_id,decision,new_caption", *rows]))
    os.utime(path, (when, when))
    return path


def say(layout, when, clip_id, **fields):
    LogWriter(layout.decisions).append_change(Change(when, clip_id, fields))


def facts(layout, others=()):
    return {d.clip_id: (d.accepted, d.caption) for d in collect(layout, others)}


@pytest.fixture
def overruled(layout):
    """A sheet that accepts A and B, and a later rejection of A."""
    sheet = save(layout.decisions / "mine.csv", f"{A},accept", f"{B},accept", when=10)
    secure_sheets(layout)
    say(layout, 20, A, accepted=False)
    return sheet


@pytest.mark.parametrize("act", ["touch", "rename", "save as", "add a row", "caption the row"])
def test_an_unchanged_cell_never_becomes_new(layout, overruled, act):
    if act == "touch":
        overruled.touch()
    elif act == "rename":
        overruled.rename(layout.decisions / "renamed.csv").touch()
    elif act == "save as":
        pd.read_csv(overruled).to_excel(overruled.with_suffix(".xlsx"))
    elif act == "add a row":
        save(overruled, f"{C},reject", f"{B},yes", f"{A},yes", when=30)
    else:
        save(overruled, f"{A},accept,words", f"{B},accept", when=30)
    before_a_run = facts(layout)
    secure_sheets(layout)
    assert facts(layout) == before_a_run and before_a_run[A][0] is False


def test_a_cell_that_is_emptied_is_withdrawn_and_new_when_filled_again(layout, overruled):
    save(overruled, f"{A},", f"{B},", when=30)
    secure_sheets(layout)
    assert facts(layout) == {A: (False, None)}
    save(overruled, f"{A},accept", when=40)
    assert facts(layout) == {A: (True, None)}


def test_a_passing_mistake_does_not_make_cells_new(layout, overruled):
    save(overruled, f"{A},acept", f"{B},accept", when=30)
    secure_sheets(layout)
    save(overruled, f"{A},accept", f"{B},accept", when=40)
    assert facts(layout)[A] == (False, None)


def test_a_sheet_from_elsewhere_keeps_its_dates_when_it_moves_and_counts_only_while_it_is_named(layout, tmp_path):
    sheet = save(tmp_path / "theirs.csv", f"{A},accept", f"{B},accept", when=time.time() + 9999)
    secure_sheets(layout, [str(sheet)])
    LogWriter(layout.decisions).append(Decision(A, False))
    moved = shutil.copy(sheet, tmp_path / "moved.csv")
    assert facts(layout, [str(moved)]) == {A: (False, None), B: (True, None)}
    assert facts(layout) == {A: (False, None)}


def test_collecting_writes_nothing(layout):
    sheet = save(layout.out / "review_required.csv", f"{A},accept", when=10)
    assert facts(layout) == {A: (True, None)}
    assert [path for path in layout.out.rglob("*") if path.is_file()] == [sheet]


def test_a_caption_does_not_make_a_verdict_later_than_that_of_an_overlapping_clip(layout):
    say(layout, 1, A, accepted=False)
    say(layout, 2, B, accepted=True)
    say(layout, 3, A, caption="words")
    assert [decision.clip_id for decision in collect(layout)] == [A, B]


def test_a_decision_survives_being_written_as_a_line(layout):
    decision = Decision(A, False, "café", 300, "test-set-1", "review", 2.5)
    (layout.decisions / "a.jsonl").write_bytes(as_line(decision, 0))
    assert collect(layout) == [decision]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([("a", True, None), ("a", True, "x"), ("a", False, "x")], (False, "x")),
        ([("a", True, None), ("a", None, None)], None),
        ([("a", None, "x"), ("a", True, "x"), ("a", None, "x")], (None, "x")),
        ([("a", True, "x"), ("a", True, None)], (True, None)),
        ([("a", True, "x"), ("b", True, None)], (True, None)),
        ([("a", None, "x"), ("b", None, None)], None),
        # Two people, who did not see each other's lines.
        ([("a", False, None), ("b", None, "x")], (False, "x")),
        ([("a", None, "x"), ("b", False, None)], (False, "x")),
        ([("a", True, None), ("b", False, None), ("a", True, "x")], (False, "x")),
        ([("a", None, "x"), ("b", False, None), ("a", None, None)], (False, None)),
    ],
)
def test_logs_in_format_1(layout, lines, expected):
    for when, (name, accepted, caption) in enumerate(lines):
        state = {key: value for key, value in [("accepted", accepted), ("caption", caption)] if value is not None}
        with (layout.decisions / f"{name}.jsonl").open("a") as log:
            print(json.dumps({"format_version": 1, "time": when, "clip_id": A, **state}), file=log)
    assert facts(layout).get(A) == expected


@pytest.fixture
def original(layout):
    rows = {"clip_id": [A, B], "score": [1e-9, None], "ok": True, "reason": ['a "b",\r\nc', None]}
    write_csv(layout.out / "review_required.csv", pd.DataFrame(rows).assign(decision="", new_caption=""))
    return layout.out / "review_required.csv"


def test_a_sheet_that_is_untouched_or_absent_is_not_copied(layout, original):
    assert rescue_filled_in_sheet(original, layout.decisions) is None
    assert rescue_filled_in_sheet(layout.out / "absent.csv", layout.decisions) is None
    assert not list(layout.decisions.iterdir())


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace(b',"",""', b',"accept",""', 1),
        lambda text: text.replace(b',"",""', b',acept,""', 1),
        lambda text: text.replace(b',"",""', b',"","caf\xe9"', 1),
        lambda text: text.replace(b',"",""', b',"","",ask Ann', 1),
        lambda text: text.replace(b',"",""', b',"open', 1),
        lambda text: text + b"ask Ann about these\r\n",
        lambda text: b"clip_id,decision,notes\n%s,,too dark?\n" % A.encode(),
        lambda text: b"\0\xff",
    ],
)
def test_whatever_was_written_in_a_sheet_is_kept_once(layout, original, edit):
    original.write_bytes(edit(original.read_bytes()))
    for _ in range(2):
        rescue_filled_in_sheet(original, layout.decisions)
    assert [copy.read_bytes() for copy in layout.decisions.glob("*.csv")] == [original.read_bytes()]


def test_a_rescued_sheet_keeps_its_dates(layout):
    original = save(layout.out / "review_required.csv", f"{A},accept", "a note below the rows", when=10)
    copy = rescue_filled_in_sheet(original, layout.decisions)
    original.unlink()
    say(layout, 20, A, accepted=False)
    copy.touch()
    assert facts(layout) == {A: (False, None)}
