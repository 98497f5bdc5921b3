"""How decisions are read, and what they do to a run."""

import os
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest

from reelsift.errors import ReelsiftError
from reelsift.selection.decisions.collect import collect
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.decisions.follow import apply_captions, apply_verdicts
from reelsift.selection.decisions.sample import draw_sample, weighted
from reelsift.storage.layout import Layout
from reelsift.workflow.cleaning import free_unused
from reelsift.workflow.latest import latest_run
from tests.support.runs import curate, read

A, B = "v-1_000000_000100", "v-1_000100_000200"


def test_decisions_override_the_machine_and_decode_nothing(run):
    before, asked = run.clips(), len(run.server.questions)
    unsure, low, copy = (run.having(verdict)[0] for verdict in ("review", "rejected", "duplicate"))
    orphan = run.having("duplicate")[-1]
    original = before.at[orphan, "duplicate_of"]
    for clip_id in unsure, low, copy, before.at[copy, "duplicate_of"]:
        run.decide(clip_id, True)
    run.decide(original, False)
    run.decide(unsure, True, caption="my words")
    assert run.again() == {"dedup", "select"} and len(run.server.questions) == asked
    after = run.clips()
    assert set(after.loc[[unsure, low, copy, before.at[copy, "duplicate_of"]], "verdict"]) == {"selected"}
    assert after.at[orphan, "reason"] == f"same footage as a clip that a person rejected: {original}"
    assert list(after.loc[original, ["verdict", "reason"]]) == ["rejected", "rejected by a person"]
    assert after["machine_verdict"].equals(before["verdict"]) and after["machine_reason"].equals(before["reason"])
    assert after["caption"].dropna().to_dict() == {unsure: "my words"}

    free_unused(latest_run(run.out)[0], dry_run=False)
    shutil.rmtree(run.out / "work")
    run.again()
    assert run.clips()["human_verdict"].equals(after["human_verdict"])


def test_an_accepted_clip_stands_for_its_duplicates_and_outlasts_a_cap_but_not_a_reference_video(run):
    copy = run.having("duplicate")[0]
    original, source = run.clips().loc[copy, ["duplicate_of", "source"]]
    run.decide(copy, True)
    run.again()
    assert run.clips().at[original, "duplicate_of"] == copy
    same_video = run.clips().query("source == @source").index
    for clip_id in same_video:
        run.decide(clip_id, True)
    run.again(caps={"selected": 1})
    assert set(run.clips().loc[same_video, "verdict"]) == {"selected"}
    run.again(dedup={"reference": [str(shutil.copy(source, run.out.parent / "benchmark.mp4"))]})
    assert run.clips().at[copy, "reason"].startswith("matches a reference video")


def test_decisions_follow_a_new_cut_but_not_a_new_file(tmp_path, demo, run):
    source, out = shutil.copy(demo["bikes"], tmp_path / "v.mp4"), run.out
    curate([source], out)
    whole = read(out).iloc[0]
    run.decide(whole.clip_id, False, video_frames=int(read(out, "videos")["frames"][0]))
    curate([source], out, clips={"min_seconds": 0.5, "target_seconds": 1, "max_seconds": 1.5})
    pieces = read(out)
    inside = (pieces["start_frame"] >= whole.start_frame) & (pieces["end_frame"] <= whole.end_frame)
    assert inside.sum() > 1 and (pieces["human_verdict"] == "rejected").equals(inside)
    shutil.copy(demo["carphone_pristine"], source)
    curate([source], out)
    assert read(out)["human_verdict"].isna().all()


@pytest.mark.parametrize(
    ("span", "verdict", "caption"),
    [
        ((10, 60), "selected", None), ((5, 105), "selected", "words"), ((70, 120), None, None),
        ((80, 140), "rejected", None), ((100, 900), "rejected", None), ((190, 300), None, None),
    ],
)  # fmt: skip
def test_overlap(span, verdict, caption):
    clip = {"video_id": "v-1", "clip_id": "new", "start_frame": span[0], "end_frame": span[1]}
    decisions = {"v-1": [Decision(A, True, "words"), Decision(B, False)]}
    clips = apply_captions(
        apply_verdicts(pd.DataFrame([clip]).assign(verdict="review", reason="?", caption=""), decisions), decisions
    )
    assert clips[["verdict", "caption"]].fillna("").to_numpy().tolist() == [[verdict or "review", caption or ""]]


def test_the_table_of_unsure_clips_can_be_filled_in_as_a_workbook_or_where_it_lies(run):
    original = run.out / "review_required.csv"
    sheet = pd.read_csv(original, dtype=str, keep_default_na=False)
    first, second, third = sheet["clip_id"][:3]
    book = openpyxl.Workbook()
    for row in [["My review"], list(sheet), *sheet.assign(start_time=0.5).to_numpy().tolist()]:
        book.active.append(row)
    book.active.cell(3, list(sheet).index("decision") + 1, True)
    book.save(run.out / "Copy of review_required.xlsx")
    sheet.loc[1, ["decision", "new_caption"]] = " Reject", ""
    sheet.loc[2, ["decision", "new_caption"]] = "yes", "'=café; <b>"
    sheet.to_csv(original, sep=";", index=False, encoding="utf-16")
    for threshold in 60, 61:  # The first run writes over the original.
        run.again(score={"min_score": threshold})
        assert run.clips()["human_verdict"].dropna().to_dict() == {
            first: "selected",
            second: "rejected",
            third: "selected",
        }
    assert "café; <b>" in run.clips().at[third, "caption"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", f"clip_id,decision\n{A},acept\n", "a.csv, line 2: the decision 'acept'"),
        ("a.csv", f"clip_id,mine\n{A},accept\n", "no column named decision"),
        ("a.csv", f"clip_id,decison,new_caption\n{A},accept,\n", "no column named decision"),
        ("a.csv", f"clip_id,Decision,decision\n{A},accept,\n", "two columns named decision"),
        ("a.csv", "clip_id,decision\n1.2E+11,accept\n", "line 2: '1.2E.11' is not a clip_id"),
        ("a.csv", f"clip_id,decision\n{A},y\n{A},n\n", "lines 2 and 3 disagree"),
        ("a.jsonl", '{"format_version": 1, "accepted": true}\n', "a.jsonl, line 1: clip_id"),
        ("a.jsonl", '{"format_version": 3}\n', "newer reelsift"),
    ],
)
def test_what_cannot_be_understood_is_named(tmp_path, name, text, message):
    (tmp_path / "decisions").mkdir()
    (tmp_path / "decisions" / name).write_text(text)
    with pytest.raises(ReelsiftError, match=message):
        collect(Layout(tmp_path))


def test_the_latest_word_stands_and_half_a_line_does_no_harm(tmp_path):
    (folder := tmp_path / "decisions").mkdir()
    line = '{"format_version": 1, "time": %d, "clip_id": "%s", "accepted": true, "caption": "kept"}\n'
    (folder / "a.jsonl").write_text(line % (10, A) + line % (30, B) + line[:20])
    (folder / "b.csv").write_text(f"Clip ID,Decision\n{A},no\n{B},no\n")
    os.utime(folder / "b.csv", (20, 20))
    assert collect(Layout(tmp_path)) == [Decision(A, False, "kept"), Decision(B, True, "kept")]


def test_a_sample_takes_rare_verdicts_as_often_as_common_ones_and_weights_them_back():
    verdicts = ["selected"] * 5000 + ["rejected"] * 1000 + ["review"] * 200
    clips = pd.DataFrame({"clip_id": [f"v{n}_000000_000009" for n in range(6200)], "machine_verdict": verdicts})
    sample = draw_sample(clips, np.random.default_rng(0))
    blind = [Decision(clip_id, True, test_set=sample.name) for clip_id in list(sample.strata)[:300]]
    labels = pd.DataFrame(weighted([*blind, Decision(list(sample.strata)[400], True)], sample))
    by_stratum = labels.groupby("stratum")["weight"]
    assert by_stratum.sum().to_dict() == pytest.approx({"": 0, **sample.sizes})
    assert by_stratum.size().drop("").between(75, 125).all()
    assert not any(decision.weight for decision in weighted(blind[:2], sample))


@pytest.mark.parametrize(("test_set", "selected"), [("", 2), ("test-set-1", 1)])
def test_two_accepted_copies_both_stay_unless_they_were_judged_blind(run, test_set, selected):
    copy = run.having("duplicate")[0]
    pair = [copy, run.clips().at[copy, "duplicate_of"]]
    for clip_id in pair:
        run.decide(clip_id, True, test_set=test_set)
    run.again()
    assert (run.clips().loc[pair, "verdict"] == "selected").sum() == selected
